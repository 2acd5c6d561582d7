#pragma once
#include <oneapi/mkl/names.hpp>

#include <oneapi/math/rng.hpp>
