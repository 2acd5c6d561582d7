// What the plugin's front end leaves in the IR for its pass. Nothing else passes between them, because with
// -save-temps they run in different processes.
#pragma once

#include <string_view>

namespace spoke::plugin {

/// Starts the annotation of a kernel's entry function. An encoded format::kernel_description follows.
inline constexpr std::string_view kernel_annotation = "spoke.kernel:";

/// The flags of a compile unit whose source locations exist only for the plugin's own messages.
inline constexpr std::string_view borrowed_locations = "spoke.locations";

}  // namespace spoke::plugin
