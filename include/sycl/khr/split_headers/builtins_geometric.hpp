#pragma once

#include <sycl/builtins/geometric.hpp>
#include <sycl/version.hpp>
