#pragma once

#include <sycl/platform.hpp>
#include <sycl/version.hpp>
