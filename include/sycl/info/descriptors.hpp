// The information descriptors. Each knows how to answer for the runtime's object.
#pragma once

#include <spoke/device.hpp>
#include <spoke/ref.hpp>
#include <sycl/id.hpp>
#include <sycl/info/enums.hpp>
#include <sycl/range.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace spoke {
class device_kernel;
class platform;
struct kernel_slot;
}  // namespace spoke

namespace sycl {

class context;
class device;
class kernel_id;
class platform;

#define SPOKE_DESCRIPTOR(name, type)                           \
  struct name {                                                \
    using return_type = type;                                  \
    SPOKE_API static return_type query(subject_type& subject); \
  };

/// An answer that is the same for every device.
#define SPOKE_FIXED_DESCRIPTOR(name, type, ...) \
  struct name {                                 \
    using return_type = type;                   \
    template <typename Result = type>           \
    static Result query(subject_type&) {        \
      return Result{__VA_ARGS__};               \
    }                                           \
  };

namespace info {

namespace platform {
using subject_type = spoke::platform;
SPOKE_DESCRIPTOR(name, std::string)
SPOKE_DESCRIPTOR(vendor, std::string)
SPOKE_DESCRIPTOR(version, std::string)
SPOKE_FIXED_DESCRIPTOR(profile, std::string, "FULL_PROFILE")
SPOKE_FIXED_DESCRIPTOR(extensions, std::vector<std::string>, )
}  // namespace platform

namespace context {
using subject_type = const spoke::context;
SPOKE_DESCRIPTOR(platform, sycl::platform)
SPOKE_DESCRIPTOR(devices, std::vector<sycl::device>)
SPOKE_DESCRIPTOR(atomic_memory_order_capabilities, std::vector<memory_order>)
SPOKE_DESCRIPTOR(atomic_fence_order_capabilities, std::vector<memory_order>)
SPOKE_DESCRIPTOR(atomic_memory_scope_capabilities, std::vector<memory_scope>)
SPOKE_DESCRIPTOR(atomic_fence_scope_capabilities, std::vector<memory_scope>)
}  // namespace context

namespace queue {
using subject_type = const spoke::queue;
SPOKE_DESCRIPTOR(context, sycl::context)
SPOKE_DESCRIPTOR(device, sycl::device)
}  // namespace queue

namespace event {
using subject_type = spoke::event* const;
SPOKE_DESCRIPTOR(command_execution_status, event_command_status)
}  // namespace event

namespace event_profiling {
using subject_type = spoke::event* const;
SPOKE_DESCRIPTOR(command_submit, std::uint64_t)
SPOKE_DESCRIPTOR(command_start, std::uint64_t)
SPOKE_DESCRIPTOR(command_end, std::uint64_t)
}  // namespace event_profiling

namespace device {
using subject_type = const spoke::device;

// `query` is a template so that its result's type is instantiated only where a program asks.
#define SPOKE_DEVICE_PROPERTY(name, type, when)         \
  struct name {                                         \
    using return_type = type;                           \
    template <typename Subject, typename Result = type> \
    static Result query(Subject& subject) {             \
      return spoke::device_info::name(subject);         \
    }                                                   \
  };
#include <spoke/device_properties.def>
#undef SPOKE_DEVICE_PROPERTY

template <int Dimensions = 3>
struct max_work_item_sizes {
  using return_type = range<Dimensions>;
  static return_type query(subject_type& subject) {
    const spoke::axis_sizes sizes = spoke::device_info::max_axis_sizes(subject);
    return detail::make_index<return_type>([&](int d) { return sizes[Dimensions - 1 - d]; });
  }
};

/// How many elements of `Bytes` bytes one instruction takes, or 0 if the device lacks `Needed`.
template <std::uint32_t Bytes, aspect Needed = aspect::usm_device_allocations>
struct vector_width {
  using return_type = std::uint32_t;
  static return_type query(subject_type& subject) {
    if ((Needed == aspect::fp16 || Needed == aspect::fp64) && !spoke::has_aspect(subject, Needed)) return 0;
    return (spoke::device_info::native_vector_bytes(subject) + Bytes - 1) / Bytes;
  }
};
#define SPOKE_VECTOR_WIDTH(type, ...)                               \
  struct native_vector_width_##type : vector_width<__VA_ARGS__> {}; \
  struct preferred_vector_width_##type : vector_width<__VA_ARGS__> {};
SPOKE_VECTOR_WIDTH(char, 1)
SPOKE_VECTOR_WIDTH(short, 2)
SPOKE_VECTOR_WIDTH(int, 4)
SPOKE_VECTOR_WIDTH(long, 8)
SPOKE_VECTOR_WIDTH(long_long, 8)
SPOKE_VECTOR_WIDTH(half, 2, aspect::fp16)
SPOKE_VECTOR_WIDTH(float, 4)
SPOKE_VECTOR_WIDTH(double, 8, aspect::fp64)
#undef SPOKE_VECTOR_WIDTH

SPOKE_DESCRIPTOR(platform, sycl::platform)
SPOKE_DESCRIPTOR(parent_device, sycl::device)
SPOKE_DESCRIPTOR(max_num_sub_groups, std::uint32_t)
SPOKE_DESCRIPTOR(half_fp_config, std::vector<fp_config>)
SPOKE_DESCRIPTOR(single_fp_config, std::vector<fp_config>)
SPOKE_DESCRIPTOR(double_fp_config, std::vector<fp_config>)
SPOKE_DESCRIPTOR(queue_profiling, bool)
SPOKE_DESCRIPTOR(built_in_kernel_ids, std::vector<kernel_id>)

SPOKE_FIXED_DESCRIPTOR(max_work_item_dimensions, std::uint32_t, 3)
// As OpenCL counts a device that is not a sub-device.
SPOKE_FIXED_DESCRIPTOR(reference_count, std::uint32_t, 1)
SPOKE_FIXED_DESCRIPTOR(address_bits, std::uint32_t, 64)
SPOKE_FIXED_DESCRIPTOR(is_endian_little, bool, true)
SPOKE_FIXED_DESCRIPTOR(is_available, bool, true)
SPOKE_FIXED_DESCRIPTOR(is_compiler_available, bool, true)
SPOKE_FIXED_DESCRIPTOR(is_linker_available, bool, true)
SPOKE_FIXED_DESCRIPTOR(sub_group_independent_forward_progress, bool, false)
// A closure too large for a device's parameters goes through its memory.
SPOKE_FIXED_DESCRIPTOR(max_parameter_size, std::size_t, 1 << 20)
// In bits. A sub-buffer may start at any element; this is what programs should aim for.
SPOKE_FIXED_DESCRIPTOR(mem_base_addr_align, std::uint32_t, 1024)
SPOKE_FIXED_DESCRIPTOR(max_constant_buffer_size, std::uint64_t, 1 << 30)
SPOKE_FIXED_DESCRIPTOR(max_constant_args, std::uint32_t, 1024)
SPOKE_FIXED_DESCRIPTOR(printf_buffer_size, std::size_t, 1 << 20)
SPOKE_FIXED_DESCRIPTOR(global_mem_cache_type, info::global_mem_cache_type,
                       info::global_mem_cache_type::read_write)
SPOKE_FIXED_DESCRIPTOR(extensions, std::vector<std::string>, )
SPOKE_FIXED_DESCRIPTOR(built_in_kernels, std::vector<std::string>, )

// Only for OpenCL's devices.
SPOKE_DESCRIPTOR(execution_capabilities, std::vector<execution_capability>)
SPOKE_DESCRIPTOR(preferred_interop_user_sync, bool)
SPOKE_DESCRIPTOR(profile, std::string)

SPOKE_FIXED_DESCRIPTOR(image_support, bool, false)
SPOKE_FIXED_DESCRIPTOR(max_read_image_args, std::uint32_t, 0)
SPOKE_FIXED_DESCRIPTOR(max_write_image_args, std::uint32_t, 0)
SPOKE_FIXED_DESCRIPTOR(max_samplers, std::uint32_t, 0)
SPOKE_FIXED_DESCRIPTOR(image2d_max_width, std::size_t, 0)
SPOKE_FIXED_DESCRIPTOR(image2d_max_height, std::size_t, 0)
SPOKE_FIXED_DESCRIPTOR(image3d_max_width, std::size_t, 0)
SPOKE_FIXED_DESCRIPTOR(image3d_max_height, std::size_t, 0)
SPOKE_FIXED_DESCRIPTOR(image3d_max_depth, std::size_t, 0)
SPOKE_FIXED_DESCRIPTOR(image_max_buffer_size, std::size_t, 0)

SPOKE_FIXED_DESCRIPTOR(partition_max_sub_devices, std::uint32_t, 0)
SPOKE_FIXED_DESCRIPTOR(partition_properties, std::vector<partition_property>, )
SPOKE_FIXED_DESCRIPTOR(partition_affinity_domains, std::vector<partition_affinity_domain>, )
SPOKE_FIXED_DESCRIPTOR(partition_type_property, partition_property, partition_property::no_partition)
SPOKE_FIXED_DESCRIPTOR(partition_type_affinity_domain, partition_affinity_domain,
                       partition_affinity_domain::not_applicable)
}  // namespace device

namespace kernel {
using subject_type = const spoke::kernel_slot;
SPOKE_DESCRIPTOR(num_args, std::uint32_t)
SPOKE_DESCRIPTOR(attributes, std::string)
}  // namespace kernel

namespace kernel_device_specific {
using subject_type = const spoke::device_kernel;
SPOKE_DESCRIPTOR(global_work_size, range<3>)
SPOKE_DESCRIPTOR(work_group_size, std::size_t)
SPOKE_DESCRIPTOR(compile_work_group_size, range<3>)
SPOKE_DESCRIPTOR(preferred_work_group_size_multiple, std::size_t)
SPOKE_DESCRIPTOR(private_mem_size, std::size_t)
SPOKE_DESCRIPTOR(max_num_sub_groups, std::uint32_t)
SPOKE_DESCRIPTOR(compile_num_sub_groups, std::uint32_t)
SPOKE_DESCRIPTOR(max_sub_group_size, std::uint32_t)
SPOKE_DESCRIPTOR(compile_sub_group_size, std::uint32_t)
}  // namespace kernel_device_specific

}  // namespace info

// Every device takes launches this large; some take larger ones.
namespace khr::info::device {
using subject_type = const spoke::device;

template <int Dimensions = 3>
struct max_work_group_range {
  using return_type = range<Dimensions>;
  static return_type query(subject_type&) {
    return detail::make_index<return_type>(
        [](int d) { return d == Dimensions - 1 ? INT32_MAX : UINT16_MAX; });
  }
};
SPOKE_FIXED_DESCRIPTOR(max_work_group_range_size, std::size_t, INT32_MAX)
}  // namespace khr::info::device

namespace ext::oneapi::experimental::info::device {
template <int Dimensions>
struct max_work_groups {
  using return_type = id<Dimensions>;
  static return_type query(const spoke::device& subject) {
    return khr::info::device::max_work_group_range<Dimensions>::query(subject);
  }
};
using max_global_work_groups = khr::info::device::max_work_group_range_size;
}  // namespace ext::oneapi::experimental::info::device

namespace ext::oneapi::info::device {
using subject_type = const spoke::device;
SPOKE_DESCRIPTOR(num_compute_units, std::size_t)
}  // namespace ext::oneapi::info::device

// Each but `free_memory` throws errc::feature_not_supported unless the device has the aspect that goes with
// it.
namespace ext::intel::info::device {
using subject_type = const spoke::device;
using free_memory = sycl::info::device::free_memory;
using uuid_bytes = std::array<unsigned char, 16>;
SPOKE_DESCRIPTOR(uuid, uuid_bytes)
SPOKE_DESCRIPTOR(pci_address, std::string)
SPOKE_DESCRIPTOR(device_id, std::uint32_t)
SPOKE_DESCRIPTOR(memory_clock_rate, std::uint32_t)
SPOKE_DESCRIPTOR(memory_bus_width, std::uint32_t)
SPOKE_DESCRIPTOR(max_mem_bandwidth, std::uint64_t)
SPOKE_DESCRIPTOR(gpu_eu_count, std::uint32_t)
SPOKE_DESCRIPTOR(gpu_eu_simd_width, std::uint32_t)
SPOKE_DESCRIPTOR(gpu_slices, std::uint32_t)
SPOKE_DESCRIPTOR(gpu_subslices_per_slice, std::uint32_t)
SPOKE_DESCRIPTOR(gpu_eu_count_per_subslice, std::uint32_t)
SPOKE_DESCRIPTOR(gpu_hw_threads_per_eu, std::uint32_t)
}  // namespace ext::intel::info::device

#undef SPOKE_FIXED_DESCRIPTOR
#undef SPOKE_DESCRIPTOR

}  // namespace sycl
