// Turns finished device code into an image.
#pragma once

#include "plugin/device_module.hpp"

#include <string>

namespace spoke::plugin {

/// Gives the kernels their final symbols, works out what each needs, and returns the encoded image.
std::string make_image(const unit_contents& unit, device_module& device);

}  // namespace spoke::plugin
