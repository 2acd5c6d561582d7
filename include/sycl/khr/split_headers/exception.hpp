#pragma once

#include <sycl/exception.hpp>
#include <sycl/version.hpp>
