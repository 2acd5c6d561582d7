#pragma once

#include <spoke/builtins.hpp>
#include <sycl/buffer.hpp>
#include <sycl/detail/element_view.hpp>
#include <sycl/handler.hpp>
#include <sycl/multi_ptr.hpp>

#include <cstddef>
#include <cstdint>

namespace sycl {

namespace detail {

/// A piece of each work-group's local memory. Its command group learns if a kernel captures it.
class SPOKE_API local_reservation {
public:
  local_reservation() = default;
  local_reservation(handler& group, const box& extent, std::size_t element_bytes, std::size_t alignment);
  local_reservation(const local_reservation& other) noexcept : offset(other.offset), serial(other.serial) {
    if (!__spoke_is_device()) note_copy();
  }
  local_reservation& operator=(const local_reservation&) = default;

  std::uint32_t offset = 0;
  /// Tells accessors apart; 0 for one that was default-constructed.
  std::uint32_t serial = 0;

private:
  void note_copy() const noexcept;
};

/// All of a local accessor but its name, which SYCL 1.2.1 spelt differently.
template <typename Accessor, typename DataT, int Dimensions, access_mode Mode>
class local_view : public element_view<Accessor, DataT, Dimensions, Mode, addrspace_local> {
  static constexpr int D = stored_dimensions(Dimensions);
  static_assert(alignof(DataT) <= spoke::local_memory_alignment,
                "Local memory is aligned to at most 128 bytes.");

public:
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<DataT, addrspace_local, IsDecorated>;
  static constexpr auto property_owner = property_owner::accessor;

  local_view() = default;
  template <int N = Dimensions, when<(N > 0)> = 0>
  local_view(range<D> extent, handler& group, const property_list& = {})
      : memory_(group, extent, sizeof(DataT), alignof(DataT)), extent_(extent) {}
  template <int N = Dimensions, when<N == 0> = 0>
  local_view(handler& group, const property_list& = {})
      : memory_(group, range<1>(1), sizeof(DataT), alignof(DataT)), extent_(1) {}
  template <typename Other, typename T, when<std::is_same_v<const T, DataT>> = 0>
  local_view(const local_view<Other, T, Dimensions, Mode>& other)
      : memory_(other.memory_), extent_(other.extent_) {}

  range<D> get_range() const { return extent_; }
  local_ptr<DataT> get_pointer() const noexcept { return local_ptr<DataT>(first_element()); }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(first_element());
  }

  template <typename Property>
  bool has_property() const noexcept {
    return false;
  }
  template <typename Property>
  Property get_property() const {
    throw_missing_property();
  }

  friend bool operator==(const Accessor& a, const Accessor& b) { return a.identity() == b.identity(); }
  friend bool operator!=(const Accessor& a, const Accessor& b) { return !(a == b); }

private:
  friend backdoor;
  friend element_view<Accessor, DataT, Dimensions, Mode, addrspace_local>;
  template <typename, typename, int, access_mode>
  friend class local_view;

  DataT* first_element() const {
    if (!__spoke_is_device()) return nullptr;
    // command_group::reserve_local aligns every offset so.
    return static_cast<DataT*>(
        __builtin_assume_aligned(static_cast<char*>(__spoke_dynamic_local()) + memory_.offset, 16));
  }
  const range<D>& array_range() const { return extent_; }
  const void* identity() const { return reinterpret_cast<const void*>(std::uintptr_t{memory_.serial}); }

  local_reservation memory_;
  range<D> extent_;
};

}  // namespace detail

template <typename DataT, int Dimensions>
class local_accessor : public detail::local_view<local_accessor<DataT, Dimensions>, DataT, Dimensions,
                                                 access_mode::read_write> {
  using base = detail::local_view<local_accessor, DataT, Dimensions, access_mode::read_write>;

public:
  using base::base;
  SPOKE_ELEMENT_ASSIGNMENT(local_accessor, DataT, Dimensions)
};

template <typename DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>
    : public detail::local_view<accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>, DataT,
                                Dimensions, Mode> {
  using base = detail::local_view<accessor, DataT, Dimensions, Mode>;

public:
  using base::base;
  SPOKE_ELEMENT_ASSIGNMENT(accessor, DataT, Dimensions)
};

}  // namespace sycl

template <typename T, int D>
struct std::hash<sycl::local_accessor<T, D>> : sycl::detail::identity_hash {};
