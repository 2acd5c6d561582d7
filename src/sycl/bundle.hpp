#pragma once

#include <sycl/kernel_bundle.hpp>

#include "runtime/constant_values.hpp"
#include "runtime/counted.hpp"

#include <tuple>
#include <vector>

namespace spoke {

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

  template <sycl::bundle_state State>
  using image_list = std::vector<sycl::device_image<State>>;
  /// The kernels again, as iterators give them.
  std::tuple<image_list<sycl::bundle_state::input>, image_list<sycl::bundle_state::object>,
             image_list<sycl::bundle_state::executable>>
      images;
};

}  // namespace spoke
