#include "runtime/submission/device_variables.hpp"

#include <spoke/command_group.hpp>

#include "runtime/buffers/buffer_storage.hpp"
#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/memory/allocations.hpp"
#include "support/immortal.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <tuple>

namespace spoke {
namespace {

struct device_copies {
  std::mutex mutex;
  /// A library that is unloaded may leave its address to a variable of another size.
  std::map<std::tuple<const void*, std::size_t, const device*>, std::byte*> addresses;
};

}  // namespace

std::byte* device_copy_of(const void* variable, std::size_t bytes, device& target) {
  auto& all = immortal<device_copies>();
  const std::lock_guard lock(all.mutex);
  std::byte*& address = all.addresses[{variable, bytes, &target}];
  if (!address) {
    std::byte* const made = allocate(target, bytes, "a device_global");
    command_group copy(transfer_queue(target));
    copy.set_copy({made, variable, bytes});
    copy.submit()->wait({"sycl::device_global: initialise"});
    address = made;
  }
  return address;
}

std::vector<std::byte> with_device_addresses(const linked_kernel& kernel, std::span<const std::byte> closure,
                                             device& target) {
  std::vector<std::byte> extended(closure.begin(), closure.end());
  extended.resize(kernel.description.closure_size);
  for (std::size_t i = 0; i < kernel.device_variables.size(); ++i) {
    const variable_record& variable = kernel.device_variables[i];
    const std::byte* const address = device_copy_of(variable.address, variable.bytes, target);
    std::memcpy(&extended[kernel.description.offset_of_device_variable(i)], &address, sizeof address);
  }
  return extended;
}

}  // namespace spoke
