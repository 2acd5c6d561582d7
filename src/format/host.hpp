// The processors that Spoke itself runs on. The runtime and codegen are always built for the same one.
#pragma once

namespace spoke::format {

#ifdef __aarch64__
inline constexpr bool host_is_arm = true;
#else
inline constexpr bool host_is_arm = false;
#endif

/// What --spoke-targets calls every Arm processor.
inline constexpr const char* arm_baseline = "armv8-a";

}  // namespace spoke::format
