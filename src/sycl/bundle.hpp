#pragma once

#include <sycl/kernel_bundle.hpp>

#include "runtime/kernels/constant_values.hpp"
#include "support/counted.hpp"

#include <memory>
#include <tuple>
#include <vector>

namespace spoke {

/// A kernel that the user built with the driver. Its slot has no image, and its `state` points to it.
struct native_kernel {
  kernel_slot slot{nullptr, 0, this, this};
  std::shared_ptr<void> handle;
  std::uint32_t argument_count = 0;

  static const native_kernel* in(const kernel_slot& slot) {
    return slot.image ? nullptr : static_cast<const native_kernel*>(slot.state);
  }
};

/// What the copies of one sycl::kernel_bundle share. Only the constants of an input bundle ever change.
class bundle final : public counted {
public:
  bundle(sycl::context owner, std::vector<sycl::device> devices, std::vector<sycl::kernel_id> kernels,
         constant_values constants);

  const sycl::context owner;
  // Each holds nothing twice.
  const std::vector<sycl::device> devices;
  const std::vector<sycl::kernel_id> kernels;
  constant_values constants;
  /// What make_kernel_bundle was given.
  std::shared_ptr<void> native_program;
  std::shared_ptr<native_kernel> from_make_kernel;

  template <sycl::bundle_state State>
  using image_list = std::vector<sycl::device_image<State>>;
  /// The kernels again, as iterators give them.
  std::tuple<image_list<sycl::bundle_state::input>, image_list<sycl::bundle_state::object>,
             image_list<sycl::bundle_state::executable>>
      images;
};

}  // namespace spoke
