#pragma once

#include <spoke/ref.hpp>

#include "runtime/backend.hpp"

#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace spoke {

/// A backend and its devices. The driver is opened when they are first wanted. Any thread may use it.
class platform {
public:
  platform(std::string_view backend_name, sycl::backend backend, backend::discovery (*discover)())
      : backend_name_(backend_name), backend_(backend), discover_(discover) {}

  std::string_view backend_name() const { return backend_name_; }
  sycl::backend backend() const { return backend_; }

  const std::vector<device*>& devices();
  /// Its names, and the reason if there are no devices.
  const backend::discovery& details();
  /// Holds all the devices, of which there must be some.
  context& default_context();

private:
  void open();

  const std::string_view backend_name_;
  const sycl::backend backend_;
  backend::discovery (*const discover_)();
  std::once_flag opened_;
  backend::discovery details_;
  std::vector<device*> devices_;
  ref<context> default_context_;
};

/// One for each backend, the most preferred first.
std::span<platform> all_platforms();

/// The CPU, which also owns the host's memory.
device& host_device();

}  // namespace spoke
