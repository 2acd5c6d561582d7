// SYCL 2020. Each header holds what the specification's section of that name describes.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/aliases.hpp>
#include <sycl/atomic.hpp>
#include <sycl/atomic_ref.hpp>
#include <sycl/attributes.hpp>
#include <sycl/backend.hpp>
#include <sycl/bit_cast.hpp>
#include <sycl/buffer.hpp>
#include <sycl/builtins.hpp>
#include <sycl/context.hpp>
#include <sycl/device.hpp>
#include <sycl/device_copyable.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/event.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/ext/oneapi/bfloat16_math.hpp>
#include <sycl/ext/oneapi/enqueue_functions.hpp>
#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/ext/oneapi/experimental/group_load_store.hpp>
#include <sycl/ext/oneapi/group_local_memory.hpp>
#include <sycl/ext/oneapi/matrix/matrix.hpp>
#include <sycl/ext/oneapi/non_uniform_groups.hpp>
#include <sycl/ext/oneapi/spellings.hpp>
#include <sycl/ext/oneapi/sub_group_mask.hpp>
#include <sycl/ext/oneapi/this_work_item.hpp>
#include <sycl/ext/oneapi/work_group_scratch_memory.hpp>
#include <sycl/ext/oneapi/work_group_static.hpp>
#include <sycl/functional.hpp>
#include <sycl/group_algorithms.hpp>
#include <sycl/handler.hpp>
#include <sycl/host_accessor.hpp>
#include <sycl/image.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/khr/addrspace_cast.hpp>
#include <sycl/khr/group_interface.hpp>
#include <sycl/khr/work_item_queries.hpp>
#include <sycl/local_accessor.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/platform.hpp>
#include <sycl/queue.hpp>
#include <sycl/reduction.hpp>
#include <sycl/span.hpp>
#include <sycl/stream.hpp>
#include <sycl/usm.hpp>
#include <sycl/version.hpp>

// DPC++ needs no header for these.
#ifdef __SYCL_COMPILER_VERSION
#include <sycl/detail/spirv_shuffles.hpp>
#include <sycl/ext/oneapi/backend/level_zero.hpp>
#endif

#ifdef SPOKE_NARROW_SUB_GROUPS
namespace sycl::detail {
inline const bool has_narrow_sub_groups = (spoke::allow_narrow_sub_groups(), true);
}
#endif

// The guard of upstream Kokkos's first header.
#ifdef KOKKOS_MACROS_HPP
#include <spoke/tools.hpp>
namespace sycl::detail {
inline const bool has_upstream_kokkos = (spoke::tools::leave_to_upstream_kokkos(), true);
}
#endif

// Programs written against other implementations use these without including them.
#include <algorithm>
#include <atomic>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <sstream>
