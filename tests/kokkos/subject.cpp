// usage: kokkos_subject [SCENE] [ARGUMENT]...   A checked Kokkos program, which program_test.cpp runs.
#include <Kokkos_DualView.hpp>
#include <sycl/queue.hpp>

#include <thread>

using namespace Kokkos;

namespace {

/// The task is slow to end, and slow to go from freeing one View to freeing the other.
void leave_views_to_a_host_task() {
  const auto pause = [](void* = nullptr) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  const std::tuple held(View<int>("first"), std::shared_ptr<void>(nullptr, pause), View<int>("second"));
  SYCL().sycl_queue().submit([&](sycl::handler& group) { group.host_task([held, pause] { pause(); }); });
}

}  // namespace

int main(int argc, char** argv) {
  const std::string scene = argc > 1 ? argv[1] : "";
  if (scene == "too-early") const View<int*> early("eager", 1);
  if (scene == "no-threads")
    initialize(InitializationSettings().set_num_threads(0));
  else
    initialize(argc, argv);
  View<int*> survivor;
  {
    const View<int**> grid("grid", 2, 3);
    if (scene == "too-late") survivor = View<int*>("survivor", 1);
    if (scene == "wrong-rank") const View<int***> cube("cube", 2, 3);
    if (scene == "wrong-static-extent") const View<int* [3]> points("points", 2, 4);
    if (scene == "wrong-assignment") const View<int* [4]> four = grid;
    if (scene == "kernel-out-of-bounds") parallel_for(4, KOKKOS_LAMBDA(int i) { grid(1, i) = i; });
    if (scene == "host-out-of-bounds") create_mirror_view(grid)(-1, 0) = 1;
    if (scene == "subview-out-of-bounds") subview(grid, ALL, std::pair(1, 4));
    if (scene == "host-access") grid(0, 0) = 1;
    if (scene == "abort") parallel_for(1, KOKKOS_LAMBDA(int) { Kokkos::abort("no way on"); });
    if (scene == "backwards") RangePolicy<>(5, 2);
    if (scene == "both-modified") {
      DualView<int*> both("both", 1);
      both.modify_host();
      both.modify_device();
    }
  }
  std::cout << "threads " << Threads().concurrency() << ", arguments";
  for (char** argument = argv + 1; *argument != nullptr; ++argument) std::cout << ' ' << *argument;
  push_finalize_hook([] { std::cout << ", first hook\n"; });
  push_finalize_hook([] { std::cout << ", second hook"; });
  if (scene == "host-task") leave_views_to_a_host_task();
  finalize();
}
