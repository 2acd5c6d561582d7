#include "runtime/devices/device.hpp"

#include "runtime/devices/platform.hpp"
#include "support/error.hpp"

namespace spoke {
namespace {

std::uint32_t next_number() {
  static std::atomic<std::uint32_t> count{0};
  const std::uint32_t number = count++;
  if (number >= max_devices) {
    fail(sycl::errc::platform, "Spoke handles at most ", max_devices,
         " devices in a process, and a device counts again in each native context given to make_context. Use "
         "fewer such contexts, or hide devices, for example with CUDA_VISIBLE_DEVICES.");
  }
  return number;
}

}  // namespace

device::device(std::unique_ptr<backend::device> driver, platform& owner, std::uint32_t ordinal,
               device* original)
    : driver_(std::move(driver)),
      owner_(owner),
      original_(original ? *original : *this),
      ordinal_(ordinal),
      number_(next_number()),
      uses_host_memory_(driver_->uses_host_memory()) {
  for (const sycl::aspect aspect : aspects()) aspect_bits_ |= std::uint64_t{1} << static_cast<int>(aspect);
}

std::string device::selector() const { return concat(owner_.backend().name(), ':', ordinal_); }

std::string device::title() const { return concat(selector(), " (", name(), ')'); }

bool device::set_reach(device& peer, bool allowed) {
  if (!driver_->set_reach(peer.driver(), allowed)) return false;
  const std::uint64_t bit = std::uint64_t{1} << peer.number();
  if (allowed) {
    peers_ |= bit;
  } else {
    peers_ &= ~bit;
  }
  return true;
}

const char* name_of(sycl::aspect aspect) {
  switch (aspect) {
#define SPOKE_CASE(name) \
  case sycl::aspect::name: return #name;
    SPOKE_FOR_EACH_ASPECT(SPOKE_CASE)
#undef SPOKE_CASE
  }
  return "unknown";
}

namespace {

constinit std::atomic<bool> hides_wide_sub_groups{false};

template <typename T>
T as_listed(const device& /*subject*/, T value) {
  return value;
}

/// Of the properties, only `sub_group_sizes` has this type.
std::vector<std::size_t> as_listed(const device& subject, std::vector<std::size_t> sizes) {
  const std::size_t usual = subject.driver().usual_sub_group_width();
  if (hides_wide_sub_groups && std::ranges::count(sizes, usual) != 0)
    std::erase_if(sizes, [usual](std::size_t size) { return size > usual; });
  return sizes;
}

}  // namespace

void hide_wide_sub_groups() { hides_wide_sub_groups = true; }

#define SPOKE_DEVICE_PROPERTY(name, type, when) \
  type device_info::name(const device& d) { return as_listed(d, d.name()); }
#include <spoke/device_properties.def>
#undef SPOKE_DEVICE_PROPERTY

bool has_aspect(const device& d, sycl::aspect aspect) noexcept { return d.has(aspect); }

sycl::backend backend_of(const device& d) noexcept { return d.owner().backend().id(); }

void add_derived_aspects(const backend::device& driver, std::vector<sycl::aspect>& aspects) {
  using enum sycl::aspect;
  // Spoke's own compiler and graphs serve every device.
  aspects.insert(aspects.end(), {online_compiler, online_linker, ext_oneapi_graph, ext_oneapi_limited_graph});
  const backend::hardware_facts facts = driver.facts_of_hardware();
#define SPOKE_ADD(name, aspect) \
  if (facts.name) aspects.push_back(aspect);
  SPOKE_FOR_EACH_HARDWARE_FACT(SPOKE_ADD)
#undef SPOKE_ADD
}

}  // namespace spoke
