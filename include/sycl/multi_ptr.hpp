// Kernels use ordinary pointers and codegen infers their address spaces, so decoration changes no type and
// one template serves the void and legacy forms too.
#pragma once

#include <spoke/builtins.hpp>
#include <sycl/access.hpp>
#include <sycl/detail/index_array.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace sycl {

using addrspace = access::address_space;
inline constexpr addrspace addrspace_global = addrspace::global_space;
inline constexpr addrspace addrspace_local = addrspace::local_space;
inline constexpr addrspace addrspace_private = addrspace::private_space;
inline constexpr addrspace addrspace_generic = addrspace::generic_space;

template <typename T>
struct remove_decoration {
  using type = T;
};
template <typename T>
using remove_decoration_t = typename remove_decoration<T>::type;

namespace detail {

template <typename T, access_mode Mode>
using accessed_element = std::conditional_t<Mode == access_mode::read, const T, T>;

constexpr addrspace space_of(target where) noexcept {
  return where == target::local             ? addrspace_local
         : where == target::constant_buffer ? addrspace::constant_space
                                            : addrspace_global;
}

/// Whether a pointer to `From` may silently become a pointer to `To`: by adding const or forgetting the type.
template <typename From, typename To>
inline constexpr bool is_pointee_convertible = (std::is_void_v<To> || std::is_same_v<const From, const To>) &&
                                               (std::is_const_v<To> || !std::is_const_v<From>);

}  // namespace detail

template <typename ElementType, addrspace Space,
          access::decorated DecorateAddress = access::decorated::legacy>
class multi_ptr {
  template <access::decorated Decorated>
  static constexpr bool is_legacy = Decorated == access::decorated::legacy;
  template <typename T, addrspace From>
  static constexpr bool can_hold =
      detail::is_pointee_convertible<T, ElementType> &&
      (From == Space || (Space == addrspace_generic && From != addrspace::constant_space));

public:
  static constexpr bool is_decorated = DecorateAddress == access::decorated::yes;
  static constexpr addrspace address_space = Space;

  using value_type = ElementType;
  using pointer = ElementType*;
  using reference = std::add_lvalue_reference_t<ElementType>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;

  // The legacy interface.
  using element_type = ElementType;
  using pointer_t = pointer;
  using const_pointer_t = const ElementType*;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const ElementType>;

  multi_ptr() = default;
  multi_ptr(std::nullptr_t) noexcept {}
  template <access::decorated D = DecorateAddress, detail::when<!is_legacy<D>> = 0>
  explicit multi_ptr(pointer address) noexcept : address_(address) {}
  template <access::decorated D = DecorateAddress, detail::when<is_legacy<D>> = 0>
  multi_ptr(pointer address) noexcept : address_(address) {}

  template <typename T, int D, access_mode Mode, target Target, access::placeholder P,
            detail::when<
                can_hold<std::conditional_t<is_legacy<DecorateAddress>, T, detail::accessed_element<T, Mode>>,
                         detail::space_of(Target)>> = 0>
  multi_ptr(const accessor<T, D, Mode, Target, P>& source) noexcept
      : address_(const_cast<T*>(static_cast<const T*>(source.get_pointer()))) {}
  template <typename T, int D, detail::when<can_hold<T, addrspace_local>> = 0>
  multi_ptr(const local_accessor<T, D>& source) noexcept : address_(static_cast<T*>(source.get_pointer())) {}

  template <typename T, addrspace From, access::decorated D, detail::when<can_hold<T, From>> = 0>
  multi_ptr(const multi_ptr<T, From, D>& other) noexcept : address_(other.get()) {}
  /// From a void pointer, or from the generic address space.
  template <
      typename T, addrspace From, access::decorated D,
      detail::when<!can_hold<T, From> &&
                   (From == Space ? std::is_void_v<T> && (std::is_const_v<ElementType> || !std::is_const_v<T>)
                                  : From == addrspace_generic && can_hold<T, Space>)> = 0>
  explicit multi_ptr(const multi_ptr<T, From, D>& other) noexcept
      : address_(static_cast<pointer>(other.get())) {}

  reference operator*() const noexcept { return *address_; }
  reference operator[](difference_type index) const noexcept { return address_[index]; }
  pointer operator->() const noexcept { return address_; }
  pointer get() const noexcept { return address_; }
  pointer get_raw() const noexcept { return address_; }
  pointer get_decorated() const noexcept { return address_; }
  /// The built-in operators compare and subtract two multi_ptrs through this.
  operator pointer() const noexcept { return address_; }

  /// A hint that devices with caches do without.
  void prefetch(std::size_t) const noexcept {}

  friend multi_ptr& operator+=(multi_ptr& lhs, difference_type n) noexcept {
    lhs.address_ += n;
    return lhs;
  }
  friend multi_ptr& operator-=(multi_ptr& lhs, difference_type n) noexcept { return lhs += -n; }
  friend multi_ptr operator+(multi_ptr lhs, difference_type n) noexcept { return lhs += n; }
  friend multi_ptr operator+(difference_type n, multi_ptr rhs) noexcept { return rhs += n; }
  friend multi_ptr operator-(multi_ptr lhs, difference_type n) noexcept { return lhs -= n; }
  friend multi_ptr& operator++(multi_ptr& p) noexcept { return p += 1; }
  friend multi_ptr& operator--(multi_ptr& p) noexcept { return p -= 1; }
  friend multi_ptr operator++(multi_ptr& p, int) noexcept { return ++p - 1; }
  friend multi_ptr operator--(multi_ptr& p, int) noexcept { return --p + 1; }

#define SPOKE_NULL_COMPARISON(op)                                                                          \
  friend bool operator op(const multi_ptr& p, std::nullptr_t) noexcept { return p.address_ op pointer(); } \
  friend bool operator op(std::nullptr_t, const multi_ptr& p) noexcept { return pointer() op p.address_; }
  SPOKE_NULL_COMPARISON(==)
  SPOKE_NULL_COMPARISON(!=)
  SPOKE_NULL_COMPARISON(<)
  SPOKE_NULL_COMPARISON(>)
  SPOKE_NULL_COMPARISON(<=)
  SPOKE_NULL_COMPARISON(>=)
#undef SPOKE_NULL_COMPARISON

private:
  pointer address_ = nullptr;
};

template <typename T, int D, access_mode Mode, target Target, access::placeholder P>
multi_ptr(accessor<T, D, Mode, Target, P>)
    -> multi_ptr<detail::accessed_element<T, Mode>, detail::space_of(Target), access::decorated::no>;
template <typename T, int D>
multi_ptr(local_accessor<T, D>) -> multi_ptr<T, addrspace_local, access::decorated::no>;

/// Null if `address` is not in `Space`.
template <addrspace Space, access::decorated DecorateAddress, typename ElementType>
multi_ptr<ElementType, Space, DecorateAddress> address_space_cast(ElementType* address) noexcept {
  if constexpr (Space != addrspace_generic) {
    constexpr auto wanted = Space == addrspace_local     ? spoke::address_space::local
                            : Space == addrspace_private ? spoke::address_space::work_item
                                                         : spoke::address_space::global;
    if (__spoke_is_device())
      if (__spoke_address_space(address) != wanted) return nullptr;
  }
  return multi_ptr<ElementType, Space, DecorateAddress>(address);
}

template <typename ElementType, addrspace Space,
          access::decorated DecorateAddress = access::decorated::legacy>
multi_ptr<ElementType, Space, DecorateAddress> make_ptr(ElementType* address) noexcept {
  return multi_ptr<ElementType, Space, DecorateAddress>(address);
}

#define SPOKE_POINTER_ALIASES(space)                                                \
  template <typename T, access::decorated IsDecorated = access::decorated::legacy>  \
  using space##_ptr = multi_ptr<T, addrspace_##space, IsDecorated>;                 \
  template <typename T>                                                             \
  using raw_##space##_ptr = multi_ptr<T, addrspace_##space, access::decorated::no>; \
  template <typename T>                                                             \
  using decorated_##space##_ptr = multi_ptr<T, addrspace_##space, access::decorated::yes>;
SPOKE_POINTER_ALIASES(global)
SPOKE_POINTER_ALIASES(local)
SPOKE_POINTER_ALIASES(private)
SPOKE_POINTER_ALIASES(generic)
#undef SPOKE_POINTER_ALIASES

template <typename T>
using constant_ptr = multi_ptr<T, addrspace::constant_space>;

}  // namespace sycl
