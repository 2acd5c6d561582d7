#pragma once

#include <sycl/queue.hpp>
#include <sycl/version.hpp>
