#pragma once
#include <oneapi/mkl/spblas.hpp>
