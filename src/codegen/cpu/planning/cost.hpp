// A rough model of the time that a region takes, good enough to rank ways of running it.
#pragma once

#include "codegen/cpu/lanes/patterns.hpp"

namespace spoke::codegen::cpu {

/// Cycles for each work-item, if they run one at a time. Only the control flow of `patterns` matters.
double scalar_cycles(const pattern_analysis& patterns, processor& cpu);

/// Cycles for each work-item, if they fill vectors with these patterns.
double vector_cycles(const pattern_analysis& patterns, processor& cpu);

}  // namespace spoke::codegen::cpu
