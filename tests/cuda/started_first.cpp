// Starts the driver before Spoke does, as MPI may, and launches a kernel while static objects are destroyed.
#include <sycl/sycl.hpp>

#include <dlfcn.h>

#include <optional>

namespace {

struct late_user {
  std::optional<sycl::queue> queue;
  ~late_user() {
    if (queue) queue->single_task([] {}).wait();
  }
} user;

}  // namespace

int main() {
  reinterpret_cast<int (*)(unsigned)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"))(0);
  user.queue.emplace();
}
