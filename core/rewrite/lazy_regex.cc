#include "core/rewrite/lazy_regex.h"

#include <glog/logging.h>
#include <sched.h>

namespace errsift {

RE2::Options RegexOptions(RegexUnit unit) {
  RE2::Options options(unit == RegexUnit::kByte ? RE2::Latin1 : RE2::DefaultOptions);
  options.set_log_errors(false);
  return options;
}

const RE2& LazyRegex::operator*() const {
  Copy& copy = (*copies_)[static_cast<size_t>(sched_getcpu()) % copies_->size()];
  std::call_once(copy.compiled, [&] {
    copy.regex = std::make_unique<const RE2>(pattern_, RegexOptions(unit_));
    CHECK(copy.regex->ok()) << pattern_ << ": " << copy.regex->error();
  });
  return *copy.regex;
}

}  // namespace errsift
