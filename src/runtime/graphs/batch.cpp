#include "runtime/graphs/batch.hpp"

#include "runtime/commands/preparation.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/graphs/fusion.hpp"
#include "support/clock.hpp"

#include <algorithm>

namespace spoke {
namespace {

/// Preparing a replay takes as long as several runs, and a program may update its graph before each. These
/// runs also let a backend time its kernels.
constexpr unsigned runs_before_replay = 4;
/// Looking for better code takes longer than starting a replay.
constexpr std::uint64_t ns_between_choices = 20'000'000;

bool needs_host(const step& part) { return part.as<host_task>() || part.as<native_command>(); }

class batch {
public:
  batch(std::vector<step> steps, device& target) : target_(target), fusion_(std::move(steps), target) {
    reload();
  }

  void issue(timeline& line) {
    if (!replay_ || now_ns() - chosen_ns_ > ns_between_choices) choose_code();
    void* const workspace = workspace_bytes_ == 0 ? nullptr : line.workspace(workspace_bytes_);
    if (std::exchange(workspace_, workspace) != workspace) start_afresh();
    const bool is_due = runs_ == runs_before_replay;
    if (runs_ <= runs_before_replay) ++runs_;
    if (is_due) {
      replay_ = target_.driver().prepare_replay(steps_for_driver());
      chosen_ns_ = now_ns();
    }
    if (may_wait_) line.last_that_may_wait = line.issued + 1;
    if (replay_) return replay_->run(*line.stream);
    for (const ready_step& part : ready_) {
      if (!part.is_idle) line.dispatch(part.work);
    }
  }

private:
  struct ready_step {
    command work;
    bool is_idle = true;
  };

  void start_afresh() {
    replay_.reset();
    runs_ = 0;
  }

  void reload() {
    start_afresh();
    ready_.clear();
    for (const step& part : fusion_.steps()) ready_.push_back({part.work ? part.work->get() : command{}});
  }

  void choose_code() {
    if (fusion_.advance()) reload();
    for (ready_step& part : ready_) {
      const auto* const launch = std::get_if<kernel_command>(&part.work.action);
      const backend::kernel* const earlier = launch ? launch->code : nullptr;
      part.is_idle = !prepare(part.work, target_);
      if (!launch) continue;
      if (launch->code != earlier) start_afresh();
      may_wait_ |= !part.is_idle && launch->variant->facts.may_wait;
      workspace_bytes_ = std::max(workspace_bytes_, launch->shape.workspace_bytes);
    }
    if (replay_) chosen_ns_ = now_ns();
  }

  backend::replayed_command for_driver(const command& work) const {
    if (const auto* launch = std::get_if<kernel_command>(&work.action)) {
      backend::launch call{*launch->code, work.payload, launch->parameters};
      call.parameters.workspace = workspace_;
      return call;
    }
    if (const auto* fill = std::get_if<fill_command>(&work.action))
      return fill_command{fill->to, work.payload.data(), fill->pattern_bytes, fill->count};
    if (const auto* copy = std::get_if<copy_command>(&work.action)) return *copy;
    return std::get<prefetch_command>(work.action);
  }

  std::vector<backend::replayed_step> steps_for_driver() const {
    std::vector<backend::replayed_step> made;
    std::optional<std::uint32_t> last_in_workspace;
    for (const ready_step& part : ready_) {
      std::vector<std::uint32_t> after = fusion_.steps()[made.size()].after;
      const auto* const launch = std::get_if<kernel_command>(&part.work.action);
      if (launch && launch->shape.workspace_bytes != 0) {
        if (last_in_workspace) after.push_back(*last_in_workspace);
        last_in_workspace = made.size();
      }
      made.push_back({part.is_idle ? backend::replayed_command{} : for_driver(part.work), std::move(after)});
    }
    return made;
  }

  device& target_;
  fusion fusion_;
  std::vector<ready_step> ready_;
  bool may_wait_ = false;
  std::size_t workspace_bytes_ = 0;
  void* workspace_ = nullptr;

  /// With the same code and workspace.
  unsigned runs_ = 0;
  std::unique_ptr<backend::replay> replay_;
  std::uint64_t chosen_ns_ = 0;
};

/// Those before `first` have finished by the time that it starts.
std::shared_ptr<const recorded_command> batch_of(std::span<const step> steps, std::uint32_t first,
                                                 device& target) {
  command whole;
  std::vector<step> own;
  std::vector<std::uint32_t> ends;
  for (const step& part : steps) {
    own.push_back({part.work});
    for (const std::uint32_t earlier : part.after) {
      if (earlier >= first) own.back().after.push_back(ends[earlier - first]);
    }
    if (part.work) {
      const command& work = part.work->get();
      whole.requirements.insert(whole.requirements.end(), work.requirements.begin(), work.requirements.end());
      if (!work.further_copies.empty()) {
        command alone = work;
        alone.further_copies.clear();
        own.back().work = keep(alone, target);
      }
      for (const copy_command& further : work.further_copies) {
        command copy;
        copy.action = further;
        own.push_back({keep(copy, target), {static_cast<std::uint32_t>(own.size() - 1)}});
      }
    }
    ends.push_back(own.size() - 1);
  }
  whole.action = native_command{[made = std::make_shared<batch>(std::move(own), target)] {
    made->issue(*timeline::of_running_command);
  }};
  return keep(whole, target);
}

}  // namespace

std::vector<step> in_batches(std::span<const step> steps, device& target) {
  std::vector<step> chain;
  for (auto next = steps.begin(); next != steps.end();) {
    const auto end = needs_host(*next) ? next + 1 : std::find_if(next, steps.end(), needs_host);
    step link{needs_host(*next) ? next->work : batch_of({next, end}, next - steps.begin(), target)};
    if (!chain.empty()) link.after = {static_cast<std::uint32_t>(chain.size() - 1)};
    chain.push_back(std::move(link));
    next = end;
  }
  return chain;
}

}  // namespace spoke
