// The properties of queues, buffers, accessors and reductions, and the list that carries them.
#pragma once

#include <spoke/api.hpp>
#include <spoke/ref.hpp>

#include <cstdint>
#include <type_traits>

namespace sycl {

namespace detail {

enum class property_kind : unsigned {
  in_order,
  enable_profiling,
  discard_events,
  use_host_ptr,
  use_mutex,
  context_bound,
  no_init,
  initialize_to_identity,
  priority_low,
  priority_normal,
  priority_high,
  immediate_command_list,
  no_immediate_command_list,
  no_cycle_check,
  assume_buffer_outlives_graph,
  updatable,
  enable_graph_profiling,
  enable_native_recording,
  depends_on,
  depends_on_all_leaves,
};

enum class property_owner { queue, buffer, accessor, reduction, graph, node };

struct property_base {};

template <property_kind Kind, property_owner Owner>
struct property_tag : property_base {
  static constexpr std::uint32_t bit = 1U << static_cast<unsigned>(Kind);
  static constexpr property_owner owner = Owner;
};

/// What the few properties that have values hold.
struct property_values {
  void* mutex = nullptr;
  spoke::ref<spoke::context> context;
};

[[noreturn]] SPOKE_API void throw_missing_property();

}  // namespace detail

template <typename Property>
struct is_property : std::is_base_of<detail::property_base, Property> {};
template <typename Property>
inline constexpr bool is_property_v = is_property<Property>::value;

template <typename Property, typename Class, typename = void>
struct is_property_of : std::false_type {};
template <typename Property, typename Class>
struct is_property_of<Property, Class, std::enable_if_t<Property::owner == Class::property_owner>>
    : std::true_type {};
template <typename Property, typename Class>
inline constexpr bool is_property_of_v = is_property_of<Property, Class>::value;

namespace property {

namespace queue {
struct in_order : detail::property_tag<detail::property_kind::in_order, detail::property_owner::queue> {};
struct enable_profiling
    : detail::property_tag<detail::property_kind::enable_profiling, detail::property_owner::queue> {};
}  // namespace queue

namespace buffer {
struct use_host_ptr
    : detail::property_tag<detail::property_kind::use_host_ptr, detail::property_owner::buffer> {};
}  // namespace buffer

namespace reduction {
struct initialize_to_identity
    : detail::property_tag<detail::property_kind::initialize_to_identity, detail::property_owner::reduction> {
};
}  // namespace reduction

struct no_init : detail::property_tag<detail::property_kind::no_init, detail::property_owner::accessor> {};

}  // namespace property

inline constexpr property::no_init no_init{};

#define SPOKE_QUEUE_PROPERTY(name)                                                                           \
  struct name                                                                                                \
      : sycl::detail::property_tag<sycl::detail::property_kind::name, sycl::detail::property_owner::queue> { \
  }
namespace ext::oneapi::property::queue {
/// Accepted for programs written for DPC++. An event that is not kept costs nothing anyway.
SPOKE_QUEUE_PROPERTY(discard_events);
SPOKE_QUEUE_PROPERTY(priority_low);
SPOKE_QUEUE_PROPERTY(priority_normal);
SPOKE_QUEUE_PROPERTY(priority_high);
}  // namespace ext::oneapi::property::queue

// Hints, which change nothing: every command goes to its driver at once.
namespace ext::intel::property::queue {
SPOKE_QUEUE_PROPERTY(immediate_command_list);
SPOKE_QUEUE_PROPERTY(no_immediate_command_list);
}  // namespace ext::intel::property::queue
#undef SPOKE_QUEUE_PROPERTY

class property_list {
public:
  template <typename... Properties, std::enable_if_t<(is_property_v<Properties> && ...), int> = 0>
  property_list(Properties... properties) : bits_((Properties::bit | ... | 0U)) {
    (keep_value(properties), ...);
  }

  template <typename Property>
  bool has_property() const noexcept {
    return (bits_ & Property::bit) != 0;
  }

  template <typename Property>
  Property get_property() const {
    if (!has_property<Property>()) detail::throw_missing_property();
    if constexpr (std::is_empty_v<Property>) {
      return {};
    } else {
      return Property(values_);
    }
  }

private:
  template <typename Property>
  void keep_value(const Property& property) {
    if constexpr (!std::is_empty_v<Property>) property.store_in(values_);
  }

  std::uint32_t bits_;
  detail::property_values values_;
};

namespace detail {

/// The property interface of a class that keeps its list.
class property_holder {
public:
  template <typename Property>
  bool has_property() const noexcept {
    return properties_.has_property<Property>();
  }
  template <typename Property>
  Property get_property() const {
    return properties_.get_property<Property>();
  }

protected:
  explicit property_holder(const property_list& properties) : properties_(properties) {}

  property_list properties_;
};

}  // namespace detail
}  // namespace sycl
