// What a backend offers to programs that also use its driver directly.
#pragma once

#include "backends/interface/backend.hpp"

#include <functional>
#include <optional>

namespace spoke::backend {

/// The contents of a native memory object.
struct borrowed_memory {
  std::size_t bytes = 0;
  // Each copies from the start of the object, and blocks.
  std::function<void(void* to, std::size_t bytes)> read;
  std::function<void(const void* from, std::size_t bytes)> write;
};

/// For drivers whose memory objects are addresses: from `address` to the end of the driver's allocation.
borrowed_memory borrow_by_copying(device& owner, void* address, std::span<std::byte> allocation);

enum class counted_handle { context, queue, event, kernel, program };

/// One device's. Any thread may call. A handle that is returned stays the backend's.
class interop {
public:
  virtual native_handle native_platform() const = 0;
  virtual native_handle native_device() const = 0;
  virtual native_handle native_context() = 0;
  /// The native object for memory that this device allocated, for as long as the result is held.
  virtual std::shared_ptr<void> native_memory(void* address, std::size_t /*bytes*/) {
    return {std::shared_ptr<void>(), address};
  }

  /// This device in a context that the user made, or null if that context does not hold it.
  virtual std::unique_ptr<device> in_context(native_handle context) = 0;
  /// Whether the user's queue may belong to this device and its context.
  virtual bool can_adopt(native_handle /*queue*/) { return true; }
  virtual std::unique_ptr<stream> adopt_stream(native_handle queue) = 0;
  /// Makes the later commands of one of this device's streams wait for the user's event.
  virtual void follow(stream& later, native_handle event) = 0;
  virtual borrowed_memory borrow(native_handle memory) = 0;

  /// Gives the user a reference of their own to a handle, where the driver counts those.
  virtual void retain(counted_handle /*kind*/, native_handle /*handle*/) {}
  /// Keeps the user's kernel or program alive, where the driver counts references.
  virtual std::shared_ptr<void> hold(counted_handle /*kind*/, native_handle handle) {
    return {std::shared_ptr<void>(), handle};
  }
  /// Of the user's kernel, or nothing if that belongs to another context.
  virtual std::optional<std::uint32_t> argument_count(native_handle /*kernel*/) { return std::nullopt; }

protected:
  ~interop() = default;
};

}  // namespace spoke::backend
