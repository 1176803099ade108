#include "core/layout/wrapper.h"

#include <algorithm>
#include <utility>

#include "core/layout/trace.h"

namespace errsift {
namespace {

// What follows an RFC 3339 time and one space at the start of `text`.
std::optional<std::string_view> AfterRfc3339(std::string_view text) {
  constexpr size_t kSeconds = sizeof "2026-03-01T10:00:00" - 1;
  if (text.size() <= kSeconds || text[4] != '-' || text[10] != 'T' || text[16] != ':') {
    return std::nullopt;
  }
  const char* end = scan::FindAny(text.data() + kSeconds, ' ');
  if (end > text.data() + text.size() || (end[-1] != 'Z' && end[-3] != ':')) return std::nullopt;
  return text.substr(std::min<size_t>(end - text.data() + 1, text.size()));
}

// "cart" for Compose's "cart-1" or "cart_1".
std::string_view WithoutReplica(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  return last + 1 < name.size() && (name[last] == '-' || name[last] == '_') ? name.substr(0, last)
                                                                            : name;
}

}  // namespace

bool Unwrapper::Peel(Wrapper wrapper, Piece& piece) {
  std::string_view& text = piece.text;
  Origin& origin = piece.origin;
  const auto keep_from = [&](size_t start) {
    text.remove_prefix(start + (start < text.size() && text[start] == ' '));
    return true;
  };
  switch (wrapper) {
    case Wrapper::kKubectl: {  // "[pod/cart-6d4f9/cart] "
      const size_t close = text.starts_with("[pod/") ? text.find(']') : std::string_view::npos;
      if (close == std::string_view::npos) return false;
      origin.source = text.substr(0, close);
      origin.service = origin.source.substr(origin.source.rfind('/') + 1);
      return keep_from(close + 1);
    }
    case Wrapper::kCompose: {  // "cart-1  | "
      if (text.empty() || !scan::IsLetter(text[0])) return false;
      const std::string_view name(text.begin(), std::ranges::find_if_not(text, scan::IsNameByte));
      const size_t bar = text.find_first_not_of(' ', name.size());
      if (bar == std::string_view::npos || bar == name.size() || text[bar] != '|' ||
          ParseLevel(name) != Level::kNone) {
        return false;
      }
      origin.source = name;
      origin.service = WithoutReplica(name);
      return keep_from(bar + 1);
    }
    case Wrapper::kCri: {  // "2026-03-01T10:00:00.123456789Z stderr F "
      const std::string_view rest = AfterRfc3339(text).value_or("");
      if (rest.size() < 8 || !(rest.starts_with("stdout ") || rest.starts_with("stderr ")) ||
          (rest[7] != 'F' && rest[7] != 'P') || (rest.size() > 8 && rest[8] != ' ')) {
        return false;
      }
      origin.time = text.data();
      if (origin.service.empty()) origin.source = rest[3] == 'o' ? "stdout" : "stderr";
      piece.partial = rest[7] == 'P';
      text = rest;
      return keep_from(8);
    }
    case Wrapper::kDocker:
      return PeelDocker(piece);
    case Wrapper::kTimestamps: {
      const std::optional<std::string_view> rest = AfterRfc3339(text);
      if (rest) origin.time = std::exchange(text, *rest).data();
      return rest.has_value();
    }
    case Wrapper::kIndented:
      if (!(text.starts_with("  ") || text.starts_with('\t')) || IsStackFrame(text)) return false;
      text = scan::TrimLeft(text);
      return true;
  }
  return false;
}

bool Unwrapper::PeelDocker(Piece& piece) {
  constexpr size_t kBlockBytes = 64 << 10;
  if (!piece.text.starts_with('{')) return false;
  std::optional<JsonFields::DockerLine> line = json_.ReadDockerLine(scan::TrimRight(piece.text));
  if (!line) {
    const std::optional<std::string_view> mended = MendJson(piece.text, mended_);
    if (mended) line = json_.ReadDockerLine(*mended);
    if (!line) return false;
  }
  piece.partial = !line->log.ends_with('\n');
  if (!piece.partial) line->log.remove_suffix(1);

  // A block never grows, so the views into it stay valid.
  const size_t needed = line->time.size() + line->log.size() + 2 + kPadding;
  if (unescaped_.empty() || unescaped_.back().capacity() - unescaped_.back().size() < needed) {
    unescaped_.emplace_back().reserve(std::max(needed, kBlockBytes));
  }
  std::string& block = unescaped_.back();
  piece.origin.time = block.data() + block.size();
  block.append(line->time).append("\n");
  piece.text = {block.data() + block.size(), line->log.size()};
  block.append(line->log).append("\n");
  if (piece.origin.service.empty())
    piece.origin.source = line->stream == "stderr" ? "stderr" : "stdout";
  return true;
}

// The later piece that must follow this one; else 0.
size_t Unwrapper::FindSequel(size_t index) const {
  const Piece& piece = pieces_[index];
  for (size_t next = index + 1; next < std::min(pieces_.size(), index + kInterleaveReach + 2);
       ++next) {
    const Piece& later = pieces_[next];
    if (later.origin.source != piece.origin.source) continue;
    if (piece.partial) return next;
    if (next == index + 1) return later.text.empty() || scan::IsBlank(later.text[0]) ? next : 0;
    const bool continues =
        later.text.empty() || ContinuesRecord(later.text, {piece.text, !IsStackFrame(piece.text)});
    return continues ? next : 0;
  }
  return 0;
}

Lines Unwrapper::Unwrap(const Lines& lines) {
  unescaped_.clear();
  pieces_.clear();
  for (size_t line = 0; line < lines.size(); ++line) {
    Piece& piece = pieces_.emplace_back(Piece{lines[line], {.line = static_cast<uint32_t>(line)}});
    for (const Wrapper wrapper : wrappers_) Peel(wrapper, piece);
  }

  text_.clear();
  origins_.clear();
  ends_in_part_ = false;
  size_t furthest = 0;
  for (size_t first = 0; first < pieces_.size(); ++first) {
    if (pieces_[first].taken) continue;
    pieces_[first].origin.cuttable = first > furthest;
    bool in_line = false;
    size_t index = first;
    do {
      Piece& piece = pieces_[index];
      piece.taken = true;
      furthest = std::max(furthest, index);
      if (!in_line) origins_.push_back(piece.origin);
      text_.append(piece.text);
      // Only JSON can hide a newline inside a line.
      if ((wrappers_.back() == Wrapper::kDocker || wrappers_.size() > 1) &&
          piece.text.contains('\n')) {
        piece.origin.cuttable = false;
        origins_.insert(origins_.end(), std::ranges::count(piece.text, '\n'), piece.origin);
      }
      const size_t sequel = FindSequel(index);
      in_line = piece.partial && sequel != 0;
      if (!in_line) text_ += '\n';
      ends_in_part_ |=
          piece.partial && sequel == 0 && index + kInterleaveReach + 2 > pieces_.size();
      index = sequel;
    } while (index != 0);
  }
  const size_t size = text_.size();
  text_.append(kPadding, '\n');
  return splitter_.Split({text_.data(), size});
}

std::optional<Wrapper> Unwrapper::Detect(const Lines& lines) {
  constexpr size_t kSampleLines = 40;
  const size_t sample = std::min(lines.size(), kSampleLines);
  std::optional<Unwrapper> trial;
  for (size_t kind = 0; kind < kWrapperNames.size(); ++kind) {
    const auto wrapper = static_cast<Wrapper>(kind);
    size_t seen = 0;
    size_t wrapped = 0;
    bool proven = false;
    for (size_t line = 0; line < sample; ++line) {
      const std::string_view text = lines[line];
      if (scan::TrimLeft(text).empty()) continue;
      ++seen;
      if (wrapper == Wrapper::kDocker && !text.substr(0, 8).contains("\"log\"")) continue;
      if (!trial) trial.emplace(std::vector<Wrapper>());
      Piece piece{text};
      if (!trial->Peel(wrapper, piece)) continue;
      ++wrapped;
      // Shippers write Docker's fields too, but not its newlines; a program's own time rarely has
      // nine decimals.
      proven |= wrapper == Wrapper::kDocker       ? !piece.partial || piece.text.size() >= 8192
                : wrapper == Wrapper::kTimestamps ? text.size() > 29 && text.find('Z') == 29
                                                  : true;
    }
    const bool needs_all = wrapper == Wrapper::kTimestamps || wrapper == Wrapper::kIndented;
    const bool distinct = wrapper != Wrapper::kCompose && !needs_all;
    if (proven && (needs_all ? wrapped == seen : wrapped * (distinct ? 4 : 2) >= seen))
      return wrapper;
  }
  return std::nullopt;
}

}  // namespace errsift
