#include "backends/cpu/reference_executor.hpp"

#include "backends/cpu/floating_point_mode.hpp"
#include "backends/cpu/stacks.hpp"

#include <boost/context/fiber.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

namespace spoke::backend {
namespace {

namespace context = boost::context;
using format::meeting_kind;

bool contains(const void* start, std::size_t bytes, const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(start) < bytes;
}

/// Splits `linear` along the axes of `sizes`, the fastest first.
template <typename Size>
void split(std::uint64_t linear, const Size (&sizes)[3], std::uint64_t (&position)[3]) {
  for (int axis = 0; axis < 3; ++axis) {
    position[axis] = linear % sizes[axis];
    linear /= sizes[axis];
  }
}

class group_runner {
public:
  group_runner(const format::reference_kernel& kernel, const void* closure,
               const format::launch_parameters& parameters, const format::cpu_arena& arena,
               execution_observer& observer)
      : kernel_(kernel),
        closure_(closure),
        parameters_(parameters),
        observer_(observer),
        items_(std::size_t{parameters.local_size[0]} * parameters.local_size[1] * parameters.local_size[2]),
        stops_(items_.size()),
        stacks_(kernel.meeting_sites == 0 ? 0 : items_.size(), kernel.frame_bytes) {
    for (int axis = 0; axis < 3; ++axis) {
      group_count_[axis] = parameters.global_size[axis] / parameters.local_size[axis];
    }
    for (std::size_t index = 0; index < items_.size(); ++index) {
      running_item& item = items_[index];
      split(index, parameters.local_size, item.local_id);
      item.sub_group_id = index / kernel.sub_group_width;
      item.lane = index % kernel.sub_group_width;
      item.parameters = &parameters;
      item.arena = &arena;
      item.meet = &meet;
      item.space_of = &space_of;
      item.runner = this;
      item.stopped = &stops_[index];
      item.stopped->item = &item;
    }
  }

  void run(std::uint64_t begin, std::uint64_t end) {
    std::uint64_t group_id[3];
    split(begin, group_count_, group_id);
    for (std::uint64_t group = begin; group < end; ++group) {
      run_group(group_id, group * items_.size());
      for (int axis = 0; axis < 3 && ++group_id[axis] == group_count_[axis]; ++axis) group_id[axis] = 0;
    }
  }

private:
  void run_group(const std::uint64_t (&group_id)[3], std::uint64_t number) {
    observer_.begin_group(number);
    for (running_item& item : items_) {
      item.number = number++;
      for (int axis = 0; axis < 3; ++axis) {
        item.group_id[axis] = group_id[axis];
        item.global_id[axis] = group_id[axis] * parameters_.local_size[axis] + item.local_id[axis];
      }
      start(item);
    }
    if (kernel_.meeting_sites == 0) return;
    do {
      for (std::size_t first = 0; first < items_.size(); first += kernel_.sub_group_width) {
        const std::size_t count = std::min(kernel_.sub_group_width, items_.size() - first);
        while (hold_sub_group_meeting(first, count)) {
        }
      }
    } while (hold_barrier());
  }

  struct running_item : format::work_item {
    group_runner* runner = nullptr;
    stop* stopped = nullptr;
    /// The work-item while it waits, and the runner while the work-item runs.
    context::fiber other_side;
    const void* stack_top = nullptr;
    std::uint64_t answer = 0;
  };

  static std::uint64_t meet(format::work_item* self, meeting_kind kind, std::uint32_t site,
                            std::uint64_t value, std::uint32_t from_lane, lane_mask members) {
    auto& item = static_cast<running_item&>(*self);
    *item.stopped = {self, true, kind, site, value, from_lane, members};
    resume(item);
    return item.answer;
  }

  static address_space space_of(format::work_item* self, const void* pointer) {
    const auto& item = static_cast<const running_item&>(*self);
    if (contains(item.arena->static_local, item.runner->kernel_.static_local_bytes, pointer) ||
        contains(item.arena->dynamic_local, item.parameters->dynamic_local_bytes, pointer)) {
      return address_space::local;
    }
    const bool on_stack = std::less<>()(__builtin_frame_address(0), pointer) && pointer < item.stack_top;
    return on_stack ? address_space::work_item : address_space::global;
  }

  /// Switches from the runner to the work-item, or back.
  static void resume(running_item& item) { item.other_side = std::move(item.other_side).resume(); }

  void call(running_item& item) const {
    item.stack_top = __builtin_frame_address(0);
    kernel_.run_item(closure_, &item);
    item.stopped->waiting = false;
  }

  /// Runs a work-item up to its first meeting.
  void start(running_item& item) const {
    if (kernel_.meeting_sites == 0) return call(item);

    item.other_side = context::fiber(std::allocator_arg, stacks_[&item - items_.data()],
                                     [this, &item](context::fiber&& runner) {
                                       item.other_side = std::move(runner);
                                       call(item);
                                       return std::move(item.other_side);
                                     });
    resume(item);
  }

  /// The lanes that `one` waits for and that wait at its site.
  static lane_mask present_with(const stop& one, std::span<const stop> lanes) {
    lane_mask present = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      present |= lane_mask{lanes[lane].waiting && lanes[lane].site == one.site} << lane;
    }
    return (one.members == 0 ? present : present & one.members) | lane_mask{1} << one.item->lane;
  }

  /// Serves one meeting: a complete one if there is one, since its lanes may be on their way to the others.
  /// False if every lane has returned or reached a group barrier.
  bool hold_sub_group_meeting(std::size_t first_item, std::size_t count) {
    const std::span lanes = std::span(stops_).subspan(first_item, count);
    const lane_mask existing = format::all_lanes >> (64 - count);
    const stop* first = nullptr;
    lane_mask present = 0;
    for (const stop& lane : lanes) {
      if (!lane.waiting || lane.kind == meeting_kind::group_barrier) continue;
      const lane_mask arrived = present_with(lane, lanes);
      const bool complete = arrived == (lane.members == 0 ? existing : lane.members & existing);
      if (complete || first == nullptr) std::tie(first, present) = std::pair(&lane, arrived);
      if (complete) break;
    }
    if (first == nullptr) return false;
    // A shuffle that names no members is for those that have come.
    if (first->members == 0) {
      for (stop& lane : lanes) {
        if (present >> (&lane - lanes.data()) & 1) lane.members = present;
      }
    }
    observer_.meet(*first, lanes);

    lane_mask votes = 0;
    for (std::size_t lane = 0; lane < count && first->kind == meeting_kind::ballot; ++lane) {
      votes |= (lane_mask{lanes[lane].value != 0} << lane) & present;
    }
    // Every answer is settled before any lane goes on and overwrites its stop.
    for (std::size_t lane = 0; lane < count; ++lane) {
      const std::size_t source = lanes[lane].from_lane < count ? lanes[lane].from_lane : lane;
      items_[first_item + lane].answer = first->kind == meeting_kind::ballot ? votes : lanes[source].value;
    }
    for (std::size_t lane = 0; lane < count; ++lane) {
      if ((present >> lane & 1) != 0) resume(items_[first_item + lane]);
    }
    return true;
  }

  /// False once every work-item has returned.
  bool hold_barrier() {
    const auto first = std::ranges::find_if(stops_, &stop::waiting);
    if (first == stops_.end()) return false;
    observer_.meet(*first, stops_);
    for (running_item& item : items_) {
      if (item.stopped->waiting) resume(item);
    }
    return true;
  }

  const format::reference_kernel& kernel_;
  const void* closure_;
  const format::launch_parameters& parameters_;
  execution_observer& observer_;
  std::uint64_t group_count_[3];
  std::vector<running_item> items_;
  std::vector<stop> stops_;
  borrowed_stacks stacks_;
};

void execute(const format::reference_kernel* kernel, const void* closure,
             const format::launch_parameters* parameters, std::uint64_t begin, std::uint64_t end,
             const format::cpu_arena* arena) {
  execution_observer nobody;
  run_reference_kernel(*kernel, aligned_closure(*kernel, closure).data(), *parameters, begin, end, *arena,
                       nobody);
}

}  // namespace

aligned_closure::aligned_closure(const format::reference_kernel& kernel, const void* closure)
    : storage_(kernel.closure_size + kernel.closure_alignment), start_(storage_.data()) {
  std::size_t space = storage_.size();
  std::align(kernel.closure_alignment, kernel.closure_size, start_, space);
  std::memcpy(start_, closure, kernel.closure_size);
}

void connect_reference_executor(void* library) {
  auto* kernel = static_cast<format::reference_kernel*>(dlsym(library, format::reference_kernel_symbol));
  if (kernel != nullptr) kernel->execute = &execute;
}

void run_reference_kernel(const format::reference_kernel& kernel, const void* closure,
                          const format::launch_parameters& parameters, std::uint64_t begin, std::uint64_t end,
                          const format::cpu_arena& arena, execution_observer& observer) {
  const kernel_floating_point_mode mode;
  group_runner runner(kernel, closure, parameters, arena, observer);
  run_with_room_for(kernel.meeting_sites == 0 ? kernel.frame_bytes : 0, [&] {
    do {
      runner.run(begin, end);
    } while (observer.more_groups(begin, end));
  });
}

}  // namespace spoke::backend
