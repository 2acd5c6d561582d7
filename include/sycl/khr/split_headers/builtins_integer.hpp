#pragma once

#include <sycl/builtins/common.hpp>
#include <sycl/builtins/integer.hpp>
#include <sycl/version.hpp>
