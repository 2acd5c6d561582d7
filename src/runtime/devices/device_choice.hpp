#pragma once

#include <sycl/info/enums.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spoke {

/// A value of SPOKE_DEVICE: `backend` or `backend:N`.
struct device_choice {
  std::string_view backend;
  std::uint32_t ordinal = 0;
};

/// Checks the form alone, not that there is such a backend.
std::optional<device_choice> parse_device_choice(std::string_view text);

/// A value of ONEAPI_DEVICE_SELECTOR, which says what devices a program sees: terms such as `opencl:cpu,1` or
/// `!*:gpu`, with `;` between them. It calls Spoke's `cpu` backend `cpu` or `native_cpu`.
class device_filter {
public:
  /// Throws errc::invalid for what it cannot read.
  explicit device_filter(std::string_view text);

  bool admits(std::string_view backend, sycl::info::device_type type, std::uint32_t ordinal) const;
  /// Whether it could admit any device of this type, or of any type for `all`.
  bool may_admit(std::string_view backend, sycl::info::device_type type) const;
  /// Whether it admits devices of this backend by the backend's name.
  bool asks_for(std::string_view backend) const;

private:
  struct term {
    bool discards;
    /// `*` for any.
    std::string backend;
    sycl::info::device_type type;
    std::optional<std::uint32_t> ordinal;

    bool covers(std::string_view name) const { return backend == "*" || backend == name; }
  };

  std::vector<term> terms_;
};

}  // namespace spoke
