#pragma once

#include <sycl/usm.hpp>
#include <sycl/version.hpp>
