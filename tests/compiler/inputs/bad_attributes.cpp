#include "launch.hpp"

void kernels() {
  launch([]() [[sycl::reqd_work_group_size(8, 0)]] {});
  launch([]() [[sycl::device_has(3)]] {});
  launch([]() [[sycl::reqd_group_size(8)]] {});
}
