#pragma once

#include <spoke/device.hpp>
#include <spoke/ref.hpp>

#include "backends/interface/backend.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

namespace spoke {

class platform;

/// Buffers keep a bit for each device's memory, beside two for the host's.
inline constexpr std::uint32_t max_devices = 62;

/// Those that follow from what else a backend says.
void add_derived_aspects(const backend::device& driver, std::vector<sycl::aspect>& aspects);

namespace caching {

template <typename T, T (backend::device::*Query)() const>
class up_front {
public:
  explicit up_front(const backend::device& driver) : value_((driver.*Query)()) {
    if constexpr (std::is_same_v<T, std::vector<sycl::aspect>>) add_derived_aspects(driver, value_);
  }
  const T& operator()() const { return value_; }

private:
  T value_;
};

template <typename T, T (backend::device::*Query)() const>
class first_use {
public:
  explicit first_use(const backend::device& driver) : driver_(driver) {}
  const T& operator()() const {
    if (!known_.load(std::memory_order_acquire)) [[unlikely]]
      ask();
    return value_;
  }

private:
  [[gnu::noinline]] void ask() const {
    const std::lock_guard lock(mutex_);
    if (known_.load(std::memory_order_relaxed)) return;
    value_ = (driver_.*Query)();
    known_.store(true, std::memory_order_release);
  }

  const backend::device& driver_;
  mutable std::mutex mutex_;
  mutable std::atomic<bool> known_{false};
  mutable T value_{};
};

template <typename T, T (backend::device::*Query)() const>
class never {
public:
  explicit never(const backend::device& driver) : driver_(driver) {}
  T operator()() const { return (driver_.*Query)(); }

private:
  const backend::device& driver_;
};

}  // namespace caching

/// A backend's device with its information cached. It is never destroyed, and any thread may use it.
class device {
  const std::unique_ptr<backend::device> driver_;

public:
  device(std::unique_ptr<backend::device> driver, platform& owner, std::uint32_t ordinal,
         device* original = nullptr);

  // `device.max_work_group_size()` and so on.
#define SPOKE_DEVICE_PROPERTY(name, type, when) \
  const caching::when<type, &backend::device::name> name{*driver_};
#include <spoke/device_properties.def>
#undef SPOKE_DEVICE_PROPERTY

  backend::device& driver() const { return *driver_; }
  platform& owner() const { return owner_; }
  /// The device that users see. That is this one, unless this stands for it in a context of the user's own.
  device& original() const { return original_; }
  /// Its position among its backend's devices.
  std::uint32_t ordinal() const { return ordinal_; }
  /// Unique in the process, and below max_devices.
  std::uint32_t number() const { return number_; }
  /// As SPOKE_DEVICE spells it, such as `cuda:1`.
  std::string selector() const;
  /// For messages: the selector and the name.
  std::string title() const;

  bool has(sycl::aspect aspect) const {
    const auto bit = static_cast<unsigned>(aspect);
    return bit < 64 && (aspect_bits_ >> bit & 1) != 0;
  }
  bool uses_host_memory() const { return uses_host_memory_; }

  /// Lets its kernels use the memory of `peer`, or stops them. Returns false if that was so already.
  bool set_reach(device& peer, bool allowed);
  /// A bit for the number of each device that it has been let reach.
  std::uint64_t peers() const { return peers_.load(std::memory_order_relaxed); }

private:
  platform& owner_;
  device& original_;
  const std::uint32_t ordinal_;
  const std::uint32_t number_;
  const bool uses_host_memory_;
  std::uint64_t aspect_bits_ = 0;
  std::atomic<std::uint64_t> peers_{0};
};

/// From now on, users are told of no sub-group size above the one that kernels get unless they require
/// another.
void hide_wide_sub_groups();

const char* name_of(sycl::aspect aspect);

}  // namespace spoke
