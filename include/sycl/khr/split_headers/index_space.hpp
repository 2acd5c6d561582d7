#pragma once

#include <sycl/nd_item.hpp>
#include <sycl/version.hpp>
