// The functions of a driver's loader, which is opened at run time.
#pragma once

#include "support/error.hpp"

#include <dlfcn.h>

namespace spoke::backend::spirv {

/// `Check` takes the call's name and a status, and throws unless that is success.
template <typename Signature, auto Check>
struct driver_call;

template <typename Result, typename... Parameters, auto Check>
struct driver_call<Result(Parameters...), Check> {
  const char* name;
  /// Leaves the status to the caller.
  Result (*unchecked)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const { Check(name, unchecked(arguments...)); }

  /// For a call that returns an object, and whose last parameter takes the status.
  Result make(auto... arguments) const {
    int status = 0;
    const Result made = unchecked(arguments..., &status);
    Check(name, status);
    return made;
  }

  void bind(void* address, const char* library) {
    if (!address) fail(sycl::errc::platform, library, " lacks ", name, "; update it");
    unchecked = reinterpret_cast<Result (*)(Parameters...)>(address);
  }
};

/// Throws errc::platform, naming `what`, if the library cannot be loaded.
inline void* open_loader(const char* library, const char* what) {
  void* const handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (!handle) fail(sycl::errc::platform, what, " is not installed (", dlerror(), ')');
  return handle;
}

}  // namespace spoke::backend::spirv
