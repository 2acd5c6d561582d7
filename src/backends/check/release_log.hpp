// The releases of one launch, which are all that its work-groups can learn of each other.
#pragma once

#include "backends/check/shadow.hpp"

#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>

#include <mutex>
#include <unordered_map>

namespace spoke::backend::check {

/// Counts the releases of a launch, from 1.
using release_number = std::uint64_t;

/// The releases that a work-item follows: for each variable, those up to some number.
class knowledge {
public:
  bool covers(const void* variable, release_number release) const;
  void add(const void* variable, release_number until);
  void add(const knowledge& other);

private:
  /// To bound the cost, the oldest entry is widened to every variable. That can only hide a race.
  release_number everything_until_ = 0;
  boost::container::static_vector<std::pair<const void*, release_number>, 12> entries_;
};

/// The accesses that a release passes on: its work-item's, its sub-group's and its group's, each before a
/// moment.
struct released_accesses {
  moment own = 0;
  moment sub_group = 0;
  moment group = 0;
  bool leaves_group = false;
};

struct release {
  moment time;
  const void* variable;
  std::uint32_t item;
  released_accesses passed;
  release_number number = 0;
};

/// Any thread may call. Groups go by their first work-items.
class release_log {
public:
  /// `acquired` is what the work-item passes on from others.
  void add(std::uint32_t group, release made, const knowledge& acquired);

  /// Calls `take` with what acquiring the variable brings, if that is anything.
  template <typename Take>
  void read(const void* variable, Take take) {
    const std::lock_guard lock(lock_);
    if (const auto found = by_variable_.find(variable); found != by_variable_.end()) take(found->second);
  }

  /// Whether `test` is true of a release that the group made after that moment.
  template <typename Test>
  bool any_after(std::uint32_t group, moment time, Test test) {
    const std::lock_guard lock(lock_);
    const auto found = by_group_.find(group);
    return found != by_group_.end() &&
           std::any_of(std::ranges::upper_bound(found->second, time, {}, &release::time), found->second.end(),
                       test);
  }

private:
  spin_lock lock_;
  release_number count_ = 0;
  /// Each in order of time.
  std::unordered_map<std::uint32_t, boost::container::small_vector<release, 1>> by_group_;
  std::unordered_map<const void*, knowledge> by_variable_;
};

}  // namespace spoke::backend::check
