#pragma once

#include <sycl/reduction.hpp>
#include <sycl/version.hpp>
