// How Kokkos's patterns are laid out on each kind of device.
#include <kokkos/detail/team_policy.hpp>

#include "kokkos/errors.hpp"
#include "kokkos/instance.hpp"
#include "runtime/devices/device.hpp"
#include "support/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <climits>

namespace Kokkos::Impl {
namespace {

using spoke::divide_up;

/// The work-items that a compute unit has under way at once.
constexpr int gpu_items_per_unit = 2048;
constexpr int cpu_items_per_unit = 256;

/// The most that a launch's private accumulators, or its level-1 scratch memory, should take in all.
constexpr std::size_t memory_budget = std::size_t{256} << 20;
/// Local memory that is kept back for a team's reductions, scans and broadcasts, which take up to 2 KiB for
/// each type of up to 1 KiB. A launch may ask for some of it, and is then refused only if its kernel does
/// need that.
constexpr std::size_t collectives_bytes = 16 << 10;
constexpr std::size_t least_collectives_bytes = 4 << 10;
constexpr int far_scratch_capacity = 1 << 30;

std::size_t near_capacity(const Instance& on) {
  const std::size_t all = on.device.local_mem_size();
  return all - std::min(collectives_bytes, all / 4);
}

int lanes_for(const Instance& on, const TeamRequest& request) {
  int lanes = std::bit_floor<unsigned>(std::clamp(request.vector_length, 1, on.sub_group_width));
  while (lanes > 1 && static_cast<std::size_t>(lanes) * request.team_size > on.device.max_work_group_size())
    lanes /= 2;
  // Short vector lengths go with short loops, which a CPU runs twice as fast without masks and shuffles.
  return on.is_gpu || lanes == on.sub_group_width ? lanes : 1;
}

/// At least 1, even if that does not fit.
int most_threads(const Instance& on, const TeamRequest& request) {
  std::size_t threads = on.device.max_work_group_size() / lanes_for(on, request);
  if (const std::size_t each = request.thread_scratch[0]; each != 0)
    threads =
        std::min(threads, (near_capacity(on) - std::min(near_capacity(on), request.team_scratch[0])) / each);
  return std::max<std::size_t>(threads, 1);
}

int best_threads(const Instance& on, const TeamRequest& request) {
  // Threads in the lanes of a vector would turn most inner loops' accesses into gathers.
  if (!on.is_gpu) return 1;
  // Teams grow if there are too few, or too few fit in local memory, to fill the compute units.
  const std::size_t resident = std::min(divide_up(request.league_size, on.device.max_compute_units()),
                                        on.device.local_mem_size() / (request.team_scratch[0] + 1));
  const int items = resident < 8 ? 256 : 128;
  return std::min<int>(items / lanes_for(on, request), std::bit_floor<unsigned>(most_threads(on, request)));
}

template <typename... Parts>
[[noreturn]] void refuse_teams(const char* label, const Parts&... parts) {
  refuse("Kokkos::TeamPolicy", *label ? spoke::concat(" of \"", label, '"') : "", ": ", parts...);
}

void check_teams(const TeamRequest& request, int threads, std::size_t thread_limit,
                 const std::size_t (&capacity)[2], const auto& place, const char* label) {
  if (request.league_size < 0 || request.league_size > INT_MAX)
    refuse_teams(label, "the league size is ", request.league_size, ". It must be from 0 to ", INT_MAX, '.');
  if (request.team_size < 0 || request.vector_length < 0)
    refuse_teams(label, "the team size and the vector length must be at least 1, or Kokkos::AUTO.");
  if (static_cast<std::size_t>(threads) > thread_limit) {
    refuse_teams(label, "a team of ", threads, " threads is too large for ", place(), ", which allows ",
                 thread_limit, ". Use Kokkos::AUTO or team_size_max.");
  }
  for (const int level : {0, 1}) {
    if (request.scratch_bytes(level, threads) <= capacity[level]) continue;
    refuse_teams(label, "a team asks for ", request.scratch_bytes(level, threads), " bytes of level-", level,
                 " scratch memory, and ", place(), " has ", capacity[level], ". Ask for less",
                 level == 0 ? ", or use level 1." : ".");
  }
}

}  // namespace

int concurrency_of(Instance* instance) {
  const Instance& on = resolve(instance);
  return on.device.max_compute_units() * (on.is_gpu ? gpu_items_per_unit : cpu_items_per_unit);
}

spoke::reduction_plan plan_reduction(Instance* instance, const spoke::launch_shape& space,
                                     std::size_t accumulator_bytes) {
  return spoke::plan_reduction(resolve(instance).device, space, accumulator_bytes);
}

RunsPlan plan_reduction_in_memory(Instance* instance, std::size_t indices, std::size_t accumulator_bytes) {
  const Instance& on = resolve(instance);
  // Vector lanes would have to gather and scatter their accumulators, so a CPU's groups have one work-item.
  const std::size_t group = on.is_gpu ? std::min<std::size_t>(128, on.device.max_work_group_size()) : 1;
  const std::size_t worthwhile = on.is_gpu ? 8 * group : 1024;
  const std::size_t groups =
      std::max<std::size_t>(std::min({indices / worthwhile, std::size_t{4} * on.device.max_compute_units(),
                                      memory_budget / accumulator_bytes / group}),
                            1);
  return {{{groups * group, 1, 1}, {group, 1, 1}}, on.is_gpu ? 1 : divide_up(indices, groups)};
}

ScanPlan plan_scan(Instance* instance, std::size_t indices) {
  const Instance& on = resolve(instance);
  const std::size_t units = on.device.max_compute_units();
  const std::size_t width = on.sub_group_width;
  const std::size_t group = on.is_gpu ? std::min<std::size_t>(256, on.device.max_work_group_size()) : width;
  // One thread alone needs no first pass, so a CPU shares out only what is long enough to repay that.
  const std::size_t groups = on.is_gpu    ? std::clamp<std::size_t>(indices / (4 * group), 1, 8 * units)
                             : units == 1 ? 1
                                          : std::clamp<std::size_t>(indices / 32768, 1, 2 * units);
  ScanPlan plan{{}, groups * divide_up(group, width)};
  plan.shape.global[0] = groups * group;
  plan.shape.local[0] = group;
  plan.shape.workspace_bytes = spoke::workspace_zeroed_bytes;
  return plan;
}

TeamPlan plan_teams(Instance* instance, const TeamRequest& request, std::size_t accumulator_bytes,
                    const char* label) {
  const Instance& on = resolve(instance);
  const std::size_t lanes = lanes_for(on, request);
  const int threads = request.team_size != 0 ? request.team_size : best_threads(on, request);
  check_teams(
      request, threads, on.device.max_work_group_size(),
      {on.device.local_mem_size() - least_collectives_bytes, far_scratch_capacity},
      [&] { return on.device.title(); }, label);

  TeamPlan plan{{}, {request.scratch_bytes(0, threads), request.scratch_bytes(1, threads)}, 1, 1, 1};
  const std::size_t league = request.league_size;
  std::size_t groups = league;
  // What a group needs in global memory, and a reduction's last step, are shared by as many teams as can be.
  if (const std::size_t each = plan.scratch_bytes[1] + accumulator_bytes * lanes * threads; each != 0) {
    const std::size_t per_unit =
        on.is_gpu ? std::clamp<std::size_t>(2 * gpu_items_per_unit / (lanes * threads), 2, 32) : 8;
    groups = std::max<std::size_t>(
        std::min({league, per_unit * on.device.max_compute_units(), memory_budget / each}), 1);
    if (on.is_gpu) {
      plan.step = groups;
      plan.span = league;
    } else {
      plan.start_step = plan.span = divide_up(league, groups);
    }
  }
  plan.shape = {{groups * lanes, static_cast<std::size_t>(threads), 1},
                {lanes, static_cast<std::size_t>(threads), 1},
                2};
  return plan;
}

int largest_team(Instance* instance, const TeamRequest& request) {
  TeamRequest unsized = request;
  unsized.team_size = 0;
  return most_threads(resolve(instance), unsized);
}

int recommended_team(Instance* instance, const TeamRequest& request) {
  TeamRequest unsized = request;
  unsized.team_size = 0;
  return best_threads(resolve(instance), unsized);
}

int scratch_capacity(Instance* instance, int level) {
  return level == 0 ? near_capacity(resolve(instance)) : far_scratch_capacity;
}

void check_host_teams(const TeamRequest& request, int threads, const char* space, const char* label) {
  check_teams(
      request, std::max(request.team_size, 1), threads, host_scratch_capacity,
      [&] { return spoke::concat("Kokkos::", space); }, label);
}

std::int64_t reversed_bounds(const char* policy, std::int64_t begin, std::int64_t end) {
  warn(spoke::concat("Kokkos::", policy, " begins at ", begin, ", which is after its end, ", end,
                     ". It is empty."));
  return begin;
}

}  // namespace Kokkos::Impl
