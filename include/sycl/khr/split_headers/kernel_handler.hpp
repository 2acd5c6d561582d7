#pragma once

#include <sycl/specialization_id.hpp>
#include <sycl/version.hpp>
