// Buffers as bytes: what sycl::buffer and the accessors forward to.
#pragma once

#include <spoke/api.hpp>
#include <spoke/call_site.hpp>
#include <spoke/ref.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>

namespace spoke {

/// Of the memory that the runtime provides. It is that of the widest sycl::vec.
inline constexpr std::size_t buffer_alignment = 128;

/// Provides a buffer's host memory. If it is empty, the runtime does.
struct host_allocator {
  std::function<void*()> allocate;
  std::function<void(void*)> deallocate;
};

struct buffer_source {
  /// The initial data, which the buffer borrows until it is destroyed, or null.
  const void* data = nullptr;
  /// Whether results go back to `data`. Commands on the host then work on it in place.
  bool writable = false;
  /// They do so even if writing back is turned off.
  bool must_work_in_place = false;
  /// Keeps `data` alive.
  std::shared_ptr<const void> owner;
  host_allocator allocator;
  /// The user's, which is held while a command uses the buffer.
  std::mutex* mutex = nullptr;
};

SPOKE_API ref<buffer> make_buffer(std::size_t bytes, buffer_source source, call_site site);
SPOKE_API ref<buffer> make_sub_buffer(buffer& parent, std::size_t offset, std::size_t bytes, call_site site);

/// Replaces where the data goes when a buffer that was written is destroyed. An empty function means nowhere.
SPOKE_API void set_final_data(buffer&, std::function<void(const void* data)> write);
SPOKE_API void set_write_back(buffer&, bool enabled);

struct access_request {
  /// From the start of the buffer to the first element that is accessed.
  std::size_t offset = 0;
  bool writes = false;
  /// True if it overwrites the whole buffer without reading it.
  bool discards = false;
  /// Whether the host uses the data, and not the device of the command that requires it.
  bool on_host = false;
};

/// An access for commands to require.
SPOKE_API ref<buffer_access> make_access(buffer&, const access_request& request);

/// Blocks until the host may use the data, and sets `address` to it. Conflicting commands wait until the
/// access is destroyed.
SPOKE_API ref<buffer_access> make_host_access(buffer&, const access_request& request, call_site site,
                                              void*& address);

}  // namespace spoke
