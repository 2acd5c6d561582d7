#include "backends/level_zero/stream.hpp"

#include "backends/interface/native_launch.hpp"
#include "support/clock.hpp"

namespace spoke::backend::level_zero {
namespace {

constexpr std::uint32_t events_per_pool = 256;

bool is_signalled(ze_event_handle_t event) {
  const ze_result_t status = zeEventQueryStatus.unchecked(event);
  if (status != ZE_RESULT_NOT_READY) check(zeEventQueryStatus.name, status);
  return status == ZE_RESULT_SUCCESS;
}

ze_context_handle_t context_of(spirv::device& owner) {
  return static_cast<ze_context_handle_t>(owner.native_context());
}

}  // namespace

void event_store::add_pool(spirv::device& owner) {
  auto* const ticks = static_cast<std::uint64_t*>(owner.allocate(
      sycl::usm::alloc::host, events_per_pool * sizeof(std::uint64_t), alignof(std::uint64_t)));
  if (!ticks) fail(sycl::errc::memory_allocation, "Cannot allocate host memory for Level Zero's events.");
  const ze_event_pool_desc_t pool_wanted{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                         ZE_EVENT_POOL_FLAG_HOST_VISIBLE, events_per_pool};
  ze_event_pool_handle_t pool = nullptr;
  // Naming no device makes the events visible to all, whose streams may follow them.
  zeEventPoolCreate(context_of(owner), &pool_wanted, 0, nullptr, &pool);
  for (std::uint32_t index = 0; index < events_per_pool; ++index) {
    const ze_event_desc_t wanted{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, index, ZE_EVENT_SCOPE_FLAG_HOST,
                                 ZE_EVENT_SCOPE_FLAG_HOST};
    ze_event_handle_t event = nullptr;
    zeEventCreate(pool, &wanted, &event);
    unused_.push_back({event, ticks + index});
  }
}

std::shared_ptr<const signal> event_store::take(spirv::device& owner) {
  const std::lock_guard lock(mutex_);
  if (unused_.empty()) {
    std::erase_if(returned_, [this](const signal& old) {
      if (!is_signalled(old.event)) return false;
      zeEventHostReset(old.event);
      unused_.push_back(old);
      return true;
    });
    // A small gain would have the next few calls search again.
    if (unused_.size() <= returned_.size()) add_pool(owner);
  }
  auto* const taken = new signal(unused_.back());
  unused_.pop_back();
  return {taken, [this](const signal* held) {
            const std::lock_guard returning(mutex_);
            returned_.push_back(*std::unique_ptr<const signal>(held));
          }};
}

bool marker::reached() {
  if (!is_signalled(point->event)) return false;
  owner_.posted.print();
  return true;
}

void marker::wait() {
  zeEventHostSynchronize(point->event, UINT64_MAX);
  owner_.posted.print();
}

std::uint64_t marker::timestamp() {
  const std::uint64_t ticks = (*point->ticks - origin_.ticks) & gpu_.clock_mask;
  return origin_.host_ns + static_cast<std::uint64_t>(1e9 * ticks / gpu_.clock_rate);
}

channel::channel(spirv::device& owner, const hardware& gpu, event_store& events,
                 ze_command_list_handle_t given)
    : spirv::channel(owner), owner_(owner), gpu_(gpu), events_(events), is_ours_(!given), list_(given) {
  auto wanted = blank<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  wanted.ordinal = gpu.compute_group;
  wanted.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  if (is_ours_) zeCommandListCreateImmediate(context_of(owner), gpu.device, &wanted, &list_);
}

channel::~channel() {
  if (is_ours_) zeCommandListDestroy.unchecked(list_);
}

std::unique_lock<std::mutex> channel::next_command() {
  std::unique_lock lock(appending_);
  zeCommandListAppendBarrier(list_, nullptr, 0, nullptr);
  return lock;
}

void channel::start(spirv::kernel& code, const grid& planned, std::span<const std::byte> parameters,
                    std::size_t local_bytes) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (planned.groups[axis] <= gpu_.max_groups[axis]) continue;
    fail(sycl::errc::nd_range, "A launch needs ", planned.groups[axis], " work-groups in one dimension, and ",
         owner_.name(), " allows ", gpu_.max_groups[axis], ". Split the range.");
  }
  ze_kernel_handle_t handle = static_cast<kernel&>(code).handle;
  zeKernelSetGroupSize(handle, planned.group[0], planned.group[1], planned.group[2]);
  zeKernelSetArgumentValue(handle, 0, parameters.size(), parameters.data());
  if (local_bytes != 0) zeKernelSetArgumentValue(handle, 1, local_bytes, nullptr);
  const auto count = [&](unsigned axis) { return static_cast<std::uint32_t>(planned.groups[axis]); };
  const ze_group_count_t groups{count(0), count(1), count(2)};
  const auto lock = next_command();
  zeCommandListAppendLaunchKernel(list_, handle, &groups, nullptr, 0, nullptr);
}

void channel::run_native(const native_launch& request) {
  const launch_shape& shape = request.shape;
  if (request.offset != std::array<std::size_t, 3>{} || std::ranges::max(shape.global) > UINT32_MAX) {
    fail(sycl::errc::nd_range,
         "A Level Zero kernel takes no offset, and fewer than 2^32 work-items in each dimension. "
         "Split the range, and pass the offset as an argument.");
  }
  auto* const handle = static_cast<ze_kernel_handle_t>(request.kernel);
  std::array<std::uint32_t, 3> group{};
  std::ranges::copy(shape.local, group.begin());
  if (!request.has_group_size) {
    zeKernelSuggestGroupSize(handle, shape.global[0], shape.global[1], shape.global[2], group.data(),
                             &group[1], &group[2]);
  }
  zeKernelSetGroupSize(handle, group[0], group[1], group[2]);
  for (std::uint32_t index = 0; const native_argument& argument : request.arguments)
    zeKernelSetArgumentValue(handle, index++, argument.size(), argument.data());
  const auto count = [&](unsigned axis) {
    return static_cast<std::uint32_t>(shape.global[axis] / group[axis]);
  };
  const ze_group_count_t groups{count(0), count(1), count(2)};
  const auto lock = next_command();
  zeCommandListAppendLaunchKernel(list_, handle, &groups, nullptr, 0, nullptr);
}

void channel::copy(void* to, const void* from, std::size_t bytes) {
  const auto lock = next_command();
  zeCommandListAppendMemoryCopy(list_, to, from, bytes, nullptr, 0, nullptr);
}

void channel::copy_rows(const copy_command& command) {
  // A region's sizes have 32 bits, and some drivers multiply them in as many.
  const std::size_t pitch = std::max(command.to_pitch.row, command.from_pitch.row);
  if (pitch > INT32_MAX || std::min(command.to_pitch.row, command.from_pitch.row) < command.row_bytes)
    return spirv::channel::copy_rows(command);
  const std::size_t most_rows = INT32_MAX / pitch;
  const auto lock = next_command();
  for (std::size_t slice = 0; slice < command.slices; ++slice) {
    for (std::size_t row = 0; row < command.rows; row += most_rows) {
      const auto [to, from] = row_of(command, slice * command.rows + row);
      const ze_copy_region_t region{0,
                                    0,
                                    0,
                                    static_cast<std::uint32_t>(command.row_bytes),
                                    static_cast<std::uint32_t>(std::min(most_rows, command.rows - row)),
                                    0};
      zeCommandListAppendMemoryCopyRegion(list_, to, &region, command.to_pitch.row, 0, from, &region,
                                          command.from_pitch.row, 0, nullptr, 0, nullptr);
    }
  }
}

void channel::fill(void* to, std::span<const std::byte> pattern, std::size_t bytes) {
  const auto lock = next_command();
  zeCommandListAppendMemoryFill(list_, to, pattern.data(), pattern.size(), bytes, nullptr, 0, nullptr);
}

void channel::run(const prefetch_command& prefetch) {
  auto memory = blank<ze_memory_allocation_properties_t>(ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
  zeMemGetAllocProperties(context_of(owner_), prefetch.address, &memory, nullptr);
  if (memory.type != ZE_MEMORY_TYPE_SHARED) return;
  const auto lock = next_command();
  zeCommandListAppendMemoryPrefetch(list_, prefetch.address, prefetch.bytes);
}

std::unique_ptr<backend::marker> channel::record(bool timed) {
  std::shared_ptr<const signal> point = events_.take(owner_);
  marker::time_origin origin;
  if (timed) {
    // The driver's host clock need not be ours.
    std::uint64_t ignored = 0;
    zeDeviceGetGlobalTimestamps(gpu_.device, &ignored, &origin.ticks);
    origin.host_ns = now_ns();
    const auto lock = next_command();
    zeCommandListAppendWriteGlobalTimestamp(list_, point->ticks, point->event, 0, nullptr);
  } else {
    const std::lock_guard lock(appending_);
    zeCommandListAppendBarrier(list_, point->event, 0, nullptr);
  }
  return std::make_unique<marker>(owner_, gpu_, std::move(point), origin);
}

void channel::follow(backend::marker& point) {
  const std::shared_ptr<const signal>& awaited = static_cast<marker&>(point).point;
  ze_event_handle_t event = awaited->event;
  {
    const std::lock_guard lock(appending_);
    zeCommandListAppendBarrier(list_, nullptr, 1, &event);
  }
  // It must not be reset and used again while this list may still look at it.
  keep_while_busy(awaited);
}

}  // namespace spoke::backend::level_zero
