#pragma once

#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>
#include <sycl/version.hpp>
