#include "core/layout/json_fields.h"

#include <deque>

#include "core/base/text.h"
#include "core/layout/quoted.h"
#include "simdjson.h"

namespace errsift {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

// A longer object is cut and mended, so that the parser's buffers stay small.
constexpr size_t kLongestJson = 4 * kMaxRecordBytes;

constexpr int kMostEnvelopes = 3;
constexpr int kEnvelopeRank = 1 << 13;  // more than there are field names

// A string value as it is written, without its quotes.
std::string_view WrittenString(ondemand::value& value) {
  const std::string_view token = scan::TrimRight(value.raw_json_token());
  return token.size() < 2 ? std::string_view() : token.substr(1, token.size() - 2);
}

// A key as it is written. Known names have no escapes, so the first quote ends it.
std::string_view WrittenKey(const ondemand::field& field) {
  const char* start = field.key().raw();
  return {start, scan::FindAny(start, '"')};
}

}  // namespace

class JsonFields::Parser {
 public:
  // Calls `visit(key, value, type)` for each field, while it returns true.
  template <typename Visit>
  static bool ForEachField(ondemand::object object, Visit visit) {
    for (auto result : object) {
      ondemand::field field;
      ondemand::json_type type = ondemand::json_type::null;
      if (std::move(result).get(field) || field.value().type().get(type)) return false;
      if (!visit(WrittenKey(field), field.value(), type)) return false;
    }
    return true;
  }

  bool Open(std::string_view text, ondemand::object& object) {
    built_.clear();
    unescaped_size_ = 0;
    // No string grows by being unescaped, so this is room for all of them.
    const size_t room = std::min(text.size(), kLongestJson) + 2 * kPadding;
    if (unescaped_.size() < room) unescaped_.resize(room);
    implies_info_ = false;
    return text.size() <= kLongestJson + kPadding && text.ends_with('}') &&
           !parser_.iterate(text.data(), text.size(), text.size() + kPadding).get(document_) &&
           !document_.get_object().get(object);
  }

  // Nothing may follow the object, or a second one on the line would be lost.
  bool AtEnd() { return document_.current_location().error() == simdjson::OUT_OF_BOUNDS; }

  bool Collect(ondemand::object object, std::string_view parent, FieldCollector& collector) {
    std::string path;
    return ForEachField(object, [&](std::string_view key, ondemand::value& value, auto type) {
      if (!parent.empty()) key = path.assign(parent).append(".").append(key);
      implies_info_ |= key == "@t";
      Field field = collector.Find(key);
      field.rank += envelopes_ * kEnvelopeRank;
      if (type == ondemand::json_type::object) return CollectObject(field, key, value, collector);
      if (field.role == FieldRole::kOther) return true;
      const bool is_text = field.role >= FieldRole::kMessage;
      if (type == ondemand::json_type::string) {
        // Only the message is copied to the head, so a name must stay within the line.
        const bool is_name = field.role >= FieldRole::kService && !is_text;
        collector.Offer(field, is_name ? WrittenString(value) : UnescapedString(value));
      } else if (type == ondemand::json_type::number) {
        collector.Offer(field, scan::TrimRight(value.raw_json_token()));
      } else if (type == ondemand::json_type::array && is_text) {
        return CollectArray(field, value, collector);
      }
      return true;
    });
  }

  // Copies only a string that has escapes. One with a faulty escape is taken as it is written.
  std::string_view UnescapedString(ondemand::value& value) {
    const std::string_view written = WrittenString(value);
    if (!written.contains('\\')) return written;
    char* const start = unescaped_.data() + unescaped_size_;
    if (const char* end = UnescapeSimply(written, '\\', start)) {
      unescaped_size_ += end - start;
      return {start, end};
    }
    std::string_view text;
    return value.get_string().get(text) == simdjson::SUCCESS ? text : written;
  }

  bool implies_info() const { return implies_info_; }

 private:
  bool CollectObject(Field field, std::string_view key, ondemand::value& value,
                     FieldCollector& collector) {
    const bool is_text = field.role >= FieldRole::kMessage && field.role != FieldRole::kOther;
    const bool is_envelope = field.role == FieldRole::kEnvelope && envelopes_ < kMostEnvelopes;
    if (!field.parent && !is_text && !is_envelope) return true;
    ondemand::object object;
    if (value.get_object().get(object)) return false;
    if (is_envelope) {
      ++envelopes_;
      const bool collected = Collect(object, {}, collector);
      --envelopes_;
      return collected;
    }
    if (field.parent) {
      if (!Collect(object, key, collector)) return false;
      // ECS's `log` holds the level, and an `error` mostly holds known fields.
      const bool understood = field.role == FieldRole::kMessage ||
                              collector.Has(FieldRole::kError) || collector.Has(FieldRole::kStack);
      if (!is_text || understood) return true;
      if (object.reset().error()) return false;
    }
    std::string_view json;
    if (object.raw_json().get(json)) return false;
    json = json.substr(0, json.rfind('}') + 1);
    if (json.size() > 2) collector.Offer(field, json);
    return true;
  }

  // journald writes a message with odd bytes as their numbers. Other arrays hold lines or frames.
  bool CollectArray(Field field, ondemand::value& value, FieldCollector& collector) {
    ondemand::array array;
    if (value.get_array().get(array)) return false;
    std::string& text = built_.emplace_back();
    for (auto result : array) {
      ondemand::value item;
      ondemand::json_type type = ondemand::json_type::null;
      // NOLINTNEXTLINE(performance-move-const-arg): simdjson has get() only for rvalues
      if (std::move(result).get(item) || item.type().get(type)) return false;
      std::string_view line;
      if (uint64_t byte = 0; type == ondemand::json_type::number && !item.get_uint64().get(byte)) {
        text += static_cast<char>(byte);
        continue;
      }
      if (type == ondemand::json_type::string) {
        line = UnescapedString(item);
      } else if (simdjson::to_json_string(item).get(line)) {
        return false;
      }
      text.append(scan::TrimRight(line)).append("\n");
    }
    collector.Offer(field, scan::TrimRight(text));
    return true;
  }

  ondemand::parser parser_;
  ondemand::document document_;
  std::deque<std::string> built_;
  std::string unescaped_;
  size_t unescaped_size_ = 0;
  bool implies_info_ = false;
  int envelopes_ = 0;  // around the object that is being read
};

JsonFields::JsonFields() = default;
JsonFields::~JsonFields() = default;

bool JsonFields::Collect(std::string_view text, FieldCollector& collector) {
  if (parser_ == nullptr) parser_ = std::make_unique<Parser>();
  collector.Start(text);
  ondemand::object object;
  return parser_->Open(text, object) && parser_->Collect(object, {}, collector) && parser_->AtEnd();
}

bool JsonFields::implies_info() const { return parser_->implies_info(); }

std::optional<JsonFields::DockerLine> JsonFields::ReadDockerLine(std::string_view line) {
  if (parser_ == nullptr) parser_ = std::make_unique<Parser>();
  ondemand::object object;
  DockerLine docker;
  const auto take = [&](std::string_view key, ondemand::value& value, auto type) {
    if (type != ondemand::json_type::string) return true;
    if (key == "log") docker.log = parser_->UnescapedString(value);
    if (key == "stream") docker.stream = WrittenString(value);
    if (key == "time") docker.time = WrittenString(value);
    return true;
  };
  if (!parser_->Open(line, object) || !Parser::ForEachField(object, take) || !parser_->AtEnd() ||
      docker.log.data() == nullptr || docker.stream.empty() || docker.time.empty()) {
    return std::nullopt;
  }
  return docker;
}

std::optional<std::string_view> MendJson(std::string_view text, std::string& out) {
  out = RepairUtf8(text.substr(0, kLongestJson));
  out.resize(CutUtf8(out, kLongestJson).size());
  std::string closers;
  bool in_string = false;
  bool escaped = false;
  for (char& c : out) {
    if (in_string) {
      if (static_cast<uint8_t>(c) < 0x20) c = ' ';
      in_string = escaped || c != '"';
      escaped = !escaped && c == '\\';
    } else if (c == '{' || c == '[') {
      closers += c == '{' ? '}' : ']';
    } else if ((c == '}' || c == ']') && !closers.empty()) {
      closers.pop_back();
    } else {
      in_string = c == '"';
    }
  }
  if (in_string) {
    if (escaped) out.pop_back();
    out.append("\"").append(closers.rbegin(), closers.rend());
  }
  if (out == text) return std::nullopt;
  const size_t size = out.size();
  out.append(kPadding + 1, '\n');
  return std::string_view(out.data(), size);
}

}  // namespace errsift
