// What the oneAPI extensions ask of a device.
#include "runtime/devices/device.hpp"
#include "support/error.hpp"

#include <sycl/device.hpp>
#include <sycl/ext/oneapi/matrix/query.hpp>

namespace sycl {

namespace {

/// Throws unless the backend knows it.
template <typename Fact>
const Fact& known(const spoke::device& subject, const char* aspect_name, const std::optional<Fact>& fact) {
  if (!fact) {
    spoke::fail(errc::feature_not_supported, subject.title(),
                " cannot answer this query. Ask only if it has aspect::", aspect_name, '.');
  }
  return *fact;
}

}  // namespace

namespace ext::intel::info::device {

#define SPOKE_FACT(name, aspect_name)                                               \
  name::return_type name::query(subject_type& subject) {                            \
    return known(subject, #aspect_name, subject.driver().facts_of_hardware().name); \
  }
SPOKE_FOR_EACH_HARDWARE_FACT(SPOKE_FACT)
#undef SPOKE_FACT

}  // namespace ext::intel::info::device

std::size_t ext::oneapi::info::device::num_compute_units::query(subject_type& subject) {
  return subject.max_compute_units();
}

ext::oneapi::experimental::architecture ext::oneapi::experimental::info::device::architecture::query(
    const spoke::device& subject) {
  return static_cast<return_type>(spoke::format::architecture_number(subject.driver().target()));
}

std::vector<detail::matrices::combination>
ext::oneapi::experimental::info::device::matrix_combinations::query(const spoke::device& subject) {
  using enum matrix::matrix_type;
  return_type all = {{0, 0, 0, 16, 16, 8, tf32, tf32, fp32, fp32}};
  const auto add = [&](matrix::matrix_type a, matrix::matrix_type b, matrix::matrix_type c,
                       matrix::matrix_type d) {
    for (const std::size_t rows : {16, 8, 32}) all.push_back({0, 0, 0, rows, 256 / rows, 16, a, b, c, d});
  };
  add(bf16, bf16, fp32, fp32);
  for (const bool first : {true, false}) {
    for (const bool second : {true, false}) {
      add(first ? sint8 : uint8, second ? sint8 : uint8, sint32, sint32);
      if (subject.has(aspect::fp16)) add(fp16, fp16, first ? fp32 : fp16, second ? fp32 : fp16);
    }
  }
  if (subject.has(aspect::fp64)) all.push_back({0, 0, 0, 8, 8, 4, fp64, fp64, fp64, fp64});
  return all;
}

bool device::ext_oneapi_can_access_peer(const device& peer, ext::oneapi::peer_access kind) const {
  return peer.impl_ != impl_ && &peer.impl_->owner() == &impl_->owner() &&
         impl_->driver().can_reach(peer.impl_->driver(), kind == ext::oneapi::peer_access::atomics_supported);
}

void device::ext_oneapi_enable_peer_access(const device& peer) const {
  if (!ext_oneapi_can_access_peer(peer)) {
    spoke::fail(errc::feature_not_supported, impl_->title(), " cannot reach the memory of ",
                peer.impl_->title(),
                ". Ask ext_oneapi_can_access_peer first, and copy the data if it says no.");
  }
  if (!impl_->set_reach(*peer.impl_, true))
    spoke::fail(errc::invalid, impl_->title(), " already has access to ", peer.impl_->title(), '.');
}

void device::ext_oneapi_disable_peer_access(const device& peer) const {
  if (!ext_oneapi_can_access_peer(peer) || !impl_->set_reach(*peer.impl_, false))
    spoke::fail(errc::invalid, impl_->title(), " has not been given access to ", peer.impl_->title(), '.');
}

}  // namespace sycl
