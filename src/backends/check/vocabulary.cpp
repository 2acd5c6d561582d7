#include "backends/check/vocabulary.hpp"

namespace spoke::backend::check {

constexpr const char* inside_work_group = "data race inside a work-group";
constexpr verdict needs_barrier{inside_work_group, "Put a barrier between the two, or make both atomic."};

const vocabulary sycl_words{
    {"data race between commands",
     "Nothing orders the two. Make one depend on the other's event, wait between them, or use an in-order "
     "queue."},
    {"data race between work-items",
     "Make both atomic, use a reduction, or give each work-item its own element."},
    {"data race between work-groups", "No barrier orders work-groups. Make both atomic, or use two kernels."},
    needs_barrier,
    {inside_work_group,
     "Give each work-item its own element, or make it atomic. In a loop, end each round with a barrier."},
    {nullptr, nullptr},
    "It is not reached by the whole work-group. Move it out of the branch, and let no work-item return "
    "before it.",
    "It is not reached by the whole sub-group. Move it out of the branch, and let no work-item return before "
    "it.",
    "A device cannot reach ordinary host memory. Use sycl::malloc_shared, a buffer or a device View."};

constexpr const char* inside_team = "data race inside a team";

const vocabulary kokkos_words{
    {"data race between commands",
     "Nothing orders the two. Fence the first one's execution space, or give both the same instance."},
    {"data race between iterations",
     "Use Kokkos::atomic_add or its kin, a parallel_reduce or a ScatterView, or give each iteration its own "
     "element."},
    {"data race between teams",
     "No barrier orders teams. Use Kokkos::atomic_add or its kin, a parallel_reduce, or two kernels."},
    {inside_team,
     "If they are in different nested ranges, call team_barrier() between those. Inside one range, give each "
     "iteration its own "
     "element, or use atomics."},
    {inside_team,
     "Give each thread its own element, or use atomics or a nested parallel_reduce. What one thread should "
     "do goes in "
     "Kokkos::single(PerTeam(team), ...)."},
    {"data race between lanes",
     "All lanes of a thread run the code outside a ThreadVectorRange: put such a write in "
     "Kokkos::single(PerThread(team), ...). "
     "Inside one, give each iteration its own element, or use a nested parallel_reduce."},
    "Every thread of the team must reach it. Move it out of the branch or the nested range, and let no "
    "thread return before it.",
    "All lanes of the thread, or all threads of the team, must reach it. Move it out of the branch or the "
    "nested range.",
    "A device cannot reach HostSpace or ordinary host memory. Use a View in the default space, from "
    "create_mirror_view_and_copy."};

}  // namespace spoke::backend::check
