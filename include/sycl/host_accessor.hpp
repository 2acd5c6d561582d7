#pragma once

#include <spoke/call_site.hpp>
#include <sycl/detail/buffer_view.hpp>

#include <type_traits>

namespace sycl {

namespace detail {

/// All of a host accessor but its name, which SYCL 1.2.1 spelt differently.
template <typename Accessor, typename DataT, int Dimensions, access_mode Mode>
class host_view : public buffer_view<Accessor, held_access, DataT, Dimensions, Mode, addrspace_global> {
  using base = typename host_view::buffer_view;
  using base::D;
  using site = spoke::call_site;
  template <typename, typename, int, access_mode>
  friend class host_view;

public:
  host_view() = default;

  template <typename T, typename A, typename base::template when_element<T> = 0>
  host_view(buffer<T, D, A>& source, range<D> extent, id<D> offset, const property_list& properties = {},
            site at = site::here()) {
    const spoke::access_request request = this->describe(source, extent, offset, properties);
    held_access& data = this->part_.data;
    data.access = spoke::make_host_access(backdoor::impl(source), request, at, data.address);
  }
  template <typename T, typename A, typename base::template when_element<T> = 0>
  host_view(buffer<T, D, A>& source, range<D> extent, const property_list& properties = {},
            site at = site::here())
      : host_view(source, extent, id<D>(), properties, at) {}
  template <typename T, typename A, typename base::template when_element<T> = 0>
  host_view(buffer<T, D, A>& source, const property_list& properties = {}, site at = site::here())
      : host_view(source, base::all_of(source), properties, at) {}

  template <typename T, typename A>
  host_view(buffer<T, D, A>& source, range<D> extent, id<D> offset, mode_tag_t<Mode>,
            const property_list& properties = {}, site at = site::here())
      : host_view(source, extent, offset, properties, at) {}
  template <typename T, typename A>
  host_view(buffer<T, D, A>& source, range<D> extent, mode_tag_t<Mode>, const property_list& properties = {},
            site at = site::here())
      : host_view(source, extent, properties, at) {}
  template <typename T, typename A>
  host_view(buffer<T, D, A>& source, mode_tag_t<Mode>, const property_list& properties = {},
            site at = site::here())
      : host_view(source, properties, at) {}

  template <typename Other, typename T, access_mode M, when<is_access_convertible<T, M, DataT, Mode>> = 0>
  host_view(const host_view<Other, T, Dimensions, M>& other) : base(other.part_) {}

  typename base::element* get_pointer() const noexcept { return this->buffer_start(); }
};

}  // namespace detail

template <typename DataT, int Dimensions, access_mode Mode>
class host_accessor
    : public detail::host_view<host_accessor<DataT, Dimensions, Mode>, DataT, Dimensions, Mode> {
  using base = detail::host_view<host_accessor, DataT, Dimensions, Mode>;
  using typename base::element;

public:
  using base::base;
  SPOKE_ELEMENT_ASSIGNMENT(host_accessor, element, Dimensions)
};

template <typename DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::host_buffer, IsPlaceholder>
    : public detail::host_view<accessor<DataT, Dimensions, Mode, target::host_buffer, IsPlaceholder>, DataT,
                               Dimensions, Mode> {
  using base = detail::host_view<accessor, DataT, Dimensions, Mode>;
  using typename base::element;

public:
  using base::base;
  SPOKE_ELEMENT_ASSIGNMENT(accessor, element, Dimensions)
  bool is_placeholder() const { return false; }
};

#define SPOKE_GUIDES(...)                                                       \
  template <typename T, int D, typename A>                                      \
  host_accessor(__VA_ARGS__, const property_list& = {}) -> host_accessor<T, D>; \
  template <typename T, int D, typename A, access_mode Mode>                    \
  host_accessor(__VA_ARGS__, mode_tag_t<Mode>, const property_list& = {}) -> host_accessor<T, D, Mode>;
SPOKE_GUIDES(buffer<T, D, A>&)
SPOKE_GUIDES(buffer<T, D, A>&, range<+D>)
SPOKE_GUIDES(buffer<T, D, A>&, range<+D>, id<+D>)
#undef SPOKE_GUIDES

template <typename T, int Dimensions, typename AllocatorT>
template <typename... Arguments>
auto buffer<T, Dimensions, AllocatorT>::get_host_access(Arguments&&... arguments) {
  return host_accessor(*this, arguments...);
}

}  // namespace sycl

template <typename T, int D, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, D, Mode>> : sycl::detail::identity_hash {};
