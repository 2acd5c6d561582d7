// How code for the `check` target says that its work-groups must be checked one after another.
#pragma once

namespace spoke::format {

/// The shared object exports this if one work-item may release, and another acquire, through an atomic
/// variable that is not in the launch's workspace.
inline constexpr const char* releases_symbol = "spoke_check_releases";

}  // namespace spoke::format
