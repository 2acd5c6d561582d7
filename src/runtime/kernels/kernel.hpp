#pragma once

#include <spoke/kernel.hpp>

#include "backends/interface/backend.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/kernels/compilation.hpp"
#include "runtime/kernels/constant_values.hpp"
#include "runtime/kernels/images.hpp"
#include "support/kernel_cache.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

namespace spoke {

class kernel;
class specialiser;

/// Whether SPOKE_REPORT is on.
bool reports_wanted();

/// One variant of a kernel, loaded on a device.
struct loaded_variant {
  format::variant promises;
  format::kernel_facts facts;
  std::unique_ptr<backend::kernel> code;
  std::size_t max_group_size;
  std::size_t code_bytes;
  /// It came with the program, so no launch expects to wait for a compiler.
  bool is_ahead_of_time = false;
};

/// A kernel on one device, with the variants compiled so far. Any thread may use it.
class device_kernel {
public:
  /// Throws errc::kernel_not_supported if the device lacks something that the kernel needs.
  device_kernel(const kernel& source, device& target);
  ~device_kernel();

  /// The best code for a checked launch. The first launch of a shape compiles it, or finds it in the cache.
  const loaded_variant& select(const launch_shape& shape, std::span<const std::byte> closure,
                               const constant_values* constants);
  /// The variant that serves such a launch whatever its closure.
  const loaded_variant& base(const launch_shape& shape, const constant_values* constants);

  /// The code that assumes nothing of its launches.
  const loaded_variant& generic();

  /// The largest work-group that any launch may have.
  std::size_t max_group_size() const;

  // The steps from a variant to loaded code.
  std::optional<format::kernel_binary> find_cached(const format::variant& promises) const;
  /// Null unless it is in the cache, and no tool need run.
  std::unique_ptr<loaded_variant> load_if_quick(const format::variant& promises) const;
  void preload_next_time(const format::variant& promises) const;
  compilation compilation_of(const format::variant& promises) const;
  std::unique_ptr<loaded_variant> load(const format::variant& promises,
                                       const format::kernel_binary& compiled) const;

  device& target() const { return device_; }
  const format::kernel_description& description() const;

private:
  /// The code for one launch shape, and the finer variants that have grown from it.
  struct family;

  struct family_key {
    std::array<std::uint32_t, 3> local_size;
    bool small_range;
    const std::vector<format::known_constant>& constants;
  };

  family& family_for(const launch_shape& shape, const constant_values* constants);
  family& family_for(const family_key& key);
  family* find_family(const family_key& key) const;
  /// From the program's ahead-of-time code, else from the cache, else from codegen.
  std::unique_ptr<loaded_variant> first_variant(format::variant promises) const;
  std::unique_ptr<loaded_variant> variant_of(const format::variant& promises,
                                             const format::kernel_binary& compiled,
                                             std::unique_ptr<backend::kernel> code) const;
  /// Null if the program has none that serves. If it has any, `promises` gains that code's arithmetic.
  std::unique_ptr<loaded_variant> load_ahead_of_time(format::variant& promises) const;

  const kernel& source_;
  device& device_;
  const format::target target_;
  std::mutex adding_;
  /// A list that only grows, so that launches read it without a lock.
  std::atomic<family*> families_{nullptr};
  std::atomic<unsigned> family_count_{0};
};

/// A kernel of the program. It is made at its first launch and never destroyed. Any thread may use it.
class kernel {
public:
  static kernel& of(kernel_slot& slot);
  explicit kernel(linked_kernel linked, const void* anchor = nullptr);

  const format::kernel_description& description() const { return linked_.description; }
  const std::string& name() const { return description().name; }
  const linked_kernel& linked() const { return linked_; }
  /// The size of its variables in local memory.
  std::uint64_t static_local_bytes() const { return static_local_bytes_; }

  /// Stands for its name.
  const void* anchor() const { return anchor_; }
  /// Those of the values that it uses.
  std::vector<format::known_constant> constants_among(const constant_values& values) const;

  device_kernel& on(device& target);

private:
  const linked_kernel linked_;
  const void* const anchor_;
  std::uint64_t static_local_bytes_ = 0;
  std::array<device_kernel*, max_devices> devices_{};
};

}  // namespace spoke
