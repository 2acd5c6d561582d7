// A static object launches one kernel when it is made. When it is destroyed, it makes the file `stall` and
// launches another.
#include "cuda/fake_driver.hpp"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <fstream>

namespace {

class launcher {
public:
  launcher() noexcept {
    queue_.single_task([data = data_] { *data = 1; });
  }
  launcher(const launcher&) = delete;
  launcher& operator=(const launcher&) = delete;
  ~launcher() {
    std::ofstream("stall").close();
    queue_.single_task([data = data_] { *data = 2; });
    sycl::free(data_, queue_);
    std::printf("%d loaded\n", fake_cuda::loaded_modules.load());
  }

private:
  sycl::queue queue_;
  int* data_ = sycl::malloc_device<int>(1, queue_);
};

const launcher only;

}  // namespace

int main() {}
