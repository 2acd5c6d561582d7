#include <spoke/command_group.hpp>

#include "format/check_abi.hpp"
#include "runtime/buffers/buffer.hpp"
#include "runtime/buffers/user_mutex.hpp"
#include "runtime/commands/preparation.hpp"
#include "runtime/devices/platform.hpp"
#include "runtime/graphs/executable_graph.hpp"
#include "runtime/graphs/recording.hpp"
#include "runtime/kernels/kernel.hpp"
#include "runtime/submission/device_variables.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <cstring>
#include <new>

namespace spoke {
namespace {

template <typename Action>
void set_action(command& work, Action&& chosen) {
  if (!std::holds_alternative<std::monostate>(work.action)) {
    fail(sycl::errc::invalid,
         "A command group holds one kernel, copy or host task, and this one has been given a second. "
         "Submit each in a command group of its own.");
  }
  work.action = std::forward<Action>(chosen);
}

const requirement* find_requirement(const command& work, const buffer_access& access) {
  const auto found =
      std::ranges::find(work.requirements, &access, [](const requirement& r) { return r.access.get(); });
  return found == work.requirements.end() ? nullptr : &*found;
}

ref<event> submit_with_sequel(queue& owner, command& work) {
  command sequel;
  sequel.action = std::exchange(work.sequel, {});
  ref<event> first = submit_prepared(owner, work);
  follow(owner.line(), sequel, *first);
  ref<event> whole = plan_and_submit(owner, sequel);
  if (owner.line().options.profiling) whole->take_times_from(std::move(first));
  return whole;
}

}  // namespace

command_group::command_group(queue& target) noexcept : queue_(target) {
  static_assert(sizeof(command) <= sizeof storage_ && alignof(command) <= 16);
  new (storage_) command;
}

command_group::~command_group() { get().~command(); }

device& command_group::target_device() const noexcept { return queue_.line().target; }

void command_group::depend_on(event& earlier) {
  if (!earlier.node() && !queue_.is_recording()) [[likely]]
    return follow(queue_.line(), get(), earlier);
  get().after.emplace_back(&earlier);
  get().follows_node |= earlier.node() != nullptr;
}

void* command_group::require(buffer_access& access) {
  if (const requirement* known = find_requirement(get(), access)) return access.address_on(*known->where);
  device& where = access.on_host() ? host_device() : target_device();
  void* const address = access.address_on(where);
  get().requirements.reserve(8);
  get().requirements.emplace_back(ref<buffer_access>(&access), &where);
  return address;
}

void* command_group::address_of(const buffer_access& access) const {
  const requirement* const known = find_requirement(get(), access);
  if (!known) {
    fail(sycl::errc::kernel_argument,
         "A command uses an accessor that its command group has not required. "
         "Construct the accessor with this handler, or pass it to handler::require.");
  }
  return access.address_on(*known->where);
}

std::vector<ref<buffer_access>> command_group::device_accesses() const {
  std::vector<ref<buffer_access>> found;
  for (const requirement& needed : get().requirements) {
    if (needed.where == &target_device()) found.push_back(needed.access);
  }
  return found;
}

void command_group::move_accesses_to_host() {
  for (requirement& needed : get().requirements) {
    needed.where = &host_device();
    needed.access->address_on(host_device());
  }
}

std::size_t command_group::reserve_local(std::size_t bytes, std::size_t alignment) {
  // Aligned accessors let a GPU use wide loads.
  alignment = std::clamp<std::size_t>(alignment, 16, local_memory_alignment);
  std::size_t& total = get().local_memory.accessor_bytes;
  const std::size_t offset = round_up(total, alignment);
  // An absurd size is refused at the launch, and must not wrap round before then.
  constexpr std::size_t ceiling = PTRDIFF_MAX / 2;
  total = std::min(offset + std::min(bytes, ceiling), ceiling);
  if (!queue_.line().checker) return offset;
  get().local_accessor_bytes.push_back(bytes);
  return (get().local_accessor_bytes.size() - 1) * format::checked_local_spacing;
}

void command_group::note_local_memory_use() noexcept { get().local_memory.accessor_captured = true; }

void command_group::set_scratch_bytes(std::size_t bytes) noexcept {
  get().local_memory.scratch_bytes = bytes;
}

void command_group::set_label(const char* label) noexcept { get().label = label; }

void command_group::set_barrier(bool after_all) noexcept {
  get().after_all = after_all;
  get().before_all = true;
}

std::size_t command_group::max_group_size(kernel_slot& slot) const {
  return kernel::of(slot).on(target_device()).max_group_size();
}

void command_group::set_payload(const void* bytes, std::size_t size) {
  command& work = get();
  if (size > sizeof payload_) work.own_payload.resize(size);
  std::byte* const place = size > sizeof payload_ ? work.own_payload.data() : payload_;
  std::memcpy(place, bytes, size);
  work.payload = {place, size};
}

void command_group::set_kernel(kernel_slot& slot, const void* closure, std::size_t bytes,
                               const launch_shape& shape) {
  kernel& source = kernel::of(slot);
  set_action(get(), kernel_command{&source, shape});
  if (source.linked().device_variables.empty()) [[likely]]
    return set_payload(closure, bytes);
  const std::vector<std::byte> extended = with_device_addresses(
      source.linked(), {static_cast<const std::byte*>(closure), bytes}, target_device());
  set_payload(extended.data(), extended.size());
}

const kernel* command_group::kernel_to_run() const noexcept {
  const auto* const launch = std::get_if<kernel_command>(&get().action);
  return launch ? launch->source : nullptr;
}

void command_group::set_constants(const constant_values& values) noexcept { get().constants = &values; }

void command_group::set_copy(const copy_command& copy) { set_action(get(), copy); }

void command_group::set_fill(const fill_command& fill) {
  set_action(get(), fill);
  set_payload(fill.pattern, fill.pattern_bytes);
}

void command_group::add_copies(std::vector<copy_command> copies) noexcept {
  get().further_copies = std::move(copies);
}

void command_group::set_prefetch(const prefetch_command& prefetch) { set_action(get(), prefetch); }

void command_group::set_host_task(std::function<void()> task) { set_action(get(), std::move(task)); }

void command_group::set_native(std::function<void()> enqueue) {
  set_action(get(), native_command{std::move(enqueue)});
}

void command_group::set_sequel(std::function<void()> task) noexcept { get().sequel = std::move(task); }

void command_group::set_graph(std::shared_ptr<executable_graph> graph) {
  set_action(get(), graph_command{std::move(graph)});
}

ref<event> command_group::submit() {
  command& work = get();
  if (work.follows_node || queue_.is_recording()) [[unlikely]] {
    if (ref<event> recorded = record(queue_, work)) return recorded;
  }
  if (auto* const nested = std::get_if<graph_command>(&work.action)) [[unlikely]]
    return std::exchange(nested->graph, {})->submit(queue_, work);
  if (!prepare(work, target_device())) work.action = std::monostate{};
  return work.sequel ? submit_with_sequel(queue_, work) : submit_prepared(queue_, work);
}

}  // namespace spoke
