// Kernel identifiers, and queries about kernels.
#include "runtime/kernels/kernel.hpp"

#include "runtime/kernels/launch_check.hpp"
#include "support/error.hpp"
#include "sycl/bundle.hpp"

#include <algorithm>
#include <unordered_set>

namespace sycl {

using detail::backdoor;

namespace {

/// `[[sycl::name(values)]]` without its brackets, or nothing if the sizes were not given.
std::string spell_attribute(const char* name, const std::array<std::uint32_t, 3>& sizes) {
  return sizes[0] == 0 ? "" : spoke::concat(name, '(', sizes[2], ',', sizes[1], ',', sizes[0], ") ");
}

}  // namespace

const char* kernel_id::get_name() const noexcept { return spoke::description_of(*impl_).name.c_str(); }

kernel_id detail::find_kernel(const void* anchor, const char* caller) {
  const std::vector<spoke::kernel_slot*> slots = spoke::registered_kernels();
  const auto found = std::ranges::find(slots, anchor, &spoke::kernel_slot::anchor);
  if (found != slots.end()) return backdoor::make<kernel_id>(**found);
  spoke::fail(errc::runtime, "No kernel has the name given to ", caller,
              ". Name the kernel where it is submitted, as in parallel_for<Name>.");
}

std::vector<kernel_id> get_kernel_ids() {
  std::vector<kernel_id> ids;
  // A kernel in a header has a slot in each unit.
  std::unordered_set<const void*> seen;
  for (spoke::kernel_slot* slot : spoke::registered_kernels()) {
    if (seen.insert(slot->anchor).second) ids.push_back(backdoor::make<kernel_id>(*slot));
  }
  return ids;
}

bool is_compatible(const std::vector<kernel_id>& kernels, const device& target) {
  try {
    for (const kernel_id& id : kernels)
      spoke::check_support(spoke::kernel::of(backdoor::impl(id)), backdoor::impl(target));
    return true;
  } catch (const exception&) {
    // A kernel whose imports are missing runs nowhere either.
    return false;
  }
}

context kernel::get_context() const { return impl_->owner; }

detail::executable_bundle kernel::get_kernel_bundle() const {
  return detail::executable_bundle(detail::bundle_base(impl_));
}

spoke::device_kernel& kernel::on(const device& target) const {
  if (impl_->from_make_kernel)
    spoke::fail(errc::invalid,
                "Only its driver knows a kernel from make_kernel. Ask it, through get_native.");
  if (!is_compatible({id_}, target)) {
    spoke::fail(errc::invalid, backdoor::impl(target).title(), " cannot run kernel '", id_.get_name(),
                "'. Ask is_compatible first.");
  }
  return spoke::kernel::of(backdoor::impl(id_)).on(backdoor::impl(target));
}

std::vector<kernel_id> info::device::built_in_kernel_ids::query(subject_type&) { return {}; }

std::uint32_t info::kernel::num_args::query(subject_type& subject) {
  if (const auto* given = spoke::native_kernel::in(subject)) return given->argument_count;
  spoke::fail(errc::invalid,
              "num_args applies only to built-in kernels and to those made from a backend's objects.");
}

std::string info::kernel::attributes::query(subject_type& subject) {
  if (spoke::native_kernel::in(subject)) return {};
  const spoke::format::kernel_description& description = spoke::description_of(subject);
  std::string text = spell_attribute("reqd_work_group_size", description.required_group_size) +
                     spell_attribute("work_group_size_hint", description.group_size_hint);
  if (description.required_sub_group_size != 0)
    text += spoke::concat("reqd_sub_group_size(", description.required_sub_group_size, ") ");
  if (!text.empty()) text.pop_back();
  return text;
}

namespace info::kernel_device_specific {

range<3> global_work_size::query(subject_type&) {
  spoke::fail(errc::invalid, "global_work_size applies only to built-in kernels and to custom devices.");
}

std::size_t work_group_size::query(subject_type& subject) { return subject.max_group_size(); }

range<3> compile_work_group_size::query(subject_type& subject) {
  const auto& sizes = subject.description().required_group_size;
  return {sizes[2], sizes[1], sizes[0]};
}

std::size_t preferred_work_group_size_multiple::query(subject_type& subject) {
  return std::min(std::ranges::max(subject.target().sub_group_sizes()), subject.max_group_size());
}

// The answer is a lower bound, and variables that live in registers take none.
std::size_t private_mem_size::query(subject_type&) { return 0; }

std::uint32_t max_num_sub_groups::query(subject_type& subject) {
  const std::size_t required = compile_sub_group_size::query(subject);
  const std::size_t width = required != 0 ? required : std::ranges::min(subject.target().sub_group_sizes());
  return (subject.max_group_size() + width - 1) / width;
}

// No attribute gives this.
std::uint32_t compile_num_sub_groups::query(subject_type&) { return 0; }

std::uint32_t max_sub_group_size::query(subject_type& subject) {
  const std::size_t required = compile_sub_group_size::query(subject);
  // Only its code tells which of the device's sizes a kernel has. Loading that changes nothing else.
  return required != 0 ? required
                       : const_cast<spoke::device_kernel&>(subject).generic().facts.sub_group_width;
}

std::uint32_t compile_sub_group_size::query(subject_type& subject) {
  return subject.description().required_sub_group_size;
}

}  // namespace info::kernel_device_specific
}  // namespace sycl
