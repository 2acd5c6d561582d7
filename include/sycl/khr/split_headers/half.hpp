#pragma once

#include <sycl/half.hpp>
#include <sycl/version.hpp>
