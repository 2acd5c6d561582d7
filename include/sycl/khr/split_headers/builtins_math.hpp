#pragma once

#include <sycl/builtins/math.hpp>
#include <sycl/version.hpp>
