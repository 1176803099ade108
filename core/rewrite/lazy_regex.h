// An RE2 that is compiled on first use, once per CPU: every search takes a lock inside its RE2,
// and cores that share one spend their time passing that lock around. Threads may share it.
#pragma once

#include <re2/re2.h>

#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace errsift {

// What one character of a pattern matches. In UTF-8, no class matches an invalid byte.
enum class RegexUnit { kUtf8, kByte };

RE2::Options RegexOptions(RegexUnit unit);

class LazyRegex {
 public:
  // The pattern must be valid.
  LazyRegex(std::string pattern, RegexUnit unit) : pattern_(std::move(pattern)), unit_(unit) {}

  const RE2& operator*() const;
  const RE2* operator->() const { return &**this; }

 private:
  struct Copy {
    std::once_flag compiled;
    std::unique_ptr<const RE2> regex;
  };
  using Copies = std::array<Copy, 32>;

  std::string pattern_;
  RegexUnit unit_;
  std::unique_ptr<Copies> copies_ = std::make_unique<Copies>();
};

}  // namespace errsift
