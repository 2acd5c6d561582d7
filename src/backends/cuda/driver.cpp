#include "backends/cuda/driver.hpp"

#include "backends/cuda/exit_handlers.hpp"
#include "support/error.hpp"

#include <dlfcn.h>

namespace spoke::backend::cuda {
namespace {

constexpr const char* library_name = "libcuda.so.1";

/// What a kernel did to cause the failure, or null. After any of these the device takes no more work.
const char* kernel_fault(status result) {
  switch (result) {
    case status::assertion: return "A kernel failed an assert, whose message is on standard error.";
    case status::illegal_address:
    case status::invalid_address_space:
      return "A kernel used an address that the device cannot reach, such as a host pointer or an index out "
             "of bounds. `spoke check -- PROGRAM` finds the line.";
    case status::misaligned_address: return "A kernel used an address that is not aligned for its type.";
    case status::illegal_instruction:
    case status::launch_failed: return "A kernel called abort, or faulted.";
    default: return nullptr;
  }
}

void* find_symbol(void* library, const char* symbol) {
  void* const address = dlsym(library, symbol);
  if (!address) fail(sycl::errc::platform, library_name, " lacks ", symbol, "; update NVIDIA's driver");
  return address;
}

}  // namespace

void fail_call(const char* name, status result) {
  const char* code = nullptr;
  const char* meaning = nullptr;
  cuGetErrorName.unchecked(result, &code);
  cuGetErrorString.unchecked(result, &meaning);
  const std::string failure =
      concat(name, " failed with ", code ? code : "an unknown code", " (", static_cast<int>(result), ')',
             meaning ? ": " : "", meaning ? meaning : "");
  if (const char* fault = kernel_fault(result)) {
    fail(sycl::errc::kernel, fault, " This process cannot use the device again. ", failure);
  }
  fail(result == status::out_of_memory ? sycl::errc::memory_allocation : sycl::errc::runtime, failure);
}

void open_driver() {
  void* const library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
  if (!library) fail(sycl::errc::platform, "NVIDIA's driver is not installed (", dlerror(), ')');
#define SPOKE_FIND(name, suffix, ...) \
  name.unchecked = reinterpret_cast<decltype(name.unchecked)>(find_symbol(library, #name suffix));
  SPOKE_FOR_EACH_CUDA_CALL(SPOKE_FIND)
#undef SPOKE_FIND
  cuGraphAddDependencies.unchecked = reinterpret_cast<decltype(cuGraphAddDependencies.unchecked)>(
      dlsym(library, "cuGraphAddDependencies_v2"));

  postpone_exit_handlers(library);
  if (!cuInit.succeeds_unless(status::no_device, 0)) {
    fail(sycl::errc::platform, "NVIDIA's driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
}

}  // namespace spoke::backend::cuda
