#include "cli/devices.hpp"

#include "cli/text.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"

#include <functional>

namespace spoke::cli {
namespace {

const char* name_of_order(sycl::memory_order order) {
  return std::array{"relaxed", "acquire", "release", "acq_rel", "seq_cst"}.at(static_cast<int>(order));
}

const char* name_of_scope(sycl::memory_scope scope) {
  return std::array{"work_item", "sub_group", "work_group", "device", "system"}.at(static_cast<int>(scope));
}

}  // namespace

void describe_device(const device& d) {
  const backend_entry& backend = d.owner().backend();
  const std::string obstacle = d.driver().obstacle();
  std::cout << (obstacle.empty() ? d.selector() : backend.name()) << "  " << d.name() << '\n';
  if (!obstacle.empty()) print_field("unusable", obstacle);
  if (!backend.caveat().empty()) print_field("note", backend.caveat());
  print_field("platform", d.owner().name);
  print_field("vendor", d.vendor());
  print_field("version", d.version(), ", driver ", d.driver_version());
  print_field("compute units", d.max_compute_units(), " at ", d.max_clock_frequency(), " MHz");
  print_field("global memory", spell_bytes(d.global_mem_size()));
  print_field("local memory", spell_bytes(d.local_mem_size()));
  print_field("work-group size", "up to ", d.max_work_group_size());
  print_field("sub-group sizes", spell_each(d.sub_group_sizes(), std::identity{}));
  print_field("aspects", spell_each(d.aspects(), name_of));
  print_field("atomic orders", spell_each(d.atomic_memory_order_capabilities(), name_of_order));
  print_field("atomic scopes", spell_each(d.atomic_memory_scope_capabilities(), name_of_scope));
  print_field("fence orders", spell_each(d.atomic_fence_order_capabilities(), name_of_order));
  print_field("fence scopes", spell_each(d.atomic_fence_scope_capabilities(), name_of_scope));
  std::cout << '\n';
}

void list_devices() {
  for (backend_entry& backend : all_backends()) {
    const backend_entry::findings& found = backend.open();
    for (const device* usable : found.visible) describe_device(*usable);
    for (const device* unusable : found.unusable) describe_device(*unusable);
    if (!found.visible.empty() || (found.usable.empty() && !found.unusable.empty())) continue;
    std::cout << backend.name() << "  no device: " << found.reason << '\n';
    if (!backend.caveat().empty()) print_field("note", backend.caveat());
    std::cout << '\n';
  }
  const std::string chosen = default_device().title();
  std::cout << "Programs run on " << chosen << ". Set SPOKE_DEVICE to choose another.\n";
}

}  // namespace spoke::cli
