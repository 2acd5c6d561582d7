#pragma once

#include <kokkos/detail/graph_runtime.hpp>
#include <spoke/command.hpp>
#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/queue.hpp>

#include "support/counted.hpp"

#include <mutex>
#include <optional>
#include <vector>

namespace Kokkos::Impl {

/// An instance of the SYCL execution space: an in-order queue, and the buffers that its patterns need.
class Instance final : public spoke::counted {
public:
  /// `is_own` unless the program made the queue.
  Instance(sycl::queue queue, bool is_own);
  ~Instance();

  sycl::queue handle;
  spoke::queue& queue;
  spoke::device& device;
  const bool is_gpu;
  /// How many lanes the device's sub-groups have.
  const int sub_group_width;

  void launch(spoke::kernel_slot& kernel, const void* closure, std::size_t closure_bytes,
              const spoke::launch_shape& shape, std::size_t scratch_bytes);
  void run(const spoke::copy_command& copy);
  void run(const spoke::fill_command& fill);
  void run(std::function<void()> host_task);

  /// Makes a graph of what `submit` gives this instance, which then serves only to hold that.
  void record(const std::function<void()>& submit);
  void run(const Instance& recorded);

private:
  friend class Lease;

  struct Buffer {
    std::byte* start = nullptr;
    std::size_t bytes = 0;
  };
  struct StagedResult {
    void* destination;
    Buffer staged;
  };

  void submit(spoke::command_group& group);

  /// On the CPU the launching thread has nothing better to do than to take part. Finishing before a launch
  /// returns also lets programs run that were only ever tried with a host backend, and so lack fences.
  const bool is_synchronous_;

  using Graph = sycl::ext::oneapi::experimental::command_graph<
      sycl::ext::oneapi::experimental::graph_state::executable>;
  std::optional<Graph> graph_;
  /// Device memory that has been outgrown, but that recorded commands use.
  std::vector<Buffer> outgrown_;

  /// Guards the rest.
  std::mutex lease_;
  Buffer device_memory_;
  /// Pinned. Results go in the last, which is the largest.
  std::vector<Buffer> result_memory_;
  std::size_t result_bytes_used_ = 0;
  std::vector<StagedResult> results_;
};

/// The default instance for null.
Instance& resolve(Instance* instance);

void open_default_instance(spoke::device& device);
void close_default_instance();

/// Whether global fences should also report the OpenMP space.
void set_openmp_enabled(bool enabled);

}  // namespace Kokkos::Impl
