// Contexts, and the exceptions that carry one.
#include <sycl/context.hpp>

#include "runtime/devices/context.hpp"
#include "runtime/devices/device.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace sycl {

using detail::backdoor;

namespace {

std::vector<spoke::device*> distinct(const std::vector<device>& devices) {
  std::vector<spoke::device*> members;
  for (const device& member : devices) {
    if (std::ranges::count(members, &backdoor::impl(member)) == 0) members.push_back(&backdoor::impl(member));
  }
  return members;
}

template <typename Value>
std::vector<Value> common_to(const spoke::context& subject,
                             std::vector<Value> (*capabilities)(const spoke::device&)) {
  std::vector<Value> common = capabilities(*subject.devices().front());
  for (const spoke::device* member : subject.devices()) {
    const std::vector<Value> own = capabilities(*member);
    std::erase_if(common, [&](Value value) { return std::ranges::count(own, value) == 0; });
  }
  return common;
}

}  // namespace

context::context(const device& only, const property_list& properties)
    : context(only, async_handler(), properties) {}
context::context(const device& only, const async_handler& handler, const property_list& properties)
    : context(std::vector{only}, handler, properties) {}
context::context(const platform& all, const property_list& properties)
    : context(all, async_handler(), properties) {}
context::context(const platform& all, const async_handler& handler, const property_list& properties)
    : context(all.get_devices(), handler, properties) {}
context::context(const std::vector<device>& devices, const property_list& properties)
    : context(devices, async_handler(), properties) {}
context::context(const std::vector<device>& devices, const async_handler& handler,
                 const property_list& properties)
    : property_holder(properties), impl_(spoke::make_ref<spoke::context>(distinct(devices), handler)) {}

std::vector<device> context::get_devices() const { return get_info<info::context::devices>(); }

platform info::context::platform::query(subject_type& subject) {
  return backdoor::make<sycl::platform>(subject.devices().front()->original().owner());
}

std::vector<device> info::context::devices::query(subject_type& subject) {
  std::vector<sycl::device> members;
  for (spoke::device* member : subject.devices()) members.push_back(backdoor::make<sycl::device>(*member));
  return members;
}

#define SPOKE_INTERSECTION(name)                                                       \
  info::context::name::return_type info::context::name::query(subject_type& subject) { \
    return common_to(subject, spoke::device_info::name);                               \
  }
SPOKE_INTERSECTION(atomic_memory_order_capabilities)
SPOKE_INTERSECTION(atomic_fence_order_capabilities)
SPOKE_INTERSECTION(atomic_memory_scope_capabilities)
SPOKE_INTERSECTION(atomic_fence_scope_capabilities)
#undef SPOKE_INTERSECTION

exception::exception(context where, std::error_code code, const std::string& what)
    : code_(code), what_(what), context_(&backdoor::impl(where)) {}
exception::exception(context where, std::error_code code, const char* what)
    : exception(std::move(where), code, std::string(what)) {}
exception::exception(context where, std::error_code code)
    : exception(std::move(where), code, code.message()) {}
exception::exception(context where, int code, const std::error_category& category, const std::string& what)
    : exception(std::move(where), {code, category}, what) {}
exception::exception(context where, int code, const std::error_category& category, const char* what)
    : exception(std::move(where), {code, category}, what) {}
exception::exception(context where, int code, const std::error_category& category)
    : exception(std::move(where), {code, category}) {}

context exception::get_context() const {
  if (!context_) spoke::fail(errc::invalid, "This exception has no context; ask has_context first.");
  return backdoor::make<context>(*context_);
}

void detail::throw_missing_property() {
  spoke::fail(errc::invalid, "The object was not constructed with this property; ask has_property first.");
}

}  // namespace sycl
