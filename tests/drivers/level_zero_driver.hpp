// A Level Zero driver for tests. It runs SPIR-V on the first OpenCL device, which must be a CPU with system
// SVM, and it ends the process when a call breaks a rule of the specification that the validation layer lets
// pass.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <level_zero/ze_ddi.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <vector>

namespace test_driver {

/// Like an Intel GPU's: not in nanoseconds, and narrower than its variable.
inline constexpr std::uint64_t clock_rate = 19'200'000;
inline constexpr unsigned clock_bits = 36;
inline constexpr std::size_t longest_pattern = 16;
/// Group 0 only copies.
inline constexpr std::uint32_t compute_group = 1;

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "Level Zero test driver: %s\n", rule);
  std::abort();
}

inline ze_result_t result_of(cl_int status) {
  if (status == CL_SUCCESS) return ZE_RESULT_SUCCESS;
  std::fprintf(stderr, "Level Zero test driver: OpenCL error %d\n", status);
  return ZE_RESULT_ERROR_UNKNOWN;
}

/// Held during a call that two threads must not make at once with the same handle.
inline std::unique_lock<std::mutex> exclusive(std::mutex& in_use) {
  std::unique_lock lock(in_use, std::try_to_lock);
  require(lock.owns_lock(), "two threads use one handle at once");
  return lock;
}

struct opencl_device {
  cl_device_id id = nullptr;
  cl_context context = nullptr;
};
/// Null if there is none.
const opencl_device& opencl();

struct allocation {
  char* start;
  std::size_t bytes;
  ze_memory_type_t type;
  ze_context_handle_t context;
};
std::optional<allocation> allocation_at(const void* address);

std::uint64_t ticks_now();

}  // namespace test_driver

struct _ze_kernel_handle_t {
  cl_kernel kernel;
  ze_context_handle_t context;
  std::size_t group[3] = {};
  ze_kernel_indirect_access_flags_t indirect = 0;
  std::mutex in_use = {};
};

/// Defines the function by which the loader asks for one table of calls.
#define TEST_DRIVER_TABLE(Name, type)                                     \
  static void fill_in(type& table);                                       \
  ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t, type* table) { \
    fill_in(*table);                                                      \
    return ZE_RESULT_SUCCESS;                                             \
  }                                                                       \
  static void fill_in(type& table)
