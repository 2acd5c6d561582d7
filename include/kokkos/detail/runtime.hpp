// What the templates ask of the compiled library. Any thread may call.
#pragma once

#include <spoke/api.hpp>
#include <spoke/kernel.hpp>
#include <spoke/reduce.hpp>
#include <spoke/ref.hpp>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>

namespace sycl {
class queue;  // To use one, include <sycl/sycl.hpp>, or compile with -include sycl/sycl.hpp.
}

namespace Kokkos::Impl {

// Instances of the SYCL execution space. Wherever a function takes one, null stands for the default.

SPOKE_DECLARE_COUNTED(Instance);

SPOKE_API Instance* make_instance(const sycl::queue& queue);
/// With a new queue on the same device.
SPOKE_API Instance* make_sibling(Instance*);
SPOKE_API sycl::queue& queue_of(Instance*);
SPOKE_API std::uint32_t tool_id_of(Instance*);
SPOKE_API int concurrency_of(Instance*);
SPOKE_API int sub_group_width(Instance*);
/// Whether the instance's device is the host's own processor, so that host code can use its memory.
SPOKE_API bool runs_on_host(Instance*);
SPOKE_API void print_configuration(Instance*, std::ostream&);
SPOKE_API void fence(Instance*, const char* label);
SPOKE_API void fence_all(const char* label);

SPOKE_API void launch(Instance*, spoke::kernel_slot& kernel, const void* closure, std::size_t closure_bytes,
                      const spoke::launch_shape& shape, std::size_t scratch_bytes);

/// The use of an instance's own buffers by one operation, which keeps other threads out of them meanwhile.
class SPOKE_API Lease {
public:
  explicit Lease(Instance* instance) noexcept : instance_(instance) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    if (held_) end();
  }

  /// Device memory that lasts for the commands submitted during the lease. Call it at most once.
  void* device_memory(std::size_t bytes);
  /// Where a kernel should write a result that is meant for host memory.
  void* stage(void* result, std::size_t bytes);
  /// If any result was staged, fences and puts each in its place.
  void deliver(const char* fence_label);

private:
  Instance& hold();
  void end() noexcept;

  Instance* const instance_;
  bool held_ = false;
};

// Launch shapes that suit the device.

SPOKE_API spoke::reduction_plan plan_reduction(Instance*, const spoke::launch_shape& space,
                                               std::size_t accumulator_bytes);

struct RunsPlan {
  spoke::launch_shape shape;
  /// How many neighbouring indices a work-item takes at a time.
  std::size_t run;
};
SPOKE_API RunsPlan plan_reduction_in_memory(Instance*, std::size_t indices, std::size_t accumulator_bytes);

struct ScanPlan {
  spoke::launch_shape shape;
  /// At most this many sub-groups take part.
  std::size_t walkers;
};
SPOKE_API ScanPlan plan_scan(Instance*, std::size_t indices);

struct TeamRequest {
  std::int64_t league_size = 0;
  /// Either is 0 for AUTO.
  int team_size = 0;
  int vector_length = 1;
  // By level.
  std::size_t team_scratch[2] = {};
  std::size_t thread_scratch[2] = {};

  /// Rounded up, so that each team's share is aligned.
  std::size_t scratch_bytes(int level, std::size_t threads) const {
    return (team_scratch[level] + threads * thread_scratch[level] + 15) / 16 * 16;
  }
};

struct TeamPlan {
  /// A work-group is {vector lanes, threads}.
  spoke::launch_shape shape;
  std::size_t scratch_bytes[2];
  /// Group `g` runs the teams from `g * start_step`, in steps of `step`, for a span of `span` ranks.
  int start_step;
  int step;
  int span;
};

/// Throws std::runtime_error, naming `label`, if the device cannot run such teams. `accumulator_bytes` is 0
/// unless they reduce.
SPOKE_API TeamPlan plan_teams(Instance*, const TeamRequest&, std::size_t accumulator_bytes,
                              const char* label);
SPOKE_API int largest_team(Instance*, const TeamRequest&);
SPOKE_API int recommended_team(Instance*, const TeamRequest&);
SPOKE_API int scratch_capacity(Instance*, int level);

// Host threads.

SPOKE_API int host_concurrency();
/// The caller's rank among the threads of `run_on_threads`, and 0 outside it.
SPOKE_API int host_rank();
SPOKE_API bool in_host_region();
/// Runs `body(argument, rank, count)` on `threads` threads at once, or on the caller alone if it is one of
/// them already.
SPOKE_API void run_on_threads(int threads, void (*body)(const void*, int, int), const void* argument);
/// One turn of a wait for another thread. `turns` starts at 0.
SPOKE_API void pause_for_others(unsigned& turns);
/// Throws std::runtime_error, naming `label`, if the request does not fit `threads` threads.
SPOKE_API void check_host_teams(const TeamRequest&, int threads, const char* space, const char* label);

// Memory.

enum class MemoryKind { host, device, shared, pinned };

/// The name under which tools know a kind of memory.
constexpr const char* name_of(MemoryKind kind) {
  constexpr const char* names[] = {"Host", "SYCLDeviceUSM", "SYCLSharedUSM", "SYCLHostUSM"};
  return names[static_cast<int>(kind)];
}

/// Null for 0 bytes. Throws std::runtime_error, naming the label, when memory runs out.
SPOKE_API void* allocate(MemoryKind, Instance*, const char* label, std::size_t bytes);
/// Waits for whatever may still use the memory.
SPOKE_API void deallocate(void* address);
SPOKE_API void* reallocate(MemoryKind, void* address, std::size_t bytes);
/// Host and device memory in any combination. It is complete when it returns.
SPOKE_API void copy_bytes(void* to, const void* from, std::size_t bytes);

SPOKE_API void warn(const std::string& message);
/// Ends the program, naming what was attempted, unless Kokkos is initialised and not yet finalised.
SPOKE_API void require_initialized(const char* activity, const char* label);

}  // namespace Kokkos::Impl
