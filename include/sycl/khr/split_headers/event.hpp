#pragma once

#include <sycl/event.hpp>
#include <sycl/version.hpp>
