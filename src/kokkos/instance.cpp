#include "kokkos/instance.hpp"

#include <kokkos/detail/initialize.hpp>
#include <kokkos/impl/Kokkos_Profiling.hpp>
#include <spoke/command_group.hpp>

#include "kokkos/errors.hpp"
#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/memory/allocations.hpp"
#include "support/arithmetic.hpp"
#include "support/immortal.hpp"

#include <algorithm>
#include <cstring>
#include <shared_mutex>

namespace Kokkos::Impl {

SPOKE_DEFINE_COUNTED(Instance)

namespace {

using sycl::detail::backdoor;
using Tools::Experimental::DeviceType;

struct Instances {
  std::mutex mutex;
  std::vector<Instance*> live;
  spoke::ref<Instance> default_one;
  bool has_openmp = false;
  /// Shared by the global fences that are under way.
  std::shared_mutex fencing;
  /// Of those that exist, even if they are recording.
  std::atomic<std::size_t> count = 0;

  /// It holds no lock alone while it waits, since a host task that frees a View fences too.
  void fence(const char* label) {
    if (default_one && count == 1) return default_one->queue.wait({label});
    const std::shared_lock under_way(fencing);
    std::vector<spoke::ref<spoke::queue>> queues;
    std::unique_lock lock(mutex);
    queues.reserve(live.size());
    for (Instance* instance : live) queues.emplace_back(&instance->queue);
    lock.unlock();
    for (const spoke::ref<spoke::queue>& queue : queues) queue->wait({label});
  }
};

Instances& instances() { return spoke::immortal<Instances>(); }

sycl::queue new_queue(const sycl::context& context, const sycl::device& device) {
  return sycl::queue(context, device, sycl::property::queue::in_order());
}

std::uint32_t whole_space(DeviceType type) {
  return spoke::tools::identifier{static_cast<std::uint32_t>(type)}.pack();
}

}  // namespace

Instance::Instance(sycl::queue given, bool is_own)
    : handle(std::move(given)),
      queue(backdoor::impl(handle)),
      device(queue.line().target),
      is_gpu(device.has(sycl::aspect::gpu)),
      sub_group_width(device.driver().usual_sub_group_width()),
      is_synchronous_(is_own && device.uses_host_memory()) {
  const std::lock_guard lock(instances().mutex);
  instances().live.push_back(this);
  ++instances().count;
}

Instance::~Instance() {
  spoke::report_failure_of("ending a Kokkos::SYCL instance",
                           [this] { queue.wait({"Kokkos::SYCL: fence before ending an instance"}); });
  if (graph_)
    spoke::report_failure_of("ending a Kokkos graph",
                             [] { fence_all("Kokkos::Graph: fence before ending a graph"); });
  spoke::deallocate(device_memory_.start);
  for (const Buffer& buffer : outgrown_) spoke::deallocate(buffer.start);
  for (const Buffer& buffer : result_memory_) spoke::deallocate(buffer.start);
  const std::lock_guard lock(instances().mutex);
  std::erase(instances().live, this);
  --instances().count;
}

void Instance::submit(spoke::command_group& group) {
  group.submit();
  if (is_synchronous_ && !queue.is_recording()) queue.wait(spoke::end_of_reported_work);
}

void Instance::launch(spoke::kernel_slot& kernel, const void* closure, std::size_t closure_bytes,
                      const spoke::launch_shape& shape, std::size_t scratch_bytes) {
  spoke::command_group group(queue);
  group.set_scratch_bytes(scratch_bytes);
  group.set_kernel(kernel, closure, closure_bytes, shape);
  submit(group);
}

void Instance::run(const spoke::copy_command& copy) {
  spoke::command_group group(queue);
  group.set_copy(copy);
  submit(group);
}

void Instance::run(const spoke::fill_command& fill) {
  spoke::command_group group(queue);
  group.set_fill(fill);
  submit(group);
}

void Instance::run(std::function<void()> host_task) {
  spoke::command_group group(queue);
  group.set_host_task(std::move(host_task));
  submit(group);
}

void Instance::record(const std::function<void()>& submit) {
  {
    // A global fence must not wait for a queue that is recording.
    const std::scoped_lock lock(instances().fencing, instances().mutex);
    std::erase(instances().live, this);
  }
  sycl::ext::oneapi::experimental::command_graph recording(handle);
  recording.begin_recording(handle);
  submit();
  recording.end_recording();
  graph_ = recording.finalize();
}

void Instance::run(const Instance& recorded) {
  handle.ext_oneapi_graph(*recorded.graph_);
  if (is_synchronous_) queue.wait(spoke::end_of_reported_work);
}

void record_graph(Instance* recorder, const std::function<void()>& submit) { recorder->record(submit); }

void run_graph(Instance* instance, Instance* recorded) { resolve(instance).run(*recorded); }

void run_host_task(Instance* instance, std::function<void()> task) { resolve(instance).run(std::move(task)); }

Instance& resolve(Instance* instance) {
  if (instance) return *instance;
  if (!instances().default_one) [[unlikely]]
    require_initialized("use", "Kokkos::SYCL");
  return *instances().default_one;
}

void open_default_instance(spoke::device& device) {
  const auto handle = backdoor::make<sycl::device>(device);
  instances().default_one =
      spoke::make_ref<Instance>(new_queue(handle.get_platform().khr_get_default_context(), handle), true);
}

void close_default_instance() { instances().default_one = {}; }

void set_openmp_enabled(bool enabled) { instances().has_openmp = enabled; }

Instance* make_instance(const sycl::queue& queue) {
  if (!queue.is_in_order())
    refuse("Kokkos::SYCL needs an in-order queue. Construct it with sycl::property::queue::in_order.");
  return new Instance(queue, false);
}

Instance* make_sibling(Instance* instance) {
  const sycl::queue& queue = resolve(instance).handle;
  return new Instance(new_queue(queue.get_context(), queue.get_device()), true);
}

sycl::queue& queue_of(Instance* instance) { return resolve(instance).handle; }

std::uint32_t tool_id_of(Instance* instance) { return resolve(instance).queue.line().id; }

int sub_group_width(Instance* instance) { return resolve(instance).sub_group_width; }

bool runs_on_host(Instance* instance) { return resolve(instance).device.uses_host_memory(); }

void print_configuration(Instance* instance, std::ostream& stream) {
  const spoke::device& device = resolve(instance).device;
  stream << "Kokkos::SYCL: " << device.title() << ", " << device.max_compute_units() << " compute units\n";
}

void fence(Instance* instance, const char* label) { resolve(instance).queue.wait({label}); }

void fence_all(const char* label) {
  Instances& all = instances();
  {
    const spoke::tools::fence_scope reported(label, whole_space(DeviceType::SYCL));
    all.fence(label);
  }
  if (!spoke::tools::active()) return;
  // Host spaces have always finished, but tools expect to hear of each.
  for (const DeviceType type : {DeviceType::OpenMP, DeviceType::Threads, DeviceType::Serial}) {
    if (type == DeviceType::OpenMP && !all.has_openmp) continue;
    const spoke::tools::fence_scope reported(label, whole_space(type));
  }
}

void launch(Instance* instance, spoke::kernel_slot& kernel, const void* closure, std::size_t closure_bytes,
            const spoke::launch_shape& shape, std::size_t scratch_bytes) {
  resolve(instance).launch(kernel, closure, closure_bytes, shape, scratch_bytes);
}

Instance& Lease::hold() {
  Instance& instance = resolve(instance_);
  if (!std::exchange(held_, true)) instance.lease_.lock();
  return instance;
}

void Lease::end() noexcept {
  Instance& instance = resolve(instance_);
  instance.results_.clear();
  instance.result_bytes_used_ = 0;
  instance.lease_.unlock();
}

void* Lease::device_memory(std::size_t bytes) {
  Instance& instance = hold();
  Instance::Buffer& memory = instance.device_memory_;
  if (bytes > memory.bytes) {
    if (instance.queue.is_recording()) instance.outgrown_.push_back(std::exchange(memory, {}));
    if (memory.start) instance.queue.wait({"Kokkos::SYCL: fence before enlarging scratch memory"});
    spoke::deallocate(std::exchange(memory, {}).start);
    memory = {spoke::allocate(instance.device, bytes, "Kokkos::SYCL scratch memory"), bytes};
  }
  return memory.start;
}

void* Lease::stage(void* result, std::size_t bytes) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t smallest_buffer = 4096;
  Instance& instance = hold();
  if (instance.queue.is_recording())
    refuse("In a Kokkos graph, a reduction's result must be in memory that the device can access.");
  std::size_t& used = instance.result_bytes_used_;
  if (instance.result_memory_.empty() || used + bytes > instance.result_memory_.back().bytes) {
    const std::size_t size = std::max(2 * (used + bytes), smallest_buffer);
    const spoke::tools::allocation_label label("Kokkos::SYCL results");
    void* const start =
        spoke::try_allocate(instance.device, sycl::usm::alloc::host, size, alignment, nullptr);
    if (!start) refuse("Kokkos cannot allocate ", size, " bytes of pinned memory for a reduction's result.");
    instance.result_memory_.push_back({static_cast<std::byte*>(start), size});
    used = 0;
  }
  std::byte* const place = instance.result_memory_.back().start + used;
  used += spoke::round_up(bytes, alignment);
  instance.results_.push_back({result, {place, bytes}});
  return place;
}

void Lease::deliver(const char* fence_label) {
  if (!held_ || hold().results_.empty()) return;
  hold().queue.wait({fence_label});
  for (const auto& [destination, staged] : hold().results_)
    std::memcpy(destination, staged.start, staged.bytes);
}

}  // namespace Kokkos::Impl
