#pragma once
#include <oneapi/mkl/names.hpp>

#include <oneapi/math/sparse_blas.hpp>
