#pragma once

#include <sycl/builtins/common.hpp>
#include <sycl/version.hpp>
