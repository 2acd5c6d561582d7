#include "backends/opencl/description.hpp"

#include <algorithm>
#include <optional>

namespace spoke::backend::opencl {
namespace {

using sycl::aspect;
using order = sycl::memory_order;
using scope = sycl::memory_scope;

constexpr cl_uint intel_vendor_id = 0x8086;

// From cl_ext_float_atomics, which older headers lack.
constexpr cl_device_info float_atomics_query = 0x4231;
constexpr cl_device_info double_atomics_query = 0x4232;
constexpr cl_bitfield global_and_local_add = 1 << 1 | 1 << 17;

constexpr cl_device_info host_usm = CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL;
constexpr cl_device_info device_usm = CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL;
constexpr cl_device_info shared_usm = CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL;
constexpr cl_device_info system_usm = CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL;

class queries {
public:
  explicit queries(cl_device_id device) : device_(device) {}

  template <typename T>
  T get(cl_device_info question) const {
    return info<T>(clGetDeviceInfo, device_, question);
  }
  std::vector<std::size_t> sizes(cl_device_info question) const {
    return list_info<std::size_t>(clGetDeviceInfo, device_, question);
  }
  std::string text(cl_device_info question) const { return text_info(clGetDeviceInfo, device_, question); }
  std::string platform_text(cl_platform_info question) const {
    return text_info(clGetPlatformInfo, get<cl_platform_id>(CL_DEVICE_PLATFORM), question);
  }
  bool has_all(cl_device_info question, cl_bitfield bits) const {
    return (get<cl_bitfield>(question) & bits) == bits;
  }
  bool has(const std::string& extension) const {
    return extensions_.find(' ' + extension + ' ') != std::string::npos;
  }
  bool reaches(cl_device_info usm) const { return has_all(usm, CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL); }
  bool is_concurrent(cl_device_info usm) const {
    return has_all(usm, CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL);
  }

  /// The text is `OpenCL MAJOR.MINOR ...`.
  unsigned major_version() const {
    const std::string version = text(CL_DEVICE_VERSION);
    return std::strtoul(version.c_str() + std::min(version.size(), sizeof "OpenCL"), nullptr, 10);
  }

  /// The text is a list such as `SPIR-V_1.0 SPIR-V_1.1`.
  std::optional<std::uint32_t> newest_spirv_minor() const {
    constexpr std::string_view prefix = "SPIR-V_1.";
    std::optional<std::uint32_t> newest;
    std::istringstream languages(text(CL_DEVICE_IL_VERSION));
    for (std::string language; languages >> language;) {
      if (!language.starts_with(prefix)) continue;
      newest = std::max<std::uint32_t>(newest.value_or(0),
                                       std::strtoul(language.c_str() + prefix.size(), nullptr, 10));
    }
    return newest;
  }

private:
  const cl_device_id device_;
  const std::string extensions_ = ' ' + text(CL_DEVICE_EXTENSIONS) + ' ';
};

struct reach {
  order strongest;
  scope widest;
};

/// OpenCL 2 promises everything, and OpenCL 3 has a query whose bits mix orders and scopes.
reach reach_of(const queries& device, cl_device_info question, order at_least) {
  if (device.major_version() == 2) return {order::seq_cst, scope::system};
  const auto bits = device.major_version() >= 3 ? device.get<cl_device_atomic_capabilities>(question) : 0;
  reach found{at_least, scope::work_group};
  if (bits & CL_DEVICE_ATOMIC_ORDER_ACQ_REL) found.strongest = order::acq_rel;
  if (bits & CL_DEVICE_ATOMIC_ORDER_SEQ_CST) found.strongest = order::seq_cst;
  if (bits & CL_DEVICE_ATOMIC_SCOPE_DEVICE) found.widest = scope::device;
  if (bits & CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES) found.widest = scope::system;
  return found;
}

void describe_atomics(const queries& device, spirv::description& found) {
  const reach atomics = reach_of(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, order::relaxed);
  const reach fences = reach_of(device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, order::acq_rel);
  found.atomic_memory_order_capabilities = orders_up_to(atomics.strongest);
  found.atomic_memory_scope_capabilities = scopes_between(scope::sub_group, atomics.widest);
  found.atomic_fence_order_capabilities = orders_up_to(fences.strongest);
  found.atomic_fence_scope_capabilities = scopes_between(scope::work_item, fences.widest);

  found.features.ordered_atomics = atomics.strongest != order::relaxed;
  found.features.system_scope = atomics.widest == scope::system;
  if (!device.has("cl_ext_float_atomics")) return;
  found.features.float_add = device.has_all(float_atomics_query, global_and_local_add);
  found.features.double_add = device.has_all(double_atomics_query, global_and_local_add);
}

void describe_memory(const queries& device, memory_model model, spirv::description& found) {
  found.global_mem_size = device.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  found.max_mem_alloc_size = device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  found.global_mem_cache_size = device.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  found.global_mem_cache_line_size = device.get<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  found.local_mem_size = device.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  found.local_mem_type = device.get<cl_device_local_mem_type>(CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL
                             ? sycl::info::local_mem_type::local
                             : sycl::info::local_mem_type::global;
  found.error_correction_support = device.get<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT);
  found.host_unified_memory = device.get<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY);
  if (model == memory_model::none) return;
  if (found.vendor_id == intel_vendor_id && found.device_type == sycl::info::device_type::gpu)
    found.allow_large_allocations();

  const bool usm = model == memory_model::usm;
  const bool svm_atomics = device.has_all(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_ATOMICS);
  const bool system = usm ? device.reaches(system_usm) : model == memory_model::system_svm;
  found.add_aspects(
      {{aspect::usm_device_allocations, true},
       {aspect::usm_host_allocations, true},
       {aspect::usm_shared_allocations, true},
       {aspect::usm_atomic_host_allocations, usm ? device.is_concurrent(host_usm) : svm_atomics},
       {aspect::usm_atomic_shared_allocations, usm ? device.is_concurrent(shared_usm) : svm_atomics},
       {aspect::usm_system_allocations, system}});
  found.uses_host_memory = system && found.device_type == sycl::info::device_type::cpu;
}

/// Empty unless the device can promise a width, and can shuffle and vote.
std::vector<std::size_t> sub_group_sizes(const queries& device) {
  // PoCL's CPU devices make a work-group barrier of each shuffle, so their sub-groups must never diverge.
  const bool in_lockstep = device.has_all(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU) &&
                           device.platform_text(CL_PLATFORM_NAME) == "Portable Computing Language";
  const bool has_collectives =
      device.newest_spirv_minor() >= format::spirv_version_with_collectives
          ? device.has("cl_khr_subgroup_shuffle") && device.has("cl_khr_subgroup_ballot")
          : device.has("cl_intel_subgroups");
  if (in_lockstep || !has_collectives || !device.has("cl_intel_required_subgroup_size")) return {};
  return device.sizes(CL_DEVICE_SUB_GROUP_SIZES_INTEL);
}

std::string obstacle_of(const queries& device, memory_model model) {
  if (!device.get<cl_bool>(CL_DEVICE_AVAILABLE)) return "its driver says that it is not available";
  if (!device.newest_spirv_minor() || !device.get<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE)) {
    return "its driver does not take SPIR-V; install one that does, such as PoCL 7 or Intel's";
  }
  if (device.get<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64) return "its addresses do not have 64 bits";
  if (model == memory_model::none) return "it has neither unified shared memory nor fine-grained SVM";
  return {};
}

}  // namespace

memory_model memory_model_of(cl_device_id handle) {
  const queries device(handle);
  const bool has_usm = device.has("cl_intel_unified_shared_memory") && device.reaches(host_usm) &&
                       device.reaches(device_usm) && device.reaches(shared_usm);
  const auto svm = device.get<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES);
  const bool has_svm = svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
  // The host may touch fine-grained SVM while kernels run, which not every USM allows.
  if (has_usm && (!has_svm || device.is_concurrent(host_usm))) return memory_model::usm;
  if (!has_svm) return memory_model::none;
  return svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ? memory_model::system_svm : memory_model::svm;
}

spirv::description describe(cl_device_id handle) {
  const queries device(handle);
  spirv::description found;
  found.name = device.text(CL_DEVICE_NAME);
  found.vendor = device.text(CL_DEVICE_VENDOR);
  found.vendor_id = device.get<cl_uint>(CL_DEVICE_VENDOR_ID);
  found.version = device.text(CL_DEVICE_VERSION);
  found.driver_version = device.text(CL_DRIVER_VERSION);
  found.backend_version = device.platform_text(CL_PLATFORM_VERSION);
  found.max_compute_units = std::max(device.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
  found.max_clock_frequency = device.get<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  found.profiling_timer_resolution = device.get<std::size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION);

  using sycl::info::device_type;
  found.set_type(device.has_all(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU)   ? device_type::gpu
                 : device.has_all(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU) ? device_type::cpu
                                                                      : device_type::accelerator);
  found.add_aspects({{aspect::fp16, device.has("cl_khr_fp16")},
                     {aspect::fp64, device.has("cl_khr_fp64")},
                     {aspect::atomic64,
                      device.has("cl_khr_int64_base_atomics") && device.has("cl_khr_int64_extended_atomics")},
                     {aspect::queue_profiling, true}});
  const memory_model model = memory_model_of(handle);
  describe_memory(device, model, found);
  describe_atomics(device, found);

  found.max_work_group_size = device.get<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  std::vector<std::size_t> axes = device.sizes(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  axes.resize(found.max_axis_sizes.size(), 1);
  std::ranges::copy(axes, found.max_axis_sizes.begin());
  found.exact_division = device.has_all(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  found.features.minor_version = device.newest_spirv_minor().value_or(0);
  found.features.generic_pointers =
      device.major_version() == 2 || device.get<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT);
  found.adopt_limits(sub_group_sizes(device), device.get<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE));
  found.obstacle = obstacle_of(device, model);
  return found;
}

}  // namespace spoke::backend::opencl
