#include "runtime/kernels/launch_check.hpp"

#include "runtime/devices/device.hpp"
#include "runtime/kernels/kernel.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace spoke {
namespace {

constinit std::atomic<bool> narrow_sub_groups_allowed{false};

/// Enough for any scalar and for the widest load that a GPU has.
constexpr std::size_t scratch_alignment = 16;

template <typename... Parts>
[[noreturn, gnu::cold]] void refuse(sycl::errc code, const kernel& source, const Parts&... parts) {
  const std::string& location = source.description().location;
  const bool named_by_location = location.empty() || source.name().ends_with(')');
  fail(code, "Cannot launch kernel '", source.name(), named_by_location ? "'" : "' (" + location + ")", ": ",
       parts...);
}

axis_sizes required_group_size(const kernel& source) {
  const auto& given = source.description().required_group_size;
  return {given[0], std::max(given[1], 1U), std::max(given[2], 1U)};
}

template <typename Sizes>
void check_group_fits(sycl::errc code, const kernel& source, const device& target, const Sizes& group,
                      unsigned dimensions) {
  if (saturating_product(group) > target.max_work_group_size()) {
    refuse(code, source, "a work-group of ", spell_axes(group, dimensions), " has more than the ",
           target.max_work_group_size(), " work-items that ", target.title(),
           " allows. Use smaller work-groups.");
  }
  const axis_sizes& limits = target.max_axis_sizes();
  if (group[0] > limits[0] || group[1] > limits[1] || group[2] > limits[2]) {
    refuse(code, source, "a work-group of ", spell_axes(group, dimensions), " does not fit within ",
           spell_axes(limits, dimensions), ", the limits of ", target.title(),
           ". Put the longest side last.");
  }
}

void check_groups(const kernel& source, const device& target, const launch_shape& shape) {
  for (int axis = 0; axis < 3; ++axis) {
    if (shape.local[axis] != 0 && shape.global[axis] % shape.local[axis] == 0) continue;
    refuse(sycl::errc::nd_range, source, "the global range ", spell_axes(shape.global, shape.dimensions),
           " is not a multiple of the work-group size ", spell_axes(shape.local, shape.dimensions),
           ". Round the global range up, and test the index in the kernel.");
  }
  const axis_sizes required = required_group_size(source);
  if (required[0] != 0 && !std::ranges::equal(required, shape.local)) {
    refuse(sycl::errc::nd_range, source, "the work-group size is ", spell_axes(shape.local, shape.dimensions),
           ", but its reqd_work_group_size is ",
           spell_axes(required, required[2] > 1 ? 3 : std::max(shape.dimensions, required[1] > 1 ? 2U : 1U)),
           '.');
  }
  check_group_fits(sycl::errc::nd_range, source, target, shape.local, shape.dimensions);
}

void check_local_memory(const kernel& source, const local_memory_request& local) {
  if (local.accessor_captured && source.description().kind != kernel_kind::nd_range) {
    refuse(sycl::errc::kernel_argument, source,
           "it uses a local_accessor, but has no work-groups. Launch it with an nd_range.");
  }
  if (source.description().needs.uses_scratch && !local.scratch_bytes) {
    refuse(sycl::errc::memory_allocation, source,
           "it calls get_work_group_scratch_memory, but the launch gives no size. "
           "Pass work_group_scratch_size in a launch_config.");
  }
}

/// Lays scratch memory out after the accessors, and checks the total.
void place_local_memory(const kernel& source, const device& target, const local_memory_request& local,
                        format::launch_parameters& parameters) {
  const std::size_t capacity = target.local_mem_size();
  const std::size_t scratch = local.scratch_bytes.value_or(0);
  // Clamping each part keeps the sum from overflowing.
  const std::size_t accessors = std::min(local.accessor_bytes, capacity + 1);
  const std::size_t offset = round_up(accessors, scratch_alignment);
  const std::size_t dynamic = scratch == 0 ? accessors : offset + std::min(scratch, capacity + 1);
  if (dynamic + source.static_local_bytes() > capacity) {
    refuse(sycl::errc::memory_allocation, source, "its local memory (", local.accessor_bytes,
           " bytes of local accessors, ", scratch, " of scratch and ", source.static_local_bytes(),
           " of variables) exceeds the ", capacity, " bytes that ", target.title(),
           " has for each work-group.");
  }
  parameters.scratch_offset = offset;
  parameters.dynamic_local_bytes = dynamic;
}

}  // namespace

void allow_narrow_sub_groups() noexcept { narrow_sub_groups_allowed = true; }

void check_support(const kernel& source, const device& target) {
  for (const sycl::aspect aspect : source.description().needs.aspects) {
    if (target.has(aspect)) continue;
    refuse(sycl::errc::kernel_not_supported, source, "it needs aspect::", name_of(aspect), ", which ",
           target.title(), " lacks.");
  }
  const std::size_t width = source.description().required_sub_group_size;
  if (width != 0 && std::ranges::count(target.sub_group_sizes(), width) == 0) {
    const bool fits_in_warp =
        backend_of(target) == sycl::backend::ext_oneapi_cuda && target.sub_group_sizes().front() % width == 0;
    if (!fits_in_warp || !narrow_sub_groups_allowed) {
      std::string sizes;
      for (const std::size_t size : target.sub_group_sizes()) sizes += concat(' ', size);
      refuse(sycl::errc::kernel_not_supported, source, "its reqd_sub_group_size is ", width,
             ", and the sizes of ", target.title(), " are:", sizes, '.',
             fits_in_warp ? " Compile with -DSPOKE_NARROW_SUB_GROUPS to run it on parts of a warp." : "");
    }
  }
  check_group_fits(sycl::errc::kernel_not_supported, source, target, required_group_size(source), 3);
}

std::optional<format::launch_parameters> check_launch(const kernel& source, const device& target,
                                                      const launch_shape& shape,
                                                      const local_memory_request& local) {
  format::launch_parameters parameters{{}, {1, 1, 1}, {1, 1, 1}, 0, 0, nullptr};
  check_local_memory(source, local);
  // Accessors that a kernel without work-groups was given, but cannot use, take no room.
  const bool has_groups = source.description().kind == kernel_kind::nd_range;
  place_local_memory(source, target, has_groups ? local : local_memory_request{}, parameters);

  const std::size_t items = saturating_product(shape.global);
  if (items == 0) return std::nullopt;
  if (items > PTRDIFF_MAX) {
    refuse(sycl::errc::nd_range, source, "the range ", spell_axes(shape.global, shape.dimensions),
           " has more than 2^63 work-items. Was a negative number converted to size_t?");
  }
  std::ranges::copy(shape.global, parameters.global_size);
  if (source.description().kind == kernel_kind::nd_range) {
    check_groups(source, target, shape);
    for (int axis = 0; axis < 3; ++axis) {
      parameters.local_size[axis] = shape.local[axis];
      parameters.group_count[axis] = shape.global[axis] / shape.local[axis];
    }
  }
  return parameters;
}

}  // namespace spoke
