#pragma once

#include <sycl/device_copyable.hpp>
#include <sycl/functional.hpp>
#include <sycl/group_functions.hpp>
#include <sycl/property_list.hpp>
#include <sycl/version.hpp>
