#include "core/layout/pattern.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/layout/generic.h"
#include "core/layout/lines.h"

namespace errsift {
namespace {

using Kind = PatternElement::Kind;

constexpr size_t kLongestPattern = 512;
constexpr size_t kLongestName = 128;

constexpr std::pair<std::string_view, Kind> kPatternFields[] = {
    {"time", Kind::kTime},        {"syslog_time", Kind::kSyslogTime},
    {"epoch", Kind::kEpoch},      {"level", Kind::kLevel},
    {"LEVEL", Kind::kUpperLevel}, {"priority", Kind::kPriority},
    {"service", Kind::kService},  {"release", Kind::kRelease},
    {"trace_id", Kind::kTraceId}, {"tag", Kind::kTag},
    {"number", Kind::kNumber},    {"word", Kind::kWord},
    {"logger", Kind::kLogger},    {"any", Kind::kAny},
    {"data", Kind::kData},        {"fields", Kind::kFields},
    {"prefix", Kind::kPrefix}};

enum Capture : uint8_t {
  kHasTime = 1,
  kHasLevel = 2,
  kHasService = 4,
  kHasRelease = 8,
  kHasTrace = 16
};

uint8_t CapturesOf(Kind kind) {
  switch (kind) {
    case Kind::kTime:
    case Kind::kEpoch:
      return kHasTime;
    case Kind::kLevel:
    case Kind::kUpperLevel:
    case Kind::kOwnLevel:
    case Kind::kPriority:
      return kHasLevel;
    case Kind::kService:
      return kHasService;
    case Kind::kRelease:
      return kHasRelease;
    case Kind::kTraceId:
      return kHasTrace;
    case Kind::kTag:
      return kHasService | kHasRelease | kHasTrace;
    default:
      return 0;
  }
}

bool NeedsStop(Kind kind) {
  return (kind >= Kind::kService && kind <= Kind::kTag) ||
         (kind >= Kind::kWord && kind <= Kind::kAny);
}

bool ElementCanStartWith(const PatternElement& element, char c) {
  switch (element.kind) {
    case Kind::kLiteral:
    case Kind::kNewline:
      return c == element.byte;
    case Kind::kTime:
      return TimeReader::CanStartWith(c);
    case Kind::kEpoch:
    case Kind::kPriority:
    case Kind::kNumber:
      return scan::IsDigit(c);
    case Kind::kLevel:
    case Kind::kLogger:
      return scan::IsLetter(c);
    case Kind::kUpperLevel:
      return scan::IsUpper(c);
    case Kind::kOwnLevel:
      return std::ranges::any_of(*element.own_levels,
                                 [&](const OwnLevel& own) { return own.word[0] == c; });
    case Kind::kPrefix:
      return c != '\t';
    default:
      return true;
  }
}

inline const char* MatchName(const char* p, char stop, std::string_view& name) {
  const char* end = scan::FindAny(p, ' ', stop);
  if (end == p || static_cast<size_t>(end - p) > kLongestName) return nullptr;
  name = end == p + 1 && *p == '-' ? std::string_view() : std::string_view(p, end);
  return end;
}

// Up to 16 letters and hyphens, which is what most tags are.
inline bool IsPlainName(std::string_view tag) {
  const auto leading = [](const char* p) {
    const uint64_t bytes = scan::Load8(p);
    return scan::CountLeading(scan::Letters(bytes) | scan::InRange(bytes, '-', '.'));
  };
  const size_t first = leading(tag.data());
  const size_t size = first + (first / 8) * leading(tag.data() + 8);
  return size >= tag.size() && scan::IsLetter(*tag.data());
}

// A tag is the service if it reads like a name rather than an id or a place in the source. It may
// also hold key=value pairs.
[[gnu::noinline]] void ReadTag(std::string_view tag, FieldCollector& fields, Record& record) {
  constexpr int kMostDigitsInName = 3;
  record.service = {};
  int digits = 0;
  const char* p = tag.data();
  const char* const end = p + tag.size();
  for (; p < end && (scan::IsNameByte(*p) || static_cast<uint8_t>(*p) >= 0x80); ++p) {
    digits += scan::IsDigit(*p);
  }
  if (p == end) {
    if (digits <= kMostDigitsInName && tag.size() <= kLongestName && !scan::IsDigit(*tag.data()) &&
        *tag.data() != '-') {
      record.service = tag;
    }
    return;
  }
  if (!tag.contains('=')) return;
  fields.Start(tag);
  for (p = tag.data(); p < end; ++p) {
    const std::string_view pair(p, std::min(end, scan::FindAny(p, ' ', ',', '|', ';', ']')));
    p += pair.size();
    const size_t equals = pair.find('=');
    if (equals == std::string_view::npos) continue;
    fields.Offer(fields.Find(pair.substr(0, equals)), pair.substr(equals + 1));
  }
  record.service = fields.Get(FieldRole::kService);
  record.release = fields.Get(FieldRole::kRelease);
  record.trace_id = fields.Get(FieldRole::kTraceId);
}

const char* MatchOwnLevel(const char* p, const std::vector<OwnLevel>& own_levels, Head& head) {
  for (const OwnLevel& own : own_levels) {
    if ((scan::Load8(p) & scan::FirstBytes(own.word.size())) != own.start) continue;
    if (own.word.size() > 8 && !scan::StartsWith(p, own.word)) continue;
    const char* end = p + own.word.size();
    if (scan::IsLetter(*end)) continue;
    head.record.level = own.level;
    head.continues = own.continues;
    return end;
  }
  return nullptr;
}

const char* MatchPriority(const char* p, Level& level) {
  const char* end = scan::SkipDigits(p);
  if (end == p || end - p > 3) return nullptr;
  int priority = 0;
  for (; p < end; ++p) priority = priority * 10 + (*p - '0');
  level = SyslogLevel(priority % 8);
  return end;
}

// RFC 5424's STRUCTURED-DATA, and the byte order mark that may start the message.
[[gnu::noinline]] const char* MatchStructuredData(const char* p) {
  if (*p == '-') {
    ++p;
  } else {
    if (*p != '[') return nullptr;
    for (; *p == '['; ++p) {
      for (bool quoted = false; *(p = scan::FindAny(p + 1, ']', '"', '\\')) != ']' || quoted;) {
        if (*p == '\n') return nullptr;
        if (*p == '"') quoted = !quoted;
        if (*p == '\\' && p[1] != '\n') ++p;
      }
    }
  }
  p = scan::SkipSpaces(p);
  return scan::StartsWith(p, kUtf8Bom) ? p + kUtf8Bom.size() : p;
}

// PostgreSQL's prefix is free-form, but its level is always followed by a colon and two spaces.
[[gnu::noinline]] const char* MatchPrefix(const char* p) {
  constexpr ptrdiff_t kLongestPrefix = 320;
  for (const char* colon = p; *(colon = scan::FindAny(colon, ':')) == ':'; ++colon) {
    if (colon - p > kLongestPrefix) break;
    if (!scan::StartsWith(colon, ":  ")) continue;
    while (colon > p && scan::IsUpper(colon[-1])) --colon;
    return colon;
  }
  return nullptr;
}

[[gnu::always_inline]] inline const char* MatchElement(const PatternElement& element, const char* p,
                                                       HeaderTools& tools, Head& head) {
  const auto unless_empty = [p](const char* end) { return end == p ? nullptr : end; };
  switch (element.kind) {
    case Kind::kLiteral:
    case Kind::kEnd:
      return p;
    case Kind::kNewline:
      return *p == '\n' && p + 1 < tools.limit ? p + 1 : nullptr;
    case Kind::kTime:
      return tools.times.Read(p, head.stamp);
    case Kind::kSyslogTime:
      return head.stamp.like_syslog ? p : nullptr;
    case Kind::kEpoch:
      return TimeReader::ReadEpoch(p, head.stamp);
    case Kind::kUpperLevel:
      if (!scan::IsUpper(p[1])) return nullptr;
      [[fallthrough]];
    case Kind::kLevel:
      head.continues = false;
      return tools.levels.Read(p, head.record.level);
    case Kind::kOwnLevel:
      return MatchOwnLevel(p, *element.own_levels, head);
    case Kind::kPriority:
      head.continues = false;
      return MatchPriority(p, head.record.level);
    case Kind::kService:
      return MatchName(p, element.byte, head.record.service);
    case Kind::kRelease:
      return MatchName(p, element.byte, head.record.release);
    case Kind::kTraceId:
      return MatchName(p, element.byte, head.record.trace_id);
    case Kind::kTag: {
      const char* end =
          element.byte == ']' ? scan::FindClose(p, '[', ']') : scan::FindAny(p, element.byte);
      const std::string_view tag(p, end);
      head.record.release = {};
      head.record.trace_id = {};
      head.record.service = tag;
      if (!IsPlainName(tag)) ReadTag(tag, tools.fields, head.record);
      return end;
    }
    case Kind::kNumber:
      return unless_empty(scan::SkipDigits(p));
    case Kind::kWord:
      return unless_empty(scan::FindAny(p, ' ', element.byte));
    case Kind::kLogger: {
      const char* end = scan::FindAny(p, ' ', element.byte);
      return IsLoggerName({p, end}) ? end : nullptr;
    }
    case Kind::kAny:
      return scan::FindAny(p, element.byte);
    case Kind::kBracketed:
      return scan::FindClose(p, '[', ']');
    case Kind::kData:
      return MatchStructuredData(p);
    case Kind::kFields:
      return SkipHeaderFields(p, 0);
    case Kind::kPrefix:
      return MatchPrefix(p);
  }
  return nullptr;
}

absl::StatusOr<std::vector<PatternElement>> SplitPattern(std::string_view text) {
  std::vector<PatternElement> elements;
  while (!text.empty()) {
    if (text[0] != '{' || text.starts_with("{{")) {
      const PatternElement literal{text[0] == '\n' ? Kind::kNewline : Kind::kLiteral, text[0]};
      if (text[0] != ' ' || elements.empty() || elements.back() != literal)
        elements.push_back(literal);
      text.remove_prefix(text[0] == '{' ? 2 : 1);
      continue;
    }
    const size_t close = text.find('}');
    if (close == std::string_view::npos) return absl::InvalidArgumentError("a { is not closed");
    const std::string_view name = text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    if (name == "message" && text.empty()) break;
    const auto* field =
        std::ranges::find(kPatternFields, name, [](auto& pair) { return pair.first; });
    if (field == std::end(kPatternFields)) {
      std::string problem = absl::StrCat("unknown field {", ToAbsl(name), "}; the fields are");
      for (const auto& [known, kind] : kPatternFields)
        absl::StrAppend(&problem, " ", ToAbsl(known));
      return absl::InvalidArgumentError(problem + ", and message at the end");
    }
    if (field->second == Kind::kSyslogTime) elements.push_back({Kind::kTime});
    elements.push_back({field->second});
  }
  return elements;
}

}  // namespace

absl::StatusOr<Pattern> Pattern::Parse(std::string_view text, const LayoutTraits& layout,
                                       const std::vector<OwnLevel>& own_levels) {
  if (text.size() > kLongestPattern) {
    return absl::InvalidArgumentError(absl::StrCat("is longer than ", kLongestPattern, " bytes"));
  }
  ASSIGN_OR_RETURN(std::vector<PatternElement> elements, SplitPattern(text));
  if (elements.empty()) return absl::InvalidArgumentError("has no header before the message");
  if (std::ranges::count(elements, Kind::kNewline, &PatternElement::kind) > 1) {
    return absl::InvalidArgumentError("has more than two lines");
  }
  uint8_t captures = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    PatternElement& element = elements[i];
    if ((captures & CapturesOf(element.kind)) != 0) {
      return absl::InvalidArgumentError("reads the same part of the record twice");
    }
    captures |= CapturesOf(element.kind);
    if (element.kind == Kind::kLevel && !own_levels.empty()) {
      element = {.kind = Kind::kOwnLevel, .own_levels = &own_levels};
    }
    if (!NeedsStop(element.kind)) continue;
    if (i + 1 == elements.size() || elements[i + 1].kind > Kind::kNewline) {
      return absl::InvalidArgumentError("a text field needs a character after it, to end it");
    }
    element.byte = elements[i + 1].byte;
    if (element.kind == Kind::kAny && element.byte == ']') element.kind = Kind::kBracketed;
  }
  return Pattern{std::move(elements), &layout};
}

struct PatternTree::Node {
  PatternElement element;
  const Pattern* ending = nullptr;
  std::vector<Node> children;
};

PatternTree::PatternTree(std::span<const Pattern* const> patterns) : steps_(1), choices_{kNoStep} {
  Node root;
  for (const Pattern* pattern : patterns) {
    Node* node = &root;
    for (const PatternElement& element : pattern->elements) {
      const auto child = std::ranges::find(node->children, element, &Node::element);
      node = child != node->children.end() ? &*child : &node->children.emplace_back(Node{element});
    }
    if (node->ending == nullptr) node->ending = pattern;
  }
  AddBranches(root, 0);
}

uint32_t PatternTree::AddStep(const Node& node) {
  Step step{.element = node.element};
  const auto add_literal = [&](char c) {
    step.literal |= uint64_t{static_cast<uint8_t>(c)} << (8 * step.literal_size++);
    step.more_spaces = c == ' ';
  };
  if (node.element.kind == Kind::kLiteral) add_literal(node.element.byte);
  const Node* last = &node;
  while (last->ending == nullptr && last->children.size() == 1 && !step.more_spaces &&
         step.literal_size < 8 && last->children[0].element.kind == Kind::kLiteral) {
    last = last->children.data();
    add_literal(last->element.byte);
  }
  step.literal_mask = scan::FirstBytes(step.literal_size);
  step.has_next = last->children.size() == 1 && last->ending == nullptr;
  if (last->children.empty()) {
    step.layout = last->ending->layout;
    for (const PatternElement& element : last->ending->elements) {
      step.captures |= CapturesOf(element.kind);
    }
  }
  const auto index = static_cast<uint32_t>(steps_.size());
  steps_.push_back(step);
  if (step.has_next) {
    AddStep(last->children[0]);
  } else if (!last->children.empty()) {
    AddBranches(*last, index);
  }
  return index;
}

void PatternTree::AddBranches(const Node& node, uint32_t index) {
  const auto table = static_cast<uint32_t>(branches_.size());
  steps_[index].branches = table;
  branches_.emplace_back();
  std::vector<uint32_t> children;
  children.reserve(node.children.size());
  for (const Node& child : node.children) children.push_back(AddStep(child));

  const uint32_t ending = node.ending != nullptr ? AddStep({{Kind::kEnd}, node.ending}) : kNoStep;

  std::vector<uint32_t> previous;
  std::vector<uint32_t> choice;
  uint32_t start = kNoStep;
  for (int byte = 0; byte < 256; ++byte) {
    choice.clear();
    for (size_t i = 0; i < children.size(); ++i) {
      if (ElementCanStartWith(node.children[i].element, static_cast<char>(byte))) {
        choice.push_back(children[i]);
      }
    }
    if (ending != kNoStep) choice.push_back(ending);
    if (choice != previous) {
      start = choice.empty() ? kNoStep : choices_.size();
      choices_.append_range(choice);
      choices_.push_back(kNoStep);
      previous = choice;
    }
    branches_[table][byte] = start;
  }
}

inline void PatternTree::Accept(const Step& step, const char* p, Head& head) {
  // Branches that failed have left their fields behind.
  if (!(step.captures & kHasTime)) head.stamp = {};
  if (!(step.captures & kHasLevel)) {
    head.record.level = Level::kNone;
    head.continues = false;
  }
  if (!(step.captures & kHasService)) head.record.service = {};
  if (!(step.captures & kHasRelease)) head.record.release = {};
  if (!(step.captures & kHasTrace)) head.record.trace_id = {};
  head.layout = step.layout;
  head.body = p;
}

bool PatternTree::Search(const uint32_t* choice, const char* p, HeaderTools& tools,
                         Head& head) const {
  struct Alternative {
    const uint32_t* choice;
    const char* p;
  };
  std::array<Alternative, kLongestPattern + 1> untried;  // at most one for each element
  Alternative* top = untried.data();
  for (;;) {
    if (*choice == kNoStep) {
      if (top == untried.data()) return false;
      --top;
      choice = top->choice;
      p = top->p;
    }
    if (choice[1] != kNoStep) *top++ = {choice + 1, p};
    const Step* step = &steps_[*choice];
    for (choice = &kNoStep;; ++step) {
      p = MatchElement(step->element, p, tools, head);
      if (p == nullptr || (scan::Load8(p) & step->literal_mask) != step->literal) break;
      p += step->literal_size;
      if (step->more_spaces) p = scan::SkipSpaces(p);
      if (step->has_next) continue;
      if (step->layout != nullptr) {
        Accept(*step, p, head);
        return true;
      }
      choice = ChoiceAt(step->branches, p);
      break;
    }
  }
}

}  // namespace errsift
