#include "backends/check/launch_monitor.hpp"

#include "backends/check/access_monitor.hpp"
#include "backends/cpu/reference_executor.hpp"
#include "support/error.hpp"

namespace spoke::backend::check {
namespace {

using format::access_kind;
using format::meeting_kind;
using format::work_item;
using lines = std::vector<std::string>;

/// A pointer below this was null before an index was added.
constexpr std::uintptr_t null_page_bytes = 4096;

class launch_monitor final : public execution_observer {
public:
  launch_monitor(session& state, const activity& running)
      : accesses_(state, running),
        state_(state),
        running_(running),
        code_(*running.code),
        departures_(running.group_size()) {
    *code_.hooks = {{on_read<1>, on_read<2>, on_read<4>, on_read<8>, on_read<16>, on_read<0>},
                    {on_write<1>, on_write<2>, on_write<4>, on_write<8>, on_write<16>, on_write<0>},
                    on_atomic,
                    on_fence,
                    on_outside_variable,
                    on_bad_subscript,
                    on_departure,
                    on_aborting,
                    on_use};
    current = this;
  }
  launch_monitor(const launch_monitor&) = delete;
  launch_monitor& operator=(const launch_monitor&) = delete;
  ~launch_monitor() override {
    for (std::size_t slot = 0; slot < locals_.size(); ++slot) state_.memory.set_local(slot, nullptr);
  }

  void run(std::span<const std::byte> closure, const local_sizes& local) {
    format::launch_parameters parameters = running_.shape;
    const format::cpu_arena arena = lay_out(local, parameters);
    // The runtime lends a workspace to one launch after another, so only its bounds mean anything.
    if (block* const workspace = state_.memory.near(parameters.workspace)) workspace->settled = UINT64_MAX;

    const aligned_closure copy(*code_.code, closure.data());
    closure_ = {copy.data(), closure.size()};
    const std::uint64_t items =
        parameters.global_size[0] * parameters.global_size[1] * parameters.global_size[2];
    run_reference_kernel(*code_.code, copy.data(), parameters, 0, items / running_.group_size(), arena,
                         *this);
    accesses_.conclude();
  }

private:
  /// The hooks have no other way to find it, and one launch runs at a time.
  static inline launch_monitor* current = nullptr;

  void add_local(std::size_t bytes, std::string title) {
    const std::size_t slot = locals_.size();
    if (slot == heap::local_slot_count) {
      fail(sycl::errc::memory_allocation, "The checking device takes at most ", slot,
           " local accessors and variables in a kernel. Merge some of those in '", code_.description.name,
           "'.");
    }
    state_.memory.set_local(
        slot, &locals_.emplace_back(state_.memory.local_slot(slot), bytes, std::move(title), false));
  }

  /// Gives each piece of local memory a slot of its own, where the kernel and the accessors expect it.
  format::cpu_arena lay_out(const local_sizes& local, format::launch_parameters& parameters) {
    for (const format::local_variable& variable : code_.facts.check.local_variables) {
      add_local(variable.bytes, "local variable " + variable.symbol);
    }
    const format::cpu_arena arena{state_.memory.local_slot(0), state_.memory.local_slot(locals_.size()),
                                  nullptr};
    for (std::size_t i = 0; i < local.accessors.size(); ++i)
      add_local(local.accessors[i], concat("local accessor ", i + 1));
    if (local.scratch != 0 || code_.description.needs.uses_scratch)
      add_local(local.scratch, "local scratch memory");
    parameters.scratch_offset = local.accessors.size() * format::checked_local_spacing;
    parameters.dynamic_local_bytes = parameters.scratch_offset + local.scratch;
    return arena;
  }

  void begin_group(std::uint64_t first_item) override {
    accesses_.order.begin_group(first_item);
    accesses_.group_has_diverged = false;
    if (locals_.empty()) return;
    ++state_.clock;
    settle_local_memory();
    for (block& local : locals_) local.forget_writes();
  }

  void settle_local_memory() {
    for (block& local : locals_) local.settled = state_.clock;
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
    state_.found.add(key, findings::treatment::ordinary, [&] {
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
  bool is_private(work_item* item, const std::byte* address) const {
    return item->space_of(item, address) == address_space::work_item ||
           (address >= closure_.data() && address < closure_.data() + closure_.size()) ||
           kernel::is_constant(address);
  }

  /// The pointer says more than the address does, except in local memory, whose pieces share one pointer.
  const block* block_meant(const std::byte* address, const std::byte* base) const {
    const heap& memory = state_.memory;
    const block* const nearest = memory.near(address);
    return memory.near(base) == nullptr || (memory.is_local(base) && nearest != nullptr) ? nearest
                                                                                         : memory.near(base);
  }

  bool admit(work_item* item, const access& now, const std::byte* base) {
    if (now.bytes == 0) return true;
    block* const owner = state_.memory.near(now.address);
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
      return current->admit(item, {address, bytes, kind, site, static_cast<std::uint32_t>(item->number)},
                            base);
    } else {
      return current->accesses_.try_touch<Bytes, false>(address, site, item->number) ||
             on_read<0>(item, site, address, base, kind, Bytes);
    }
  }

  template <std::size_t Bytes>
  [[gnu::noinline]] static bool on_write(work_item* item, std::uint32_t site, const std::byte* address,
                                         const std::byte* base, const std::byte* value, std::uint64_t bytes) {
    if constexpr (Bytes == 0) {
      return current->admit(
          item,
          {address, bytes, access_kind::write, site, static_cast<std::uint32_t>(item->number), 0, value},
          base);
    } else {
      return current->accesses_.try_touch<Bytes, true>(address, site, item->number) ||
             on_write<0>(item, site, address, base, value, Bytes);
    }
  }

  static bool on_atomic(work_item* item, std::uint32_t site, const std::byte* address, const std::byte* base,
                        access_kind kind, std::uint64_t bytes, order ordering, scope reach) {
    // A narrow value is updated within its word, which may be an allocation's last and partial one.
    const block* const owner = current->state_.memory.near(address);
    if (owner != nullptr && bytes == 4 && owner->room_at(address) != 0)
      bytes = std::min(bytes, owner->room_at(address));
    const access now{address,
                     bytes,
                     kind,
                     site,
                     static_cast<std::uint32_t>(item->number),
                     static_cast<std::uint32_t>(reach) + 1};
    item_order& items = current->accesses_.order;
    if (now.reads()) items.atomic_read(now.item, address, ordering);
    const bool allowed = current->admit(item, now, base);
    if (now.writes()) items.atomic_write(now.item, address, ordering, reach);
    return allowed;
  }

  static void on_fence(work_item* item, order ordering, scope reach) {
    current->accesses_.order.fence(item->number, ordering, reach);
  }

  static void on_outside_variable(work_item* item, std::uint32_t site, access_kind kind, std::int64_t offset,
                                  std::uint64_t bytes, std::uint64_t variable_bytes) {
    const access now{nullptr, bytes, kind, site, static_cast<std::uint32_t>(item->number)};
    current->accesses_.report(access_monitor::out_of_bounds(now), now, [&] {
      return lines{concat("memory: ", bytes, " bytes at offset ", offset,
                          " of a private, captured or constant variable (", variable_bytes, " bytes)")};
    });
  }

  static void on_bad_subscript(work_item* item, std::uint32_t site, const std::byte* address,
                               const std::byte* base, access_kind kind, std::uint32_t dimension,
                               std::int64_t index, std::uint64_t extent) {
    const access now{address, 0, kind, site, static_cast<std::uint32_t>(item->number)};
    current->accesses_.report(access_monitor::out_of_bounds(now), now, [&] {
      lines text{dimension == format::array_dimension
                     ? concat("index ", index, " in an array of ", extent)
                     : concat("index ", index, " in dimension ", dimension, ", whose extent is ", extent)};
      if (const block* owner = current->block_meant(address, base))
        text.push_back("memory: " + owner->description());
      return text;
    });
  }

  static void on_departure(work_item* item, std::uint32_t site) {
    current->departures_[item->sub_group_id * current->code_.facts.sub_group_width + item->lane] = site;
  }

  static void on_aborting(work_item* /*item*/) { current->accesses_.conclude(); }

  static void on_use(work_item* item, std::uint32_t site) { current->accesses_.note_use(site, item->number); }

  access_monitor accesses_;
  session& state_;
  const activity& running_;
  const kernel& code_;
  std::span<const std::byte> closure_;
  std::optional<std::uint32_t> last_refused_item_;
  /// By slot.
  std::deque<block> locals_;
  /// For each work-item of the group, the branch after which it could reach no more meetings.
  std::vector<std::uint32_t> departures_;
};

}  // namespace

void run_checked(session& state, const activity& running, std::span<const std::byte> closure,
                 const local_sizes& local) {
  launch_monitor(state, running).run(closure, local);
}

}  // namespace spoke::backend::check
