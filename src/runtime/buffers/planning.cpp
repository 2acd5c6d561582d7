#include "runtime/buffers/planning.hpp"

#include "runtime/buffers/buffer.hpp"
#include "runtime/commands/reports.hpp"
#include "runtime/commands/scheduler.hpp"

#include <algorithm>

namespace spoke {
namespace {

/// Guards every buffer's plan. One lock makes the order of submission the same for every buffer and queue, so
/// commands cannot follow each other in a cycle.
struct plans_mutex : std::mutex {};

std::unique_lock<std::mutex> lock_plans() { return std::unique_lock<std::mutex>(immortal<plans_mutex>()); }

void plan(buffer_storage& storage, const buffer_use& use, buffer_planning& planned,
          std::vector<ref<event>>& after) {
  storage.plan().add(use, planned.progress, after,
                     [&](const buffer_move& move, std::vector<ref<event>> move_after) {
                       queue& carrier = transfer_queue(storage.carrier_of(move));
                       transfer& added = planned.transfers.emplace_back();
                       added.may_block = move.to == host_memory;
                       added.work.action = storage.copy_for(move);
                       added.work.after = std::move(move_after);
                       added.work.is_transfer = true;
                       if (tools::active()) reports::submitted(added.work, carrier.line());
                       added.place = {ref<queue>(&carrier), make_ref<event>(carrier.line())};
                       added.place.ticket = carrier.enlist(added.work, added.place.progress);
                       return added.place.progress;
                     });
}

}  // namespace

ref<event> plan_and_submit(queue& owner, command& work) {
  if (tools::active()) reports::submitted(work, owner.line());
  if (work.requirements.empty()) return scheduler::submit(owner, work);

  buffer_planning planned{{}, make_ref<event>(owner.line())};
  planned.lock = lock_plans();
  // All that can fail comes before the first change to a plan.
  for (const requirement& needed : work.requirements)
    needed.access->storage().prepare(needed.access->use_on(*needed.where));
  // Reads go first, so that one accessor's no_init cannot discard what another reads.
  for (const bool keeps_contents : {true, false}) {
    for (const requirement& needed : work.requirements) {
      const buffer_use use = needed.access->use_on(*needed.where);
      if (use.keeps_contents == keeps_contents) plan(needed.access->storage(), use, planned, work.after);
    }
  }
  for (const ref<event>& earlier : work.after) owner.line().follow_errors_of(earlier->line());
  return scheduler::submit(owner, work, &planned);
}

host_hold acquire_hold(buffer_storage& storage, const buffer_use& use, const fence_cause& cause) {
  buffer_planning planned{lock_plans(), make_ref<event>()};
  std::vector<ref<event>> after;
  storage.prepare(use);
  plan(storage, use, planned, after);
  planned.lock.unlock();

  // Waiting for a host accessor that this thread still holds would never end.
  const auto own =
      std::ranges::partition(after, [](const ref<event>& e) { return !e->is_host_access_of_this_thread(); });
  host_hold hold{planned.progress, {own.begin(), own.end()}};
  after.erase(own.begin(), own.end());

  try {
    fence(cause, (after.empty() ? hold.progress : after.front())->tool_id(), [&] {
      for (transfer& move : planned.transfers) scheduler::instance().start(move.place, move.work);
      for (const ref<event>& earlier : after) earlier->wait(cause);
    });
    for (const transfer& move : planned.transfers) move.place.owner->line().errors.rethrow_first();
  } catch (...) {
    release_hold(std::move(hold));
    throw;
  }
  return hold;
}

void release_hold(host_hold hold) {
  std::erase_if(hold.overlapping, [](const ref<event>& other) { return other->is_known_complete(); });
  scheduler::instance().end_host_access(hold.progress, std::move(hold.overlapping));
}

std::vector<ref<event>> users_of(buffer_storage& storage, std::size_t begin, std::size_t end) {
  const auto lock = lock_plans();
  return storage.plan().users_of(begin, end);
}

}  // namespace spoke
