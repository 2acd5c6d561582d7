#pragma once

#include <sycl/builtins/relational.hpp>
#include <sycl/version.hpp>
