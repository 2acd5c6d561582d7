#pragma once

#include "backends/opencl/driver.hpp"
#include "backends/spirv/device.hpp"

namespace spoke::backend::opencl {

/// Asks the driver about a device of any OpenCL version, whether or not Spoke can use it.
spirv::description describe(cl_device_id handle);

memory_model memory_model_of(cl_device_id handle);

}  // namespace spoke::backend::opencl
