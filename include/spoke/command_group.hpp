// Collects one command with everything that it depends on, then submits it.
#pragma once

#include <spoke/api.hpp>
#include <spoke/command.hpp>
#include <spoke/device.hpp>
#include <spoke/kernel.hpp>
#include <spoke/ref.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace spoke {

class constant_values;
class executable_graph;
class kernel;
struct command;

/// Lives on the submitting thread's stack. A USM command with a closure of ordinary size allocates nothing.
/// A group takes one command; a second throws errc::invalid.
class SPOKE_API command_group {
public:
  explicit command_group(queue& target) noexcept;
  command_group(const command_group&) = delete;
  command_group& operator=(const command_group&) = delete;
  ~command_group();

  device& target_device() const noexcept;

  void depend_on(event& earlier);

  /// Makes the command wait for, and see, a buffer's data. Returns where the data will be.
  void* require(buffer_access& access);
  /// What `require` returned for `access`. Throws errc::kernel_argument if it has not been required.
  void* address_of(const buffer_access& access) const;

  /// The accesses required so far for the target device.
  std::vector<ref<buffer_access>> device_accesses() const;

  /// Reserves local memory in each work-group. Returns its offset from __spoke_dynamic_local().
  std::size_t reserve_local(std::size_t bytes, std::size_t alignment);
  void set_scratch_bytes(std::size_t bytes) noexcept;

  /// The name under which tools see the command, in place of the kernel's own. It must outlive `submit`.
  void set_label(const char* label) noexcept;

  /// The largest work-group that this kernel can have on the target device.
  std::size_t max_group_size(kernel_slot& kernel) const;

  /// Copies the closure's bytes.
  void set_kernel(kernel_slot& kernel, const void* closure, std::size_t bytes, const launch_shape& shape);
  /// Null unless the command is a kernel.
  const kernel* kernel_to_run() const noexcept;
  /// The values of specialisation constants. They must outlive `submit`.
  void set_constants(const constant_values& values) noexcept;
  void set_copy(const copy_command& copy);
  /// Copies the pattern.
  void set_fill(const fill_command& fill);
  /// Copies that follow the command as part of it, for regions too irregular for one copy or fill.
  void add_copies(std::vector<copy_command> copies) noexcept;
  void set_prefetch(const prefetch_command& prefetch);
  void set_host_task(std::function<void()> task);
  /// `enqueue` runs when the command is issued, and may only add to the queue's native stream.
  void set_native(std::function<void()> enqueue);
  /// `task` runs on the host when the command has finished, as part of it.
  void set_sequel(std::function<void()> task) noexcept;
  void set_graph(std::shared_ptr<executable_graph> graph);
  /// Makes every access required so far use host memory, whatever its target. Their addresses change.
  void move_accesses_to_host();
  /// Records that the closure holds local memory, which only an nd_range kernel may.
  void note_local_memory_use() noexcept;
  /// Makes the command follow all that the queue holds, if `after_all`, and makes all later ones follow it.
  void set_barrier(bool after_all) noexcept;

  /// Checks the command, compiles its kernel if need be, and queues it, or records it if the queue is
  /// recording. Nothing is queued if this throws.
  ref<event> submit();

private:
  command& get() noexcept { return *reinterpret_cast<command*>(storage_); }
  const command& get() const noexcept { return *reinterpret_cast<const command*>(storage_); }

  void set_payload(const void* bytes, std::size_t size);

  queue& queue_;
  alignas(16) std::byte storage_[512];
  /// Holds a closure or pattern that fits.
  alignas(16) std::byte payload_[1024];
};

}  // namespace spoke
