// One of oneMKL's names that oneMath lacks.
#pragma once

#include <oneapi/mkl/dft.hpp>
