#pragma once
#include <oneapi/mkl/names.hpp>

#include <oneapi/math/blas.hpp>
