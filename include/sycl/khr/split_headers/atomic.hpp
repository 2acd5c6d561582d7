#pragma once

#include <sycl/atomic.hpp>
#include <sycl/version.hpp>
