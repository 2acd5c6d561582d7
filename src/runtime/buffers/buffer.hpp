#pragma once

#include <spoke/buffer.hpp>

#include "runtime/buffers/buffer_storage.hpp"
#include "runtime/buffers/planning.hpp"

#include <optional>

namespace spoke {

/// What the copies of one sycl::buffer share: a range of a storage, and what to do when the last is
/// destroyed.
class buffer final : public counted {
public:
  buffer(ref<buffer_storage> storage, std::size_t begin, std::size_t end, call_site site)
      : storage(std::move(storage)), begin(begin), end(end), site(site) {}
  ~buffer();

  /// A parent outlives its sub-buffers, so that it writes back last.
  ref<buffer> parent;
  const ref<buffer_storage> storage;
  const std::size_t begin;
  const std::size_t end;
  /// Where it was made, since a destructor has no call site.
  const call_site site;

  std::function<void(const void*)> final_data;
  bool write_back = true;
};

/// What the copies of one accessor share.
class buffer_access final : public counted {
public:
  buffer_access(buffer& source, const access_request& request);
  /// Another access to the same part.
  buffer_access(const buffer_access& other, const access_request& request)
      : storage_(other.storage_), begin_(other.begin_), end_(other.end_), request_(request) {}
  ~buffer_access();

  buffer_storage& storage() const { return *storage_; }
  bool on_host() const { return request_.on_host; }
  buffer_use use_on(const device& user) const;
  /// Of the first element accessed.
  void* address_on(device& user) const;

  /// All of the buffer or sub-buffer.
  std::span<std::byte> whole_on(device& user) const;

  /// Makes this a host accessor's access.
  void hold(buffer& source, call_site site);

private:
  const ref<buffer_storage> storage_;
  // SYCL orders accesses by their whole buffer or sub-buffer, however little of it they name.
  const std::size_t begin_;
  const std::size_t end_;
  const access_request request_;

  /// A buffer's destructor would wait for the hold, so the hold keeps the buffer.
  ref<buffer> held_buffer_;
  std::optional<host_hold> hold_;
};

}  // namespace spoke
