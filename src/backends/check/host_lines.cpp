// Turns a call stack's return addresses into a line of the user's code.
#include "backends/check/call_stack.hpp"
#include "format/check_abi.hpp"
#include "support/error.hpp"

#include <backtrace.h>
#include <dlfcn.h>

#include <cstring>
#include <filesystem>

namespace spoke::backend::check {
namespace {

const void* library_of(const void* code) {
  Dl_info found{};
  dladdr(code, &found);
  return found.dli_fbase;
}

/// A report just goes without its line.
void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

/// Called for each function that was inlined at an address, the innermost first, until it returns 1.
int take_unless_library(void* location, std::uintptr_t /*address*/, const char* file, int line,
                        const char* /*function*/) {
  if (file == nullptr) return 1;
  if (line == 0 || format::is_library_file(file)) return 0;
  // libbacktrace puts the compiler's folder even before a name that is absolute.
  const char* const absolute = std::strstr(file, "//");
  const std::filesystem::path path = absolute != nullptr ? absolute + 1 : file;
  *static_cast<std::string*>(location) = concat(path.lexically_normal().string(), ':', line);
  return 1;
}

}  // namespace

std::string call_stack::user_location() const {
  static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignore_error, nullptr);
  const void* const spoke = library_of(static_cast<const void*>(&state));
  std::string location;
  for (const void* address : return_addresses_) {
    if (address == nullptr || library_of(address) == spoke) continue;
    const std::uintptr_t call = reinterpret_cast<std::uintptr_t>(address) - 1;
    if (backtrace_pcinfo(state, call, take_unless_library, ignore_error, &location) != 0) break;
  }
  return location;
}

}  // namespace spoke::backend::check
