#pragma once

#include <sycl/group.hpp>
#include <sycl/version.hpp>
