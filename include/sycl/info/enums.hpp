// The enumerations that information queries return.
#pragma once

#include <iosfwd>

namespace sycl {

enum class bundle_state : int { input, object, executable };

/// No device has the backend `ext_oneapi_hip`, which programs name in their switches.
enum class backend : int {
  ext_spoke_cpu,
  ext_oneapi_cuda,
  opencl,
  ext_oneapi_level_zero,
  ext_spoke_check,
  ext_oneapi_hip
};

template <typename Char, typename Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, backend which) {
  constexpr const char* names[] = {"ext_spoke_cpu",         "ext_oneapi_cuda", "opencl",
                                   "ext_oneapi_level_zero", "ext_spoke_check", "ext_oneapi_hip"};
  return out << names[static_cast<int>(which)];
}

namespace usm {
enum class alloc : int { host, device, shared, unknown };
}

namespace info {

enum class device_type : int { cpu, gpu, accelerator, custom, automatic, host, all };
enum class local_mem_type : int { none, local, global };
enum class global_mem_cache_type : int { none, read_only, read_write };
enum class execution_capability : int { exec_kernel, exec_native_kernel };
enum class event_command_status : int { submitted, running, complete };

enum class fp_config : int {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float,
};

enum class partition_property : int {
  no_partition,
  partition_equally,
  partition_by_counts,
  partition_by_affinity_domain,
};

enum class partition_affinity_domain : int {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable,
};

}  // namespace info
}  // namespace sycl
