#include "backends/check/call_stack.hpp"

#include "support/error.hpp"
#include "support/immortal.hpp"

#include <execinfo.h>

#include <set>

namespace spoke::backend::check {

const call_stack* call_stack::here() {
  call_stack stack;
  backtrace(stack.return_addresses_.data(), stack.return_addresses_.size());
  return &*immortal<std::set<call_stack>>().insert(stack).first;
}

std::string call_stack::mention(const char* deed) const {
  const std::string location = user_location();
  return location.empty() ? "" : concat(", ", deed, " at ", location);
}

}  // namespace spoke::backend::check
