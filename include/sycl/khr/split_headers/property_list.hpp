#pragma once

#include <sycl/property_list.hpp>
#include <sycl/version.hpp>
