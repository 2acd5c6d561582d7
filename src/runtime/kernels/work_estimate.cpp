#include "runtime/kernels/work_estimate.hpp"

#include "runtime/kernels/work_sample.hpp"
#include "runtime/memory/allocations.hpp"
#include "support/error.hpp"

#include <cmath>
#include <map>
#include <random>

namespace spoke {
namespace {

constexpr unsigned samples = 256;
/// One sample in so many is compared with the next work-item.
constexpr unsigned samples_per_neighbour = 8;
constexpr double cache_line = 64;
/// An access that makes less of a kernel's requests than this is not what holds it back.
constexpr double notable_share = 0.1;

struct access_tally {
  /// The bytes that the whole launch asks for, whether or not they are the same ones.
  double requested = 0;
  bool is_counted = true;
  bool is_indirect = false;
  /// Of the addresses that were sampled.
  unsigned seen = 0;
  double first = HUGE_VAL;
  double end = 0;
  std::uintptr_t base = 0;
  /// From one work-item's address to the next one's.
  std::vector<double> strides;
};

struct stretch {
  double first;
  double end;
  double bytes;
};

/// Accesses that overlap, as those of a stencil do, share their bytes.
double distinct_bytes(std::vector<stretch> stretches) {
  std::ranges::sort(stretches, {}, &stretch::first);
  double total = 0;
  for (auto next = stretches.begin(); next != stretches.end();) {
    stretch joined = *next;
    for (++next; next != stretches.end() && next->first < joined.end; ++next)
      joined = {joined.first, std::max(joined.end, next->end), joined.bytes + next->bytes};
    total += std::min(joined.bytes, joined.end - joined.first);
  }
  return total;
}

std::string heaviest(const std::map<std::string, double>& by_line) {
  const auto found = std::ranges::max_element(by_line, {}, [](const auto& entry) { return entry.second; });
  return found == by_line.end() || found->second == 0 ? "" : found->first;
}

class estimator {
public:
  estimator(const format::work_model& model, const format::launch_arguments& launch)
      : model_(model), launch_(launch), tallies_(model.accesses.size()) {
    result.is_partial = model.has_calls;
    const auto size = launch.global_size;
    const double items = static_cast<double>(size[0]) * size[1] * size[2];
    weight_ = items / samples;
    std::mt19937 dice;
    for (unsigned sample = 0; sample < samples; ++sample) {
      const auto rank = static_cast<std::size_t>((sample + std::ldexp(dice(), -32)) * weight_);
      add_sample({rank % size[0], rank / size[0] % size[1], rank / size[0] / size[1]}, sample);
    }
    count_bytes();
    find_slow_access();
    name_busiest_lines();
  }

  work_estimate result;

private:
  void add_sample(std::array<std::size_t, 3> id, unsigned sample) {
    const std::vector<work_value> known = sample_work(model_, launch_, id, sample);
    const auto times = [&](const format::frequency& runs) {
      return weight_ * static_cast<double>(known[runs.iterations].value_or(0));
    };
    for (const format::arithmetic_work& work : model_.arithmetic) {
      const double count = times(work.runs) * static_cast<double>(*known[work.runs.chance]) / format::certain;
      result.singles += count * work.singles;
      result.doubles += count * work.doubles;
      result.is_partial |= count > 0 && !known[work.runs.all_iterations];
      operations_by_line_[work.line] += count * (work.singles + work.doubles);
    }
    std::vector<work_value> beside;
    if (sample % samples_per_neighbour == 0 && step_aside(id))
      beside = sample_work(model_, launch_, id, sample);
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      // A branch on data saves no traffic, since whole lines move.
      const format::memory_work& access = model_.accesses[i];
      if (known[access.runs.chance] == 0) continue;
      access_tally& tally = tallies_[i];
      const auto bytes = static_cast<double>(known[access.bytes].value_or(1));
      tally.requested += times(access.runs) * bytes;
      tally.is_counted &= known[access.runs.all_iterations] && known[access.bytes];
      tally.base = known[access.base].value_or(0);
      tally.is_indirect |= !known[access.address];
      if (tally.is_indirect) continue;
      const auto address = static_cast<double>(*known[access.address]);
      ++tally.seen;
      tally.first = std::min(tally.first, address);
      tally.end = std::max(tally.end, address + bytes);
      if (!beside.empty() && beside[access.address] && beside[access.runs.chance] != 0)
        tally.strides.push_back(std::abs(static_cast<double>(*beside[access.address]) - address));
    }
  }

  /// To a work-item that runs beside this one, if there is any.
  bool step_aside(std::array<std::size_t, 3>& id) const {
    const auto is_long = [](std::size_t size) { return size > 1; };
    const auto sizes =
        std::ranges::any_of(launch_.local_size, is_long) ? launch_.local_size : launch_.global_size;
    const std::size_t axis = std::ranges::find_if(sizes, is_long) - sizes.begin();
    if (axis == sizes.size()) return false;
    id[axis] = id[axis] % sizes[axis] == 0 ? id[axis] + 1 : id[axis] - 1;
    return true;
  }

  void count_bytes() {
    std::array<std::vector<stretch>, 2> read_and_written;
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      const access_tally& tally = tallies_[i];
      if (tally.requested == 0) continue;
      const auto inside = tally.is_indirect ? tally.base : static_cast<std::uintptr_t>(tally.first);
      stretch found{0, HUGE_VAL, tally.is_counted ? tally.requested : HUGE_VAL};
      if (const auto array = allocation_at(reinterpret_cast<const void*>(inside))) {
        found.first = static_cast<double>(reinterpret_cast<std::uintptr_t>(array->address));
        found.end = found.first + array->bytes;
      } else if (tally.is_indirect) {
        result.is_partial = true;
        continue;
      }
      if (!tally.is_indirect) {
        // The samples fall short of each end by about the gap between two of them.
        const double gap = (tally.end - tally.first) / tally.seen;
        found.first = std::max(found.first, tally.first - gap);
        found.end = std::min(found.end, tally.end + gap);
      }
      found.bytes = std::min(found.bytes, found.end - found.first);
      bytes_by_line_[model_.accesses[i].line] += found.bytes;
      read_and_written[model_.accesses[i].writes].push_back(found);
    }
    result.bytes = distinct_bytes(read_and_written[0]) + distinct_bytes(read_and_written[1]);
  }

  void find_slow_access() {
    double all = 0;
    double most = 0;
    std::array<double, 2> strided_and_indirect{};
    for (const access_tally& tally : tallies_) all += tally.requested;
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      access_tally& tally = tallies_[i];
      std::ranges::sort(tally.strides);
      const double stride = tally.strides.empty() ? 0 : tally.strides[tally.strides.size() / 2];
      if (!tally.is_indirect && stride < cache_line) continue;
      strided_and_indirect[tally.is_indirect] += tally.requested;
      if (strided_and_indirect[tally.is_indirect] < notable_share * all) continue;
      // A stride is the likelier to be a mistake.
      const double badness = tally.requested * (tally.is_indirect ? notable_share : 1);
      if (badness <= most) continue;
      most = badness;
      const format::memory_work& access = model_.accesses[i];
      const char* const verb = access.writes ? "write" : "read";
      result.slow_access = concat(
          access.line, access.line.empty() ? "" : ": ",
          tally.is_indirect
              ? concat("data decides where work-items ", verb, ". Order it so that neighbours stay close.")
              : concat("neighbouring work-items ", verb, ' ', std::llround(stride),
                       " bytes apart. Swap the indices, or change the layout."));
    }
  }

  void name_busiest_lines() {
    const std::string moves = heaviest(bytes_by_line_);
    const std::string computes = heaviest(operations_by_line_);
    if (!moves.empty()) result.busiest_lines = moves + " moves the most";
    if (computes.empty()) return;
    result.busiest_lines += moves == computes ? ", and" : (moves.empty() ? "" : ", and ") + computes;
    result.busiest_lines += " computes the most";
  }

  const format::work_model& model_;
  const format::launch_arguments& launch_;
  /// The work-items that a sample stands for.
  double weight_ = 0;
  std::vector<access_tally> tallies_;
  std::map<std::string, double> bytes_by_line_;
  std::map<std::string, double> operations_by_line_;
};

}  // namespace

work_estimate estimate_work(const format::work_model& model, const format::launch_arguments& launch) {
  return estimator(model, launch).result;
}

}  // namespace spoke
