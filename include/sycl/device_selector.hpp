#pragma once

#include <sycl/device.hpp>

#include <functional>
#include <vector>

namespace sycl {

// Each prefers the default device among those that it accepts. They are functions, so that a program can pick
// one with `?:`.
SPOKE_API int default_selector_v(const device& candidate);
SPOKE_API int cpu_selector_v(const device& candidate);
SPOKE_API int gpu_selector_v(const device& candidate);
SPOKE_API int accelerator_selector_v(const device& candidate);

SPOKE_API std::function<int(const device&)> aspect_selector(const std::vector<aspect>& wanted,
                                                            const std::vector<aspect>& denied = {});

template <aspect... Listed, typename... Aspects, detail::when<(std::is_same_v<Aspects, aspect> && ...)> = 0>
std::function<int(const device&)> aspect_selector(Aspects... wanted) {
  return aspect_selector(std::vector<aspect>{Listed..., wanted...}, {});
}

/// The base of SYCL 1.2.1's selectors.
class device_selector {
public:
  virtual ~device_selector() = default;
  virtual int operator()(const device& candidate) const = 0;
  device select_device() const { return device(*this); }
};

namespace detail {

template <int (*Score)(const device&)>
class selector_class : public device_selector {
public:
  int operator()(const device& candidate) const override { return Score(candidate); }
};

}  // namespace detail

class default_selector : public detail::selector_class<default_selector_v> {};
class cpu_selector : public detail::selector_class<cpu_selector_v> {};
class gpu_selector : public detail::selector_class<gpu_selector_v> {};
class accelerator_selector : public detail::selector_class<accelerator_selector_v> {};

template <>
inline constexpr auto detail::standard_score<default_selector> = default_selector_v;
template <>
inline constexpr auto detail::standard_score<cpu_selector> = cpu_selector_v;
template <>
inline constexpr auto detail::standard_score<gpu_selector> = gpu_selector_v;

}  // namespace sycl
