// Kernels and bundles that pass between SYCL and a driver, and the launch of those from the driver.
#include <sycl/backend.hpp>

#include "runtime/commands/queue.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/devices/interop.hpp"
#include "runtime/kernels/kernel.hpp"
#include "support/error.hpp"
#include "support/immortal.hpp"
#include "sycl/bundle.hpp"
#include "sycl/handler_extras.hpp"
#include "sycl/native_handles.hpp"

#include <algorithm>
#include <mutex>
#include <span>

namespace sycl {

using detail::backdoor;
using spoke::backend::counted_handle;
using spoke::backend::native_argument;
using spoke::backend::native_launch;

namespace {

/// A driver's kernel holds its arguments until it is launched.
struct launching : std::mutex {};

std::vector<std::byte> bytes_of(const void* value, std::size_t size) {
  const std::span all(static_cast<const std::byte*>(value), size);
  return {all.begin(), all.end()};
}

spoke::ref<spoke::bundle> bundle_without_ids(const context& owner) {
  return spoke::make_ref<spoke::bundle>(owner, owner.get_devices(), std::vector<kernel_id>(),
                                        spoke::constant_values());
}

template <int D>
native_launch launch_over(const nd_range<D>& space) {
  native_launch launch{.shape = detail::shape_of(space), .has_group_size = true};
  for (int d = 0; d < D; ++d) {
    launch.offset[D - 1 - d] = space.get_offset()[d];
    const std::size_t global = space.get_global_range()[d];
    const std::size_t local = space.get_local_range()[d];
    if (global != 0 && (local == 0 || global % local != 0)) {
      spoke::fail(errc::nd_range, "A work-group size of ", local, " does not divide the global size ", global,
                  " in dimension ", d, ". Round the global size up.");
    }
  }
  return launch;
}

}  // namespace

struct detail::native_kernel {
  static spoke::backend::kernel& code_of(const kernel& object) {
    return *object.on(object.get_context().get_devices().front()).generic().code;
  }
  static const std::shared_ptr<spoke::native_kernel>& given_as(const kernel& object) {
    return object.impl_->from_make_kernel;
  }

  static void launch(handler& group, const kernel& object, native_launch request) {
    const std::shared_ptr<spoke::native_kernel>& given = given_as(object);
    if (!given) {
      spoke::fail(errc::invalid, "Kernel '", object.id_.get_name(),
                  "' is a C++ function, which captures its arguments. Submit the function itself.");
    }
    const spoke::timeline& line = group.queue_.line();
    if (&backdoor::impl(object.get_context()) != line.owner.get())
      spoke::fail(errc::invalid, "The kernel belongs to another context. Give make_kernel the queue's.");

    auto& arguments = extras_of(group).arguments;
    for (std::uint32_t index = 0; index < given->argument_count; ++index) {
      if (!arguments.contains(static_cast<int>(index)))
        spoke::fail(errc::kernel_argument, "The native kernel's argument ", index, " needs set_arg first.");
    }
    if (arguments.size() != given->argument_count) {
      spoke::fail(errc::kernel_argument, "The native kernel takes ", given->argument_count,
                  " arguments, and has been given ", arguments.size(), '.');
    }
    if (std::ranges::count(request.shape.global, 0) != 0) return;

    request.kernel = given->handle.get();
    group.set_interop_task([given, request, arguments](interop_handle& task) mutable {
      for (auto& [index, entry] : arguments) {
        auto& [argument, access] = entry;
        if (access) {
          void* const memory = task.native_memory(task.get_backend(), access);
          argument.bytes = bytes_of(static_cast<const void*>(&memory), sizeof memory);
        }
        request.arguments.push_back(argument);
      }
      const std::lock_guard lock(spoke::immortal<launching>());
      spoke::timeline::of_running_command->stream->run_native(request);
    });
  }
};

void* detail::native_of(backend expected, const kernel& object) {
  spoke::backend::interop& driver = spoke::interop_of(first_device(object.get_context()), expected);
  const auto& given = native_kernel::given_as(object);
  return retained(driver, counted_handle::kernel,
                  given ? given->handle.get() : native_kernel::code_of(object).native());
}

std::vector<void*> detail::native_of(backend expected, const executable_bundle& object) {
  spoke::backend::interop& driver = spoke::interop_of(first_device(object.get_context()), expected);
  std::vector<void*> programs;
  if (void* given = backdoor::impl(object).native_program.get()) programs.push_back(given);
  for (const kernel_id& id : object.get_kernel_ids()) {
    if (!is_compatible({id}, object.get_context().get_devices().front())) continue;
    programs.push_back(native_kernel::code_of(object.get_kernel(id)).native_program());
  }
  for (void* program : programs) driver.retain(counted_handle::program, program);
  return programs;
}

detail::executable_bundle detail::bundle_of(backend wanted, void* native, const context& owner) {
  require_handle(native, "program");
  spoke::ref<spoke::bundle> made = bundle_without_ids(owner);
  made->native_program = spoke::interop_of(first_device(owner), wanted).hold(counted_handle::program, native);
  return executable_bundle(bundle_base(std::move(made)));
}

kernel detail::kernel_of(backend wanted, void* native, const context& owner,
                         const executable_bundle* source) {
  require_handle(native, "kernel");
  spoke::backend::interop& driver = spoke::interop_of(first_device(owner), wanted);
  const std::optional<std::uint32_t> count = driver.argument_count(native);
  if (!count || (source && source->get_context() != owner))
    spoke::fail(errc::invalid,
                "The native kernel belongs to another context. Build it in get_native(context).");
  const spoke::ref<spoke::bundle> made = bundle_without_ids(owner);
  if (source) made->native_program = backdoor::impl(*source).native_program;
  made->from_make_kernel = std::make_shared<spoke::native_kernel>();
  made->from_make_kernel->handle = driver.hold(counted_handle::kernel, native);
  made->from_make_kernel->argument_count = *count;
  return backdoor::make<kernel>(made, backdoor::make<kernel_id>(made->from_make_kernel->slot));
}

void handler::set_value_argument(int index, const void* value, std::size_t bytes, bool is_usm_pointer) {
  const auto what = is_usm_pointer ? native_argument::kind::usm_pointer : native_argument::kind::value;
  detail::extras_of(*this).arguments[index] = {{what, bytes_of(value, bytes)}, nullptr};
}

void handler::set_buffer_argument(int index, spoke::buffer_access* access) {
  require_access(access);
  detail::extras_of(*this).arguments[index] = {
      {native_argument::kind::value, std::vector<std::byte>(sizeof(void*))}, access};
}

void handler::set_local_argument(int index, std::size_t bytes) {
  // The drivers refuse a size of 0.
  detail::extras_of(*this).arguments[index] = {
      {native_argument::kind::local_memory, {}, std::max<std::size_t>(bytes, 1)}, nullptr};
}

void handler::single_task(kernel native) { detail::native_kernel::launch(*this, native, {}); }

#define SPOKE_PARALLEL_FOR(D)                                                          \
  void handler::parallel_for(range<D> extent, kernel native) {                         \
    detail::native_kernel::launch(*this, native, {.shape = detail::shape_of(extent)}); \
  }                                                                                    \
  void handler::parallel_for(nd_range<D> space, kernel native) {                       \
    detail::native_kernel::launch(*this, native, launch_over(space));                  \
  }
SPOKE_PARALLEL_FOR(1)
SPOKE_PARALLEL_FOR(2)
SPOKE_PARALLEL_FOR(3)

}  // namespace sycl
