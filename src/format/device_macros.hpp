#pragma once

#include <string_view>

namespace spoke::format {

/// What the device pass defines. One image serves every device, so it claims the generic target.
inline constexpr std::string_view device_macros[] = {"__SYCL_DEVICE_ONLY__", "__SPIR__", "__SPIRV__"};

}  // namespace spoke::format
