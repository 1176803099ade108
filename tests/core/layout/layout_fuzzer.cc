// Reads any bytes in the layout that they are detected as. The records must not depend on where
// the text is cut, or on what the reader has read before.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "core/layout/json_array.h"
#include "tests/core/layout/reading.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace errsift;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const Layouts& layouts = BuiltInLayouts();
  const std::unique_ptr<RecordReader> reader = layouts.Open(layouts.Detect(text)).value();
  Spelled whole;
  ReadInto(*reader, text, whole);
  // Input turns an array into lines before it cuts, and its chunks are longer than any banner.
  const bool may_have_banner =
      std::ranges::any_of(whole, [](auto& record) { return record.starts_with("|INFO||"); });
  if (!StartsJsonArray(text) && !may_have_banner &&
      ReadInChunks(*reader, text, size % 97 + 1) != whole)
    std::abort();
  if (reader->SettledSize(PaddedText(text).view()) > size) std::abort();

  int count = 0;
  reader->ReadOne(text, kInUtc, [&](const Record& record) { count += !Spell(record).empty(); });
  if (count != 1) std::abort();

  static const std::unique_ptr<RecordReader> veteran = layouts.Open("auto").value();
  Spelled remembered;
  Spelled fresh;
  ReadInto(*veteran, text, remembered);
  ReadInto(*layouts.Open("auto").value(), text, fresh);
  if (remembered != fresh) std::abort();
  return 0;
}
