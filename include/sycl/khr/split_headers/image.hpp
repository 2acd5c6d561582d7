#pragma once

#include <sycl/image.hpp>
#include <sycl/version.hpp>
