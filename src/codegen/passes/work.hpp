#pragma once

#include "codegen/core/kernel_module.hpp"
#include "format/work_model.hpp"

namespace spoke::codegen {

/// Assumes optimised scalar code, whose floating point has not been settled.
format::work_model model_work(kernel_module&);

}  // namespace spoke::codegen
