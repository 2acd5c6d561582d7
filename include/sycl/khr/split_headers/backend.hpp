#pragma once

#include <sycl/info/enums.hpp>
#include <sycl/version.hpp>
