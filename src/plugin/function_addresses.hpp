// Rewrites function pointers and virtual calls as format/indirect_calls.hpp describes.
#pragma once

#include "plugin/device_module.hpp"

namespace spoke::plugin {

/// Leaves no function's address and no call through a pointer, and adds the callees to the exports. Assumes
/// that the entries and exports have no faults.
void number_functions(device_module& device);

}  // namespace spoke::plugin
