#pragma once

#include <sycl/kernel_bundle.hpp>
#include <sycl/version.hpp>
