#include "runtime/buffers/buffer_storage.hpp"

#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/platform.hpp"
#include "runtime/memory/allocations.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"

namespace spoke {

SPOKE_DEFINE_COUNTED(buffer_storage)

void prune_events::operator()(std::vector<ref<event>>& events) const {
  std::vector<ref<event>> latest;
  std::erase_if(events, [&](const ref<event>& candidate) {
    if (candidate->line() && candidate->line()->checker) return false;
    if (candidate->is_known_complete()) return true;
    if (candidate->current_stage() != event::stage::issued) return false;
    const auto rival =
        std::ranges::find(latest, candidate->line(), [](const ref<event>& e) { return e->line(); });
    if (rival == latest.end()) {
      latest.push_back(candidate);
    } else if ((*rival)->sequence() < candidate->sequence()) {
      *rival = candidate;
    }
    return true;
  });
  events.insert(events.end(), latest.begin(), latest.end());
}

bool prune_events::is_under_way(const ref<event>& command) {
  // The checking device would take a needless dependency for one that the program asked for.
  if (command->line() && command->line()->checker) return false;
  return command->is_known_complete() || command->current_stage() == event::stage::issued;
}

memory_id memory_of(const device& user) {
  return user.uses_host_memory() ? host_memory : first_device_memory + user.number();
}

queue& transfer_queue(device& carrier) {
  struct slot {
    std::once_flag made;
    ref<queue> held;
  };
  slot& own = immortal<std::array<slot, max_devices>>()[carrier.number()];
  std::call_once(own.made, [&] {
    own.held = make_ref<queue>(carrier, carrier.owner().default_context(), queue_options{});
  });
  return *own.held;
}

buffer_storage::buffer_storage(std::size_t bytes, buffer_source source)
    : bytes_(bytes), source_(std::move(source)), plan_(bytes), in_place_(source_.data && source_.writable) {
  if (source_.data) plan_.set_initial(in_place_ ? host_memory : origin_memory);
}

buffer_storage::~buffer_storage() {
  report_failure_of("releasing a buffer", [this] {
    std::vector<ref<event>> users = plan_.users_of(0, bytes_);
    prune_events{}(users);
    // Only the end of a host access can still be pending, since a command keeps its buffers until it is
    // issued.
    for (const ref<event>& user : users) {
      if (user->line()) user->wait({"sycl::buffer: release its memory"});
    }
    for (const copy& held : copies_) {
      if (held.memory == host_memory && in_place_) continue;
      if (held.memory == host_memory && source_.allocator.deallocate) {
        source_.allocator.deallocate(held.address);
      } else {
        deallocate(held.address);
      }
    }
  });
}

const buffer_storage::copy* buffer_storage::find(memory_id memory) const {
  const auto found = std::ranges::find(copies_, memory, &copy::memory);
  return found == copies_.end() ? nullptr : &*found;
}

std::byte* buffer_storage::address_on(device& user) {
  if (bytes_ == 0) return nullptr;
  const memory_id memory = memory_of(user);
  const std::lock_guard lock(mutex_);
  if (const copy* known = find(memory)) return known->address;

  void* address = nullptr;
  if (memory == host_memory && in_place_) {
    address = const_cast<void*>(source_.data);
  } else if (memory == host_memory && source_.allocator.allocate) {
    address = source_.allocator.allocate();
    if (!address)
      fail(sycl::errc::memory_allocation, "A buffer's allocator returned null for ", bytes_, " bytes.");
  } else {
    address = allocate(user, bytes_, "a buffer");
  }
  return copies_.emplace_back(memory, &user, static_cast<std::byte*>(address)).address;
}

void buffer_storage::stop_working_in_place() {
  const std::lock_guard lock(mutex_);
  if (!in_place_ || !copies_.empty() || source_.must_work_in_place) return;
  in_place_ = false;
  plan_.set_initial(origin_memory);
}

std::byte* buffer_storage::address_in(memory_id memory) {
  if (memory == origin_memory) return static_cast<std::byte*>(const_cast<void*>(source_.data));
  if (memory == host_memory) return address_on(host_device());
  const std::lock_guard lock(mutex_);
  return find(memory)->address;
}

void buffer_storage::prepare(const buffer_use& use) {
  if (use.writes) written_ = true;
  plan_.preview(use, [this](const buffer_move& move) {
    address_in(move.from);
    address_in(move.to);
    transfer_queue(carrier_of(move));
  });
}

device& buffer_storage::carrier_of(const buffer_move& move) {
  // Of two peers, it is the destination that reaches the source.
  const memory_id memory = move.to >= first_device_memory ? move.to : move.from;
  if (memory < first_device_memory) return host_device();
  const std::lock_guard lock(mutex_);
  return *find(memory)->owner;
}

copy_command buffer_storage::copy_for(const buffer_move& move) {
  return {address_in(move.to) + move.begin, address_in(move.from) + move.begin, move.end - move.begin};
}

}  // namespace spoke
