// Does what upstream Kokkos does: it loads the tool itself, and raises events around plain SYCL.
#define KOKKOS_MACROS_HPP
#include <sycl/sycl.hpp>

#include <dlfcn.h>

#include <cstdlib>

namespace {

template <typename... Arguments>
void raise(const std::string& event, Arguments... arguments) {
  static const char* const path = std::getenv("KOKKOS_TOOLS_LIBS");
  static void* const tool = path ? dlopen(path, RTLD_NOW) : nullptr;
  if (void* callback = tool ? dlsym(tool, ("kokkosp_" + event).c_str()) : nullptr)
    reinterpret_cast<void (*)(Arguments...)>(callback)(arguments...);
}

}  // namespace

int main(int count, char** /*arguments*/) {
  constexpr std::uint32_t id = 0x07000005;
  std::uint64_t handle = 0;
  sycl::queue queue;
  int* const data = sycl::malloc_device<int>(8, queue);
  raise("allocate_data", spoke::tools::make_space_handle("SYCLDeviceUSM"), std::string("density").c_str(),
        data, std::uint64_t{32});
  raise("begin_parallel_for", std::string("advance").c_str(), id, &handle);
  // With an argument, it runs past the end.
  queue.parallel_for(7 + count, [=](sycl::id<1> i) { data[i] = 1; });
  raise("end_parallel_for", handle);
  raise("begin_fence", std::string("end of step").c_str(), id, &handle);
  queue.wait();
  raise("end_fence", handle);
  int last = 0;
  queue.copy(data + 7, &last, 1).wait();
  const auto widest = std::ranges::max(queue.get_device().get_info<sycl::info::device::sub_group_sizes>());
  auto* const width = sycl::malloc_shared<std::size_t>(1, queue);
  if (count == 1 && !std::getenv("KOKKOS_TOOLS_LIBS")) {
    queue
        .parallel_for(sycl::nd_range<1>(64, 64),
                      [=](sycl::nd_item<1> it) {
                        if (it.get_global_id(0) == 0) *width = it.get_sub_group().get_local_linear_range();
                      })
        .wait();
    std::cout << (*width == widest ? "the widest" : "narrower");
  }
  return last == 1 ? 0 : 1;
}
