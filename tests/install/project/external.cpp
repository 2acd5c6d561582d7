#include <sycl/attributes.hpp>

#include <cmath>

SYCL_EXTERNAL float round_trip(float x) { return std::log(std::exp(x)); }
