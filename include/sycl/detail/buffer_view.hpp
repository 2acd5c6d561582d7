// The part of a buffer that an accessor or a host accessor names.
#pragma once

#include <spoke/buffer.hpp>
#include <spoke/builtins.hpp>
#include <sycl/buffer.hpp>
#include <sycl/detail/element_view.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/property_list.hpp>

#include <type_traits>

namespace sycl::detail {

/// Throws errc::invalid if the part is not inside the whole, or if a read-only access has no_init.
SPOKE_API spoke::access_request describe_access(const box& whole, const box& part, const box& offset,
                                                std::size_t element_bytes, access_mode mode, bool no_init);

/// An access and where its data is. A copy made inside a capture_scope points where that command needs.
class SPOKE_API bound_access {
public:
  bound_access() = default;
  bound_access(const bound_access& other) : address(other.address), access(other.access) {
    if (!__spoke_is_device()) rebind();
  }
  bound_access& operator=(const bound_access&) = default;

  void* address = nullptr;
  spoke::ref<spoke::buffer_access> access;

private:
  void rebind();
};

/// The same for an access that the host holds, which never moves.
struct held_access {
  void* address = nullptr;
  spoke::ref<spoke::buffer_access> access;
};

template <typename Tag>
struct tag_traits {};
template <access_mode Mode>
struct tag_traits<mode_tag_t<Mode>> {
  static constexpr access_mode mode = Mode;
  static constexpr target where = target::device;
};
template <access_mode Mode, target Target>
struct tag_traits<mode_target_tag_t<Mode, Target>> {
  static constexpr access_mode mode = Mode;
  static constexpr target where = Target;
};

/// Whether an accessor of one type and mode converts to another: to read-only, or by adding or losing const.
template <typename From, access_mode FromMode, typename To, access_mode ToMode>
inline constexpr bool is_access_convertible =
    std::is_same_v<const From, const To> &&
    (FromMode == ToMode || (FromMode == access_mode::read_write && ToMode == access_mode::read));

template <typename Access, int D>
struct buffer_part {
  Access data;
  range<D> extent;
  range<D> whole;
  id<D> offset;
  bool no_init = false;
  bool placeholder = false;
};

template <typename Accessor, typename Access, typename DataT, int Dimensions, access_mode Mode,
          addrspace Space>
class buffer_view : public element_view<Accessor, accessed_element<DataT, Mode>, Dimensions, Mode, Space> {
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "An accessor to const elements must be read-only.");

protected:
  static constexpr int D = stored_dimensions(Dimensions);
  using element = accessed_element<DataT, Mode>;
  /// The elements of a buffer that this can access: a const accessor takes a buffer that is not.
  template <typename T>
  using when_element = when<std::is_same_v<T, DataT> || std::is_same_v<const T, DataT>>;
  template <typename Tag>
  using when_tag = when<tag_traits<Tag>::mode == Mode>;

public:
  static constexpr auto property_owner = property_owner::accessor;

  range<D> get_range() const { return part_.extent; }
  id<D> get_offset() const { return part_.offset; }

  template <typename Property>
  bool has_property() const noexcept {
    return std::is_same_v<Property, property::no_init> && part_.no_init;
  }
  template <typename Property>
  Property get_property() const {
    return (part_.no_init ? property_list(no_init) : property_list()).template get_property<Property>();
  }

  friend bool operator==(const Accessor& a, const Accessor& b) { return a.identity() == b.identity(); }
  friend bool operator!=(const Accessor& a, const Accessor& b) { return !(a == b); }

protected:
  buffer_view() = default;
  explicit buffer_view(const buffer_part<Access, D>& part) : part_(part) {}

  template <typename Buffer>
  static range<D> all_of(const Buffer& source) {
    if constexpr (Dimensions == 0) {
      return range<1>(source.size() > 0 ? 1 : 0);
    } else {
      return source.get_range();
    }
  }

  template <typename Buffer>
  spoke::access_request describe(const Buffer& source, range<D> extent, id<D> offset,
                                 const property_list& properties) {
    part_.extent = extent;
    part_.whole = source.get_range();
    part_.offset = offset;
    part_.no_init = properties.has_property<property::no_init>();
    return describe_access(part_.whole, extent, offset, sizeof(DataT), Mode, part_.no_init);
  }

  /// SYCL's pointers are to the start of the buffer, whatever the offset.
  element* buffer_start() const { return first_element() - linear_index(part_.offset, part_.whole); }

  buffer_part<Access, D> part_;

private:
  friend backdoor;
  friend handler;
  friend element_view<Accessor, element, Dimensions, Mode, Space>;

  element* first_element() const { return static_cast<element*>(part_.data.address); }
  const range<D>& array_range() const { return part_.whole; }
  const void* identity() const { return part_.data.access.get(); }
};

}  // namespace sycl::detail
