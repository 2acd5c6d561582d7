// What an OpenCL device and a Level Zero device have in common: everything but the calls to the driver.
#pragma once

#include "backends/interface/backend.hpp"
#include "backends/interface/interop.hpp"
#include "backends/spirv/messages.hpp"
#include "backends/spirv/stream.hpp"

#include <map>

namespace spoke::backend::spirv {

/// What the driver said when the device was found.
struct description {
#define SPOKE_DEVICE_PROPERTY(name, type, when) type name{};
#include <spoke/device_properties.def>
#undef SPOKE_DEVICE_PROPERTY

  format::spirv_features features;
  /// Whether `float` division and square roots can be rounded correctly.
  bool exact_division = false;
  bool uses_host_memory = false;
  /// Why Spoke cannot use it, or empty.
  std::string obstacle;

  void set_type(sycl::info::device_type type);
  /// Adds those whose condition is not 0.
  void add_aspects(std::initializer_list<std::pair<sycl::aspect, unsigned>> candidates);
  /// Intel's GPU drivers stop at 4 GiB, unless each larger allocation and every module asks for more.
  void allow_large_allocations();
  /// Set by that, to the size beyond which an allocation must ask.
  std::optional<std::uint64_t> usual_allocation_limit;
  bool must_ask_for(std::size_t bytes) const { return bytes > usual_allocation_limit.value_or(UINT64_MAX); }

  /// Fills in what follows from the driver's sub-group sizes and its limit on parameters. `features` must
  /// have its version.
  void adopt_limits(std::span<const std::size_t> driver_sub_group_sizes, std::size_t parameter_bytes);
};

/// Whether the kernel shows any GPU. It takes microseconds, where asking a driver takes a good part of a
/// second.
bool machine_has_gpu();

/// Answers every query from a description.
class described_device : public backend::device {
public:
  explicit described_device(description found) : found_(std::move(found)) {}

#define SPOKE_DEVICE_PROPERTY(name, type, when) \
  type name() const override { return found_.name; }
#include <spoke/device_properties.def>
#undef SPOKE_DEVICE_PROPERTY

  bool uses_host_memory() const final { return found_.uses_host_memory; }
  std::string obstacle() const final { return found_.obstacle; }
  format::target target() const final { return {format::target_kind::spirv, {}, 0, {}, found_.features}; }
  bool runs_code_for(const format::target& other) const final;

protected:
  const description& found() const { return found_; }

private:
  const description found_;
};

class device : public described_device, public backend::interop {
public:
  static constexpr std::size_t most_parameter_bytes = 4096;

  device(description found, std::size_t longest_pattern)
      : described_device(std::move(found)), longest_pattern(longest_pattern) {}

  /// Neither driver says, so this counts only what Spoke has allocated.
  std::uint64_t free_memory() const final {
    return global_mem_size() - std::min(allocated_.load(), global_mem_size());
  }
  backend::interop* interop() final { return this; }

  void* allocate(sycl::usm::alloc kind, std::size_t bytes, std::size_t alignment) final;
  void deallocate(sycl::usm::alloc kind, void* address, std::size_t bytes) final;

  std::unique_ptr<backend::stream> create_stream() final { return adopt_stream(nullptr); }
  std::unique_ptr<backend::stream> adopt_stream(native_handle queue) final;
  void synchronize() final;

  /// The driver's own binary is kept in the kernel cache too.
  std::unique_ptr<backend::kernel> load(const format::kernel_description& description,
                                        const format::kernel_binary& binary) final;

  /// The most bytes in a pattern that the driver fills with.
  const std::size_t longest_pattern;
  messages posted;

  /// Whether the address is in memory from `allocate`.
  bool has_allocated(const void* address);

protected:
  /// Every driver gives it; more takes padding.
  static constexpr std::size_t driver_alignment = 128;

  struct build_request {
    std::string_view code;
    /// Whether `code` is what the driver made of the SPIR-V before.
    bool is_native;
    const std::string& entry;
    /// If it is not null, it takes the driver's binary.
    std::string* native;
  };

private:
  /// Null if memory is short.
  virtual void* allocate_block(sycl::usm::alloc kind, std::size_t bytes) = 0;
  virtual void free_block(void* start) = 0;
  /// On the user's queue, or on a new one if that is null.
  virtual std::shared_ptr<channel> open_channel(native_handle queue) = 0;
  /// Sets the kernel's largest group. If the driver refuses the code, throws errc::build with its log.
  virtual std::unique_ptr<kernel> build(const build_request& request) = 0;

  std::unique_ptr<kernel> build_or_reuse(const format::kernel_binary& binary);

  std::atomic<std::uint64_t> allocated_{0};
  std::mutex mutex_;
  struct block {
    /// As the driver gave it.
    void* start;
    std::size_t bytes;
  };
  /// By the address that was given out. They descend, so that lower_bound finds the one around an address.
  std::map<const void*, block, std::greater<>> blocks_;
  std::mutex channels_mutex_;
  /// Those that no stream holds any more stay until they have drained.
  std::vector<std::shared_ptr<channel>> channels_;
};

}  // namespace spoke::backend::spirv
