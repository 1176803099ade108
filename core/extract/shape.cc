#include "core/extract/shape.h"

#define XXH_INLINE_ALL  // a call into the library costs as much as hashing a short shape
#include <xxhash.h>

#include <array>
#include <bit>
#include <numeric>

#include "core/base/simd.h"
#include "core/extract/characters.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/extract/shape.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace errsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBlock = 64;
using Tag = hn::CappedTag<uint8_t, kBlock>;
using Bytes = hn::Vec<Tag>;

// A byte's classes are the bits that the entries for both of its halves share.
constexpr uint8_t kDigit = 0x01;
constexpr uint8_t kRun = 0x0F;       // digits and "-" apart: 1 digit, 2 A-O, 4 P-Z, 8 "_"
constexpr uint8_t kBase64 = 0x10;    // "+", "-" and "/"
constexpr uint8_t kNotPlain = 0xE0;  // 0x20 "{" and ESC, 0x40 newline, 0x80 backslash
alignas(16) constexpr uint8_t kByLowHalf[16] = {0x05, 0x07, 0x07, 0x07, 0x07, 0x07, 0x07, 0x07,
                                                0x07, 0x07, 0x46, 0x32, 0x82, 0x12, 0x02, 0x1A};
alignas(16) constexpr uint8_t kByHighHalf[16] = {0x40, 0x20, 0x10, 0x01, 0x02, 0x8C, 0x02, 0x24};

HWY_INLINE Bytes Classes(Bytes bytes) {
  const Tag d;
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, kByLowHalf[bytes.raw & 15] & kByHighHalf[bytes.raw >> 4]);
#else
  return hn::And(
      hn::TableLookupBytes(hn::LoadDup128(d, kByLowHalf), hn::And(bytes, hn::Set(d, 15))),
      hn::TableLookupBytes(hn::LoadDup128(d, kByHighHalf), hn::ShiftRight<4>(bytes)));
#endif
}

HWY_INLINE uint64_t Bits(hn::Mask<Tag> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(Tag(), mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

HWY_INLINE uint64_t BitsIn(Bytes classes, uint8_t wanted) {
  return Bits(hn::Ne(hn::And(classes, hn::Set(Tag(), wanted)), hn::Zero(Tag())));
}

HWY_INLINE uint64_t BitsOf(Bytes bytes, uint8_t byte) {
  return Bits(hn::Eq(bytes, hn::Set(Tag(), byte)));
}

HWY_INLINE uint64_t BitsOf(Bytes bytes, uint8_t one, uint8_t other) {
  return Bits(hn::Or(hn::Eq(bytes, hn::Set(Tag(), one)), hn::Eq(bytes, hn::Set(Tag(), other))));
}

HWY_INLINE uint64_t FirstBits(size_t count) {
  return count >= kBlock ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// The bits one byte later, given those of the block before.
HWY_INLINE uint64_t After(uint64_t bits, uint64_t earlier) { return bits << 1 | earlier >> 63; }

// Each seed's run from the seed on. An addition's carry does the walking.
HWY_INLINE uint64_t FillForward(uint64_t seeds, uint64_t runs, uint64_t earlier) {
  seeds |= earlier >> 63 & runs;
  return (((runs + seeds) ^ runs) | seeds) & runs;
}

// The whole of each run that has a tail.
HWY_INLINE uint64_t FillBackward(uint64_t tails, uint64_t runs) {
#if HWY_TARGET == HWY_AVX3_DL
  // Moves each run's last bit to its first. Some CPUs with only AVX2 take ages over these two.
  return FillForward(_pdep_u64(_pext_u64(tails, runs & ~(runs >> 1)), runs & ~(runs << 1)), runs,
                     0);
#else
  HWY_UNROLL(6)
  for (int step = 1; step < 64; step *= 2) {
    tails |= tails >> step & runs;
    runs &= runs >> step;
  }
  return tails;
#endif
}

#if HWY_TARGET == HWY_AVX3_DL
alignas(kBlock) constexpr std::array<uint8_t, kBlock> kLaneNumbers = [] {
  std::array<uint8_t, kBlock> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();
#elif HWY_TARGET != HWY_SCALAR
// For each 8-bit mask, the indices of its set bits, one per byte.
constexpr std::array<uint64_t, 256> kKeptIndices = [] {
  std::array<uint64_t, 256> table{};
  for (size_t mask = 0; mask < table.size(); ++mask) {
    for (int bit = 7; bit >= 0; --bit) {
      if (mask >> bit & 1) table[mask] = table[mask] << 8 | bit;
    }
  }
  return table;
}();
#endif

// Writes the bytes that `keep` selects, those in `zeros` as "0". May write 64 bytes.
template <bool kEveryDigitIsZero>
HWY_INLINE void StoreKept(const uint8_t* block, uint64_t keep, uint64_t zeros, uint8_t* out) {
  const Tag d;
  const auto zeroed = [&](size_t at) HWY_ATTR {
    const Bytes bytes = hn::LoadU(d, block + at);
    const uint64_t bits = zeros >> at;
    return hn::IfThenElse(kEveryDigitIsZero
                              ? hn::TestBit(Classes(bytes), hn::Set(d, kDigit))
                              : hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits)),
                          hn::Set(d, '0'), bytes);
  };
#if HWY_TARGET == HWY_AVX3_DL
  hn::StoreU(hn::Compress(zeroed(0), hn::LoadMaskBits(d, reinterpret_cast<uint8_t*>(&keep))), d,
             out);
#elif HWY_TARGET == HWY_SCALAR
  for (; keep != 0; keep &= keep - 1) *out++ = zeroed(std::countr_zero(keep)).raw;
#else
  // Highway 1.0.3 widens bytes to compress them. Eight table shuffles need far fewer steps.
  alignas(kBlock) uint8_t bytes[kBlock];
  HWY_UNROLL(4)
  for (size_t at = 0; at < kBlock; at += hn::Lanes(d)) hn::Store(zeroed(at), d, bytes + at);
  const hn::Full64<uint8_t> d8;
  HWY_UNROLL(8)
  for (size_t at = 0; at < kBlock; at += 8) {
    const uint8_t mask = keep >> at;
    const auto indices = hn::LoadU(d8, reinterpret_cast<const uint8_t*>(&kKeptIndices[mask]));
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(d8, bytes + at), indices), d8, out);
    out += hwy::PopCount(mask);
  }
#endif
}

// Finds the bytes that follow seven letters in a row, from block to block.
class WordyEnds {
 public:
  HWY_INLINE uint64_t Next(uint64_t letters) {
    const uint64_t one = After(letters, last_letters_);
    const uint64_t two = one & (letters << 2 | last_letters_ >> 62);
    const uint64_t four = two & (two << 2 | last_two_ >> 62);
    const uint64_t seven = four & (four << 3 | last_four_ >> 61);
    last_letters_ = letters;
    last_two_ = two;
    last_four_ = four;
    return seven;
  }

  // Whether the last block ended in seven letters.
  HWY_INLINE bool AtEnd() const { return last_letters_ >> 57 == 0x7F; }

 private:
  uint64_t last_letters_ = 0;
  uint64_t last_two_ = 0;
  uint64_t last_four_ = 0;
};

// Returns the shape's end, which two blocks of zeros follow, or null if it gave up.
template <bool kSeveralLines>
HWY_INLINE char* ScanBlocks(std::string_view message, uint8_t give_up_at, char* out,
                            ShapeScanner::Notes& notes) {
  const Tag d;
  uint64_t* value_bits = notes.value_bits;
  notes.wordy_count = 0;
  WordyEnds wordy;
  uint64_t last_runs = 0;
  uint64_t last_from_digit = 0;
  uint64_t last_tails = 0;
  uint64_t last_colons = 0;
  uint64_t last_after_colon = 0;
  size_t undecided = 0;  // bytes written of a run that may yet prove to be a value
  for (size_t start = 0; start < message.size(); start += kBlock) {
    const auto* block = reinterpret_cast<const uint8_t*>(message.data()) + start;
    const uint64_t valid = FirstBits(message.size() - start);
    uint64_t runs = 0;
    uint64_t seeds = 0;
    uint64_t stops = 0;
    uint64_t colons = 0;
    uint64_t slashes = 0;
    HWY_UNROLL(4)
    for (size_t at = 0; at < kBlock; at += hn::Lanes(d)) {
      const Bytes bytes = hn::LoadU(d, block + at);
      const Bytes classes = Classes(bytes);
      seeds |= Bits(hn::TestBit(classes, hn::Set(d, kDigit))) << at;
      if constexpr (kSeveralLines) {
        runs |= (BitsIn(classes, kRun) | BitsOf(bytes, '-')) << at;
      } else {
        runs |= BitsIn(classes, kRun | kBase64) << at;
        stops |= BitsIn(classes, give_up_at) << at;
        colons |= BitsOf(bytes, ':') << at;
        slashes |= BitsOf(bytes, '/') << at;
      }
    }
    if ((stops & valid) != 0) return nullptr;
    const uint64_t after_colon = slashes & After(colons, last_colons);
    runs &= valid & ~after_colon & ~(slashes & After(after_colon, last_after_colon));
    last_colons = colons;
    last_after_colon = after_colon;
    seeds &= valid;
    const uint64_t digits = seeds;
    if constexpr (kSeveralLines) {
      const uint64_t from_digit = FillForward(seeds, runs, last_from_digit);
      seeds &= After(from_digit, last_from_digit) | ~After(runs, last_runs);
      last_from_digit = from_digit;
      last_runs = runs;
    }
    const uint64_t tails = FillForward(seeds, runs, last_tails);
    const uint64_t firsts = seeds & ~After(tails, last_tails);
    const uint64_t values = FillBackward(tails, runs);
    const uint64_t keep = (valid & ~values) | firsts;
    out -= undecided & -(values & 1);
    StoreKept<!kSeveralLines>(block, keep, firsts, reinterpret_cast<uint8_t*>(out));
    out += hwy::PopCount(keep);
    const uint64_t closed = ~runs | values;
    undecided = std::countl_zero(closed | 1) + (closed == 0 ? undecided + 1 : 0);
    last_tails = tails;
    *value_bits++ = firsts;
    for (uint64_t ends = wordy.Next(tails & ~digits) & ~runs; HWY_UNLIKELY(ends != 0);
         ends &= ends - 1) {
      notes.wordy_ends[notes.wordy_count++] = start + std::countr_zero(ends);
    }
  }
  if (HWY_UNLIKELY(wordy.AtEnd())) notes.wordy_ends[notes.wordy_count++] = message.size();
  HWY_UNROLL(8)
  for (size_t at = 0; at < 2 * kBlock; at += hn::Lanes(d)) {
    hn::StoreU(hn::Zero(d), d, reinterpret_cast<uint8_t*>(out) + at);
  }
  return out;
}

char* ScanOneLine(std::string_view message, bool only_plain, char* out,
                  ShapeScanner::Notes& notes) {
  return ScanBlocks<false>(message, only_plain ? kNotPlain : 0, out, notes);
}

char* ScanSeveralLines(std::string_view message, char* out, ShapeScanner::Notes& notes) {
  return ScanBlocks<true>(message, 0, out, notes);
}

// Appends `place(bits)` for each set bit, from the lowest. The first kUsual are written whether or
// not they exist, since a branch on their number would be mispredicted in most blocks.
template <int kUsual, typename Place>
HWY_INLINE size_t AppendEach(uint64_t bits, uint32_t* out, Place place) {
  const size_t count = hwy::PopCount(bits);
  HWY_UNROLL(8)
  for (int i = 0; i < kUsual; ++i, bits &= bits - 1) *out++ = place(bits);
  for (; HWY_UNLIKELY(bits != 0); bits &= bits - 1) *out++ = place(bits);
  return count;
}

// Appends the offset of each set bit. May write 16 more.
template <int kUsual>
HWY_INLINE size_t AppendOffsets(uint64_t bits, uint32_t start, uint32_t* out) {
#if HWY_TARGET == HWY_AVX3_DL
  const hn::Repartition<uint32_t, Tag> d32;
  if (const size_t count = hwy::PopCount(bits); HWY_LIKELY(count <= hn::Lanes(d32))) {
    const auto mask = hn::LoadMaskBits(Tag(), reinterpret_cast<const uint8_t*>(&bits));
    const auto lanes =
        hn::LowerHalf(hn::LowerHalf(hn::Compress(hn::Load(Tag(), kLaneNumbers.data()), mask)));
    hn::StoreU(hn::Add(hn::PromoteTo(d32, lanes), hn::Set(d32, start)), d32, out);
    return count;
  }
#endif
  return AppendEach<kUsual>(
      bits, out, [start](uint64_t rest) HWY_ATTR { return start + std::countr_zero(rest); });
}

JsonIndex::Counts IndexJson(std::string_view text, uint32_t* keys_out, uint32_t* prose_out,
                            uint32_t* braces_out) {
  const Tag d;
  const hn::RebindToSigned<Tag> signed_d;
  JsonIndex::Counts counts{};
  struct Found {
    uint64_t quotes, key_ends, letters, backslashes;
  } last{};
  uint64_t seeking = 0;  // 1 if no prose has been seen since the last key
  for (size_t start = 0; start < text.size(); start += kBlock) {
    Found now{};
    uint64_t colons = 0;
    uint64_t spaces = 0;
    uint64_t us = 0;
    uint64_t prose = 0;
    uint64_t braces = 0;
    HWY_UNROLL(4)
    for (size_t at = 0; at < kBlock; at += hn::Lanes(d)) {
      const Bytes bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(text.data()) + start + at);
      const auto signed_bytes = hn::BitCast(signed_d, bytes);
      now.quotes |= BitsOf(bytes, '"', '\'') << at;
      now.letters |= Bits(hn::RebindMask(d, hn::Gt(signed_bytes, hn::Set(signed_d, '@')))) << at;
      now.backslashes |= BitsOf(bytes, '\\') << at;
      colons |= BitsOf(bytes, ':') << at;
      spaces |= BitsOf(bytes, ' ') << at;
      us |= BitsOf(bytes, 'u') << at;
      prose |= Bits(hn::RebindMask(d, hn::Lt(signed_bytes, hn::Zero(signed_d)))) << at;
      braces |= BitsOf(bytes, '{', '}') << at;
    }
    const uint64_t valid = FirstBits(text.size() - start);
    now.key_ends = now.quotes | (spaces & After(now.quotes, last.quotes));
    const uint64_t keys = colons & After(now.key_ends, last.key_ends) & valid;
    prose |= (spaces & After(now.letters, last.letters)) |
             (us & After(now.backslashes, last.backslashes));
    last = now;
    // The carry of an addition runs from each key to the first prose or key after it.
    const uint64_t others = ~(keys | prose);
    const uint64_t reached = others + (keys << 1 | seeking);
    seeking = uint64_t{reached < others} | keys >> 63;

    const auto key_before = [&](uint64_t bits) HWY_ATTR {
      return counts.keys + hwy::PopCount(keys & (bits ^ (bits - 1))) - 1;
    };
    counts.prose += AppendEach<2>(reached & prose & valid, prose_out + counts.prose, key_before);
    counts.keys += AppendOffsets<5>(keys, start, keys_out + counts.keys);
    counts.braces += AppendOffsets<3>(braces & valid, start, braces_out + counts.braces);
  }
  return counts;
}

}  // namespace errsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace errsift {
namespace {

// A scan writes this many zeros after its shape.
constexpr size_t kShapeSlack = 128;

// Branches on the length are mispredicted, so every short shape is hashed at one length.
[[gnu::flatten]] uint64_t HashShortShape(const char* shape) {
  return XXH3_64bits(shape, kShapeSlack);
}

MessageShape WithHash(const char* begin, const char* end) {
  const auto size = static_cast<size_t>(end - begin);
  return {{begin, size},
          size <= kShapeSlack ? HashShortShape(begin) + size : XXH3_64bits(begin, size)};
}

}  // namespace

void ShapeScanner::MakeRoom(size_t message_bytes) {
  shape_.resize(message_bytes + kShapeSlack);
  value_bits_.resize(shape_.size() / 64);
  wordy_ends_.resize(shape_.size() / 8);
  notes_ = {value_bits_.data(), wordy_ends_.data(), 0};
}

MessageShape ShapeScanner::ScanPlain(std::string_view message) {
  if (HWY_UNLIKELY(message.size() + kShapeSlack > shape_.size())) MakeRoom(message.size());
  several_lines_ = false;
  const char* end = SIMD_KERNEL(ScanOneLine)(message, true, shape_.data(), notes_);
  return end == nullptr ? MessageShape{} : WithHash(shape_.data(), end);
}

MessageShape ShapeScanner::Scan(std::string_view message) {
  if (HWY_UNLIKELY(message.size() + kShapeSlack > shape_.size())) MakeRoom(message.size());
  several_lines_ = message.contains('\n');
  char* out = shape_.data();
  return WithHash(out, several_lines_ ? SIMD_KERNEL(ScanSeveralLines)(message, out, notes_)
                                      : SIMD_KERNEL(ScanOneLine)(message, false, out, notes_));
}

std::string_view ShapeScanner::Value(std::string_view message, size_t ordinal) const {
  const auto in_run = [this](char byte) {
    return IsAlnum(byte) || byte == '_' || byte == '-' ||
           (!several_lines_ && (byte == '+' || byte == '/'));
  };
  for (size_t start = 0; start < message.size(); start += 64) {
    for (uint64_t bits = value_bits_[start / 64]; bits != 0; bits &= bits - 1) {
      if (ordinal-- > 0) continue;
      size_t begin = start + std::countr_zero(bits);
      size_t end = begin;
      while (begin > 0 && in_run(message[begin - 1])) --begin;
      while (end < message.size() && in_run(message[end])) ++end;
      if (ByteAt(message, begin - 1) == ':') {
        for (int slashes = 0; slashes < 2 && message[begin] == '/'; ++slashes) ++begin;
      }
      return message.substr(begin, end - begin);
    }
  }
  return {};
}

void JsonIndex::Build(std::string_view text) {
  if (const size_t room = text.size() + 32; room > braces_.size()) {
    keys_.resize(room / 2 + 16);
    prose_.resize(room / 2 + 16);
    braces_.resize(room);
  }
  counts_ = SIMD_KERNEL(IndexJson)(text, keys_.data(), prose_.data(), braces_.data());
}

}  // namespace errsift
#endif
