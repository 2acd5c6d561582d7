// A rough model of the time that a region takes, good enough to rank ways of running it.
#pragma once

#include "codegen/cpu/shapes.hpp"

namespace spoke::codegen::cpu {

/// Cycles for each work-item, if they run one at a time. Only the control flow of `shapes` matters.
double scalar_cycles(const shape_analysis& shapes, processor& cpu);

/// Cycles for each work-item, if they fill vectors with these shapes.
double vector_cycles(const shape_analysis& shapes, processor& cpu);

}  // namespace spoke::codegen::cpu
