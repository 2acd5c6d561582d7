#pragma once

#include <sycl/builtins.hpp>
#include <sycl/version.hpp>
