#pragma once
#include <oneapi/mkl/names.hpp>

// The next header needs it, and does not include it.
#include <oneapi/math/exceptions.hpp>

#include <oneapi/math/lapack.hpp>
