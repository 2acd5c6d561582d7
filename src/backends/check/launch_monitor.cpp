#include "backends/check/launch_monitor.hpp"

#include "backends/check/access_monitor.hpp"
#include "backends/cpu/reference_executor.hpp"
#include "backends/cpu/stacks.hpp"
#include "support/error.hpp"

namespace spoke::backend::check {
namespace {

using format::access_kind;
using format::meeting_kind;
using format::work_item;
using lines = std::vector<std::string>;

/// A pointer below this was null before an index was added.
constexpr std::uintptr_t null_page_bytes = 4096;

// A launch is shared among threads if it has this many work-items, or if the last one took this long.
constexpr std::uint64_t items_worth_sharing = 1024;
constexpr float cycles_worth_sharing = 200'000;

bool contains(std::span<const std::byte> bytes, const std::byte* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(bytes.data()) <
         bytes.size();
}

/// One thread's. It is its work-items' arena, which is how the hooks find it.
class launch_monitor final : public execution_observer, private format::cpu_arena {
public:
  launch_monitor(session& state, const activity& running, crew::worker& worker, release_log& releases)
      : cpu_arena{},
        accesses_(state, running, worker, &releases),
        state_(state),
        running_(running),
        code_(*running.code),
        worker_(worker),
        workspace_(state.memory.near(running.shape.workspace)),
        departures_(running.group_size()) {}

  static format::check_hooks hooks() {
    return {{on_read<1>, on_read<2>, on_read<4>, on_read<8>, on_read<16>, on_read<0>},
            {on_write<1>, on_write<2>, on_write<4>, on_write<8>, on_write<16>, on_write<0>},
            on_atomic,
            on_fence,
            on_outside_variable,
            on_bad_subscript,
            on_departure,
            on_aborting,
            on_use};
  }

  void run(std::span<const std::byte> closure, const local_sizes& local) {
    format::launch_parameters parameters = running_.shape;
    lay_out(local, parameters);
    const aligned_closure copy(*code_.code, closure.data());
    closure_ = {copy.data(), closure.size()};
    run_reference_kernel(*code_.code, copy.data(), parameters, worker_.begin, worker_.end, *this, *this);
  }

private:
  static launch_monitor& of(const work_item* item) {
    return const_cast<launch_monitor&>(static_cast<const launch_monitor&>(*item->arena));
  }

  bool more_groups(std::uint64_t& begin, std::uint64_t& end) override {
    if (!worker_.advance()) return false;
    begin = worker_.begin;
    end = worker_.end;
    return true;
  }

  std::byte* local_slot(std::size_t slot) const { return state_.memory.local_slot(worker_.index, slot); }
  /// Below heap::local_slot_count only for this thread's local memory.
  std::size_t slot_of(const std::byte* address) const {
    return (reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(static_local) +
            format::checked_local_spacing / 2) /
           format::checked_local_spacing;
  }
  /// As heap::near, with this thread's local memory.
  block* near(const std::byte* address) {
    const std::size_t slot = slot_of(address);
    return slot < locals_.size() ? locals_[slot].get() : state_.memory.near(address);
  }

  void add_local(std::size_t bytes, std::string title) {
    const std::size_t slot = locals_.size();
    if (slot == heap::local_slot_count) {
      fail(sycl::errc::memory_allocation, "The checking device takes at most ", slot,
           " local accessors and variables in a kernel. Merge some of those in '", code_.description.name,
           "'.");
    }
    locals_.push_back(
        std::make_unique<block>(local_slot(slot), bytes, std::move(title), reachable_by::one_group));
  }

  /// Gives each piece of local memory a slot of its own, where the kernel and the accessors expect it.
  void lay_out(const local_sizes& local, format::launch_parameters& parameters) {
    for (const format::local_variable& variable : code_.facts.check.local_variables) {
      add_local(variable.bytes, "local variable " + variable.symbol);
    }
    static_local = local_slot(0);
    dynamic_local = local_slot(locals_.size());
    for (std::size_t i = 0; i < local.accessors.size(); ++i)
      add_local(local.accessors[i], concat("local accessor ", i + 1));
    if (local.scratch != 0 || code_.description.needs.uses_scratch)
      add_local(local.scratch, "local scratch memory");
    parameters.scratch_offset = local.accessors.size() * format::checked_local_spacing;
    parameters.dynamic_local_bytes = parameters.scratch_offset + local.scratch;
  }

  void begin_group(std::uint64_t first_item) override {
    worker_.pages.serve_waiters();
    accesses_.order.begin_group(first_item);
    accesses_.group_has_diverged = false;
    if (locals_.empty()) return;
    ++worker_.clock;
    settle_local_memory();
    for (const auto& local : locals_) local->forget_writes();
  }

  void settle_local_memory() {
    for (const auto& local : locals_) local->settled = worker_.clock;
  }

  void meet(const stop& first, std::span<const stop> all) override {
    const bool whole_group = first.kind == meeting_kind::group_barrier;
    const auto is_absent = [&](const stop& member) {
      const bool expected = whole_group || (first.members >> member.item->lane & 1) != 0;
      return expected && (!member.waiting || member.site != first.site);
    };
    if (const auto absent = std::ranges::find_if(all, is_absent); absent != all.end()) {
      if (!std::exchange(accesses_.group_has_diverged, true)) report_divergence(first, *absent);
    }
    // SYCL makes every group function a point of synchronisation.
    const bool is_barrier = whole_group || first.kind == meeting_kind::sub_group_barrier;
    const scope fence_scope = is_barrier ? static_cast<scope>(first.value) : scope::sub_group;
    if (!whole_group)
      return accesses_.order.sub_group_barrier(all.front().item->number, first.members, fence_scope);
    accesses_.order.group_barrier(fence_scope);
    settle_local_memory();
  }

  std::string location_of(const stop& waiter) const {
    return running_.location(code_.facts.check.sites.size() - code_.code->meeting_sites + waiter.site);
  }

  void report_divergence(const stop& present, const stop& absent) {
    // Of two places, the earlier is the one that some work-items have skipped.
    if (absent.waiting && absent.site < present.site) return report_divergence(absent, present);
    const bool is_barrier =
        present.kind == meeting_kind::group_barrier || present.kind == meeting_kind::sub_group_barrier;
    const finding_key key{is_barrier ? "divergent barrier" : "divergent collective", &code_, present.site};
    worker_.found.add(key, findings::treatment::ordinary, [&] {
      const std::string location = location_of(present);
      const std::string instead =
          absent.waiting ? concat(" waits", at(location_of(absent)), " instead")
                         : " has returned, after turning away" +
                               at(running_.location(departures_[absent.item->number % departures_.size()]));
      finding text{{location},
                   {concat("wait", at(location), " by ", running_.item_name(present.item->number)),
                    running_.item_name(absent.item->number) + instead, "  in " + running_.name(),
                    present.kind == meeting_kind::group_barrier ? running_.words().on_group_divergence
                                                                : running_.words().on_sub_group_divergence},
                   {running_.title()}};
      running_.add_hint_about_lines(text.lines);
      return text;
    });
  }

  /// Whether the address is in memory that no other work-item can write.
  bool is_private(work_item* item, const std::byte* address) {
    if (item->space_of(item, address) == address_space::work_item || contains(closure_, address)) return true;
    if (!contains(constants_, address)) constants_ = kernel::constants_around(address);
    return !constants_.empty();
  }

  /// The pointer says more than the address does, except in local memory, whose pieces share one pointer.
  const block* block_meant(const std::byte* address, const std::byte* base) {
    const block* const nearest = near(address);
    const block* const of_base = near(base);
    return of_base == nullptr || (!of_base->is_shared() && nearest != nullptr) ? nearest : of_base;
  }

  bool admit(work_item* item, const access& now, const std::byte* base) {
    worker_.pages.serve_waiters();
    if (now.bytes == 0) return true;
    block* const owner = near(now.address);
    if (owner != nullptr && owner->room_at(now.address) >= now.bytes) {
      accesses_.touch(*owner, now);
      return true;
    }
    if (const block* const meant = block_meant(now.address, base)) {
      accesses_.report_outside(*meant, now);
    } else if (is_private(item, now.address)) {
      return true;
    } else if (reinterpret_cast<std::uintptr_t>(base) < null_page_bytes) {
      // A refused read gives 0, so this would only repeat that finding.
      if (now.item == last_refused_item_) return false;
      accesses_.report("null pointer in a kernel", now, [&] {
        return lines{concat("memory: address ", now.address),
                     "An allocation of 0 bytes, or one that fails, returns null."};
      });
    } else {
      accesses_.report("host pointer in a kernel", now, [&] {
        return lines{"memory: " + state_.describe_host_memory(now.address), running_.words().on_host_pointer};
      });
    }
    if (base != nullptr) last_refused_item_ = now.item;
    return false;
  }

  /// `Bytes` is 0 for any size.
  template <std::size_t Bytes>
  [[gnu::noinline]] static bool on_read(work_item* item, std::uint32_t site, const std::byte* address,
                                        const std::byte* base, access_kind kind, std::uint64_t bytes) {
    if constexpr (Bytes == 0) {
      return of(item).admit(item, {address, bytes, kind, site, static_cast<std::uint32_t>(item->number)},
                            base);
    } else {
      return of(item).accesses_.try_touch<Bytes, false>(address, site, item->number) ||
             on_read<0>(item, site, address, base, kind, Bytes);
    }
  }

  template <std::size_t Bytes>
  [[gnu::noinline]] static bool on_write(work_item* item, std::uint32_t site, const std::byte* address,
                                         const std::byte* base, const std::byte* value, std::uint64_t bytes) {
    if constexpr (Bytes == 0) {
      return of(item).admit(
          item,
          {address, bytes, access_kind::write, site, static_cast<std::uint32_t>(item->number), 0, value},
          base);
    } else {
      return of(item).accesses_.try_touch<Bytes, true>(address, site, item->number) ||
             on_write<0>(item, site, address, base, value, Bytes);
    }
  }

  static bool on_atomic(work_item* item, std::uint32_t site, const std::byte* address, const std::byte* base,
                        access_kind kind, std::uint64_t bytes, order ordering, scope reach) {
    launch_monitor& self = of(item);
    // A narrow value is updated within its word, which may be an allocation's last and partial one.
    const block* const owner = self.near(address);
    if (owner != nullptr && bytes == 4 && owner->room_at(address) != 0)
      bytes = std::min(bytes, owner->room_at(address));
    const access now{address,
                     bytes,
                     kind,
                     site,
                     static_cast<std::uint32_t>(item->number),
                     static_cast<std::uint32_t>(reach) + 1};
    item_order& items = self.accesses_.order;
    if (!self.code_.releases) {
      // Only the workspace can order anything. Its page is held from here until the update has happened, so
      // the log has the updates in their true order. Its own accesses need no order.
      const bool allowed = self.admit(item, now, base);
      if (owner != self.workspace_) return allowed;
      if (now.reads()) items.atomic_read(now.item, address, ordering);
      if (now.writes()) items.atomic_write(now.item, address, ordering, reach);
      return allowed;
    }
    if (now.reads()) items.atomic_read(now.item, address, ordering);
    const bool allowed = self.admit(item, now, base);
    if (now.writes()) items.atomic_write(now.item, address, ordering, reach);
    return allowed;
  }

  static void on_fence(work_item* item, order ordering, scope reach) {
    of(item).accesses_.order.fence(item->number, ordering, reach);
  }

  static void on_outside_variable(work_item* item, std::uint32_t site, access_kind kind, std::int64_t offset,
                                  std::uint64_t bytes, std::uint64_t variable_bytes) {
    const access now{nullptr, bytes, kind, site, static_cast<std::uint32_t>(item->number)};
    of(item).accesses_.report(access_monitor::out_of_bounds(now), now, [&] {
      return lines{concat("memory: ", bytes, " bytes at offset ", offset,
                          " of a private, captured or constant variable (", variable_bytes, " bytes)")};
    });
  }

  static void on_bad_subscript(work_item* item, std::uint32_t site, const std::byte* address,
                               const std::byte* base, access_kind kind, std::uint32_t dimension,
                               std::int64_t index, std::uint64_t extent) {
    const access now{address, 0, kind, site, static_cast<std::uint32_t>(item->number)};
    of(item).accesses_.report(access_monitor::out_of_bounds(now), now, [&] {
      lines text{dimension == format::array_dimension
                     ? concat("index ", index, " in an array of ", extent)
                     : concat("index ", index, " in dimension ", dimension, ", whose extent is ", extent)};
      if (const block* owner = of(item).block_meant(address, base))
        text.push_back("memory: " + owner->description());
      return text;
    });
  }

  static void on_departure(work_item* item, std::uint32_t site) {
    of(item).departures_[item->sub_group_id * of(item).code_.facts.sub_group_width + item->lane] = site;
  }

  static void on_aborting(work_item* item) { of(item).worker_.found.conclude_early(); }

  static void on_use(work_item* item, std::uint32_t site) { of(item).accesses_.note_use(site, item->number); }

  access_monitor accesses_;
  session& state_;
  const activity& running_;
  const kernel& code_;
  crew::worker& worker_;
  const block* const workspace_;
  std::span<const std::byte> closure_;
  /// The last that were asked about, since finding them takes a lock.
  std::span<const std::byte> constants_;
  std::optional<std::uint32_t> last_refused_item_;
  /// By slot.
  std::vector<std::unique_ptr<block>> locals_;
  /// For each work-item of the group, the branch after which it could reach no more meetings.
  std::vector<std::uint32_t> departures_;
};

work_split split_of(const activity& running) {
  const kernel& code = *running.code;
  const auto& size = running.shape.global_size;
  const std::uint64_t items = size[0] * size[1] * size[2];
  work_split split{items / running.group_size(), running.group_size()};
  // What a work-item acquires depends on which comes first, so such a kernel keeps to one order.
  if (!access_monitor::saturates(running)) return split;
  if (items < items_worth_sharing && code.cycles_per_item * static_cast<float>(items) < cycles_worth_sharing)
    return split;
  split.workers =
      code.code->meeting_sites == 0 ? page_holder::most : borrowed_stacks::most / running.group_size();
  // The first groups saturate the tables that all read, for which the threads would otherwise queue.
  split.lead = std::min<std::uint64_t>(split.units / 256, 1024 / running.group_size());
  // Threads that ran smaller chunks side by side would want the same pages.
  split.chunks = std::max<std::uint64_t>(items / 128, 64);
  return split;
}

}  // namespace

void run_checked(session& state, const activity& running, std::span<const std::byte> closure,
                 const local_sizes& local) {
  *running.code->hooks = launch_monitor::hooks();
  // The runtime lends a workspace to one launch after another, so only its bounds mean anything.
  if (block* const workspace = state.memory.near(running.shape.workspace)) workspace->settled = UINT64_MAX;
  release_log releases;
  const work_split split = split_of(running);
  const std::uint64_t cycles = crew(state, running, split).run([&](crew::worker& worker) {
    launch_monitor(state, running, worker, releases).run(closure, local);
  });
  running.code->cycles_per_item =
      static_cast<float>(cycles) / static_cast<float>(split.units * split.items_per_unit);
}

}  // namespace spoke::backend::check
