#pragma once

#include <sycl/bit_cast.hpp>
#include <sycl/version.hpp>
