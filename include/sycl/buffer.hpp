#pragma once

#include <spoke/buffer.hpp>
#include <sycl/access.hpp>
#include <sycl/context.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/id.hpp>
#include <sycl/property_list.hpp>
#include <sycl/range.hpp>

#include <algorithm>
#include <iterator>
#include <memory>
#include <mutex>
#include <type_traits>
#include <vector>

namespace sycl {

class handler;

/// With this allocator the runtime provides a buffer's host memory itself, in huge pages if it is large.
template <typename T>
class buffer_allocator : public std::allocator<T> {
public:
  buffer_allocator() = default;
  template <typename U>
  buffer_allocator(const buffer_allocator<U>&) noexcept {}
  template <typename U>
  struct rebind {
    using other = buffer_allocator<U>;
  };
};

namespace property::buffer {

class use_mutex
    : public detail::property_tag<detail::property_kind::use_mutex, detail::property_owner::buffer> {
public:
  use_mutex(std::mutex& mutex) : mutex_(&mutex) {}
  std::mutex* get_mutex_ptr() const { return mutex_; }

private:
  friend property_list;
  explicit use_mutex(const detail::property_values& values)
      : mutex_(static_cast<std::mutex*>(values.mutex)) {}
  void store_in(detail::property_values& values) const { values.mutex = mutex_; }

  std::mutex* mutex_;
};

class context_bound
    : public detail::property_tag<detail::property_kind::context_bound, detail::property_owner::buffer> {
public:
  context_bound(context bound) : context_(std::move(bound)) {}
  context get_context() const { return context_; }

private:
  friend property_list;
  explicit context_bound(const detail::property_values& values)
      : context_(detail::backdoor::make<context>(*values.context)) {}
  void store_in(detail::property_values& values) const {
    values.context = spoke::ref<spoke::context>(&detail::backdoor::impl(context_));
  }

  context context_;
};

}  // namespace property::buffer

namespace detail {

/// A range or an id as three dimensions, for compiled code. Missing ones come first and are `padding`.
struct box {
  template <int D>
  box(const index_array<D>& index, std::size_t padding) : dimensions(D), sizes{padding, padding, padding} {
    for (int d = 0; d < D; ++d) sizes[3 - D + d] = index[d];
  }
  template <int D>
  box(const range<D>& extent) : box(extent, 1) {}
  template <int D>
  box(const id<D>& position) : box(position, 0) {}

  int dimensions;
  std::size_t sizes[3];
};

/// Throws errc::memory_allocation if the size overflows.
SPOKE_API std::size_t byte_count(const box& extent, std::size_t element_bytes);
/// Throws errc::invalid unless the part is a contiguous run of a buffer that is not a sub-buffer.
SPOKE_API void check_sub_buffer(const box& whole, const box& part, const box& offset, bool nested);
/// Throws errc::invalid unless the sizes are equal.
SPOKE_API void check_reinterpretation(std::size_t old_bytes, std::size_t new_bytes);

template <typename T>
inline constexpr bool is_weak_ptr = false;
template <typename T>
inline constexpr bool is_weak_ptr<std::weak_ptr<T>> = true;
template <typename T>
inline constexpr bool is_shared_ptr = false;
template <typename T>
inline constexpr bool is_shared_ptr<std::shared_ptr<T>> = true;

template <typename Iterator>
using iterator_category = typename std::iterator_traits<Iterator>::iterator_category;

}  // namespace detail

template <typename T, int Dimensions = 1, typename AllocatorT = buffer_allocator<std::remove_const_t<T>>>
class buffer : public detail::property_holder,
               detail::compared_by_identity<buffer<T, Dimensions, AllocatorT>> {
  using element = std::remove_const_t<T>;
  using site = spoke::call_site;
  template <typename Container>
  using when_container =
      detail::when<Dimensions == 1 && sizeof(std::size(std::declval<Container&>())) != 0 &&
                   std::is_convertible_v<decltype(std::data(std::declval<Container&>())), const T*>>;
  template <typename Pointee>
  using when_pointee = detail::when<std::is_same_v<const std::remove_extent_t<Pointee>, const T>>;
  template <typename U>
  using rebound = typename std::allocator_traits<AllocatorT>::template rebind_alloc<std::remove_const_t<U>>;

public:
  using value_type = T;
  using reference = value_type&;
  using const_reference = const value_type&;
  using allocator_type = AllocatorT;
  static constexpr auto property_owner = detail::property_owner::buffer;

  buffer(const range<Dimensions>& extent, AllocatorT allocator, const property_list& properties = {},
         site at = site::here())
      : buffer(spoke::buffer_source{}, extent, allocator, properties, at) {}
  buffer(const range<Dimensions>& extent, const property_list& properties = {}, site at = site::here())
      : buffer(extent, AllocatorT(), properties, at) {}

  buffer(element* data, const range<Dimensions>& extent, AllocatorT allocator,
         const property_list& properties = {}, site at = site::here())
      : buffer(borrow(data), extent, allocator, properties, at) {}
  buffer(element* data, const range<Dimensions>& extent, const property_list& properties = {},
         site at = site::here())
      : buffer(data, extent, AllocatorT(), properties, at) {}

  buffer(const element* data, const range<Dimensions>& extent, AllocatorT allocator,
         const property_list& properties = {}, site at = site::here())
      : buffer(borrow(data), extent, allocator, properties, at) {}
  buffer(const element* data, const range<Dimensions>& extent, const property_list& properties = {},
         site at = site::here())
      : buffer(data, extent, AllocatorT(), properties, at) {}

  /// A template, so that a literal 0 or a braced list does not reach it.
  template <typename Null, detail::when<std::is_null_pointer_v<Null>> = 0>
  buffer(Null, const range<Dimensions>& extent, const property_list& properties = {}, site at = site::here())
      : buffer(extent, properties, at) {}

  template <typename Container, when_container<Container> = 0>
  buffer(Container& container, AllocatorT allocator, const property_list& properties = {},
         site at = site::here())
      : buffer(std::data(container), range<1>(std::size(container)), allocator, properties, at) {}
  template <typename Container, when_container<Container> = 0>
  buffer(Container& container, const property_list& properties = {}, site at = site::here())
      : buffer(container, AllocatorT(), properties, at) {}

  template <typename Pointee, when_pointee<Pointee> = 0>
  buffer(const std::shared_ptr<Pointee>& data, const range<Dimensions>& extent, AllocatorT allocator,
         const property_list& properties = {}, site at = site::here())
      : buffer(borrow(data.get(), data), extent, allocator, properties, at) {}
  template <typename Pointee, when_pointee<Pointee> = 0>
  buffer(const std::shared_ptr<Pointee>& data, const range<Dimensions>& extent,
         const property_list& properties = {}, site at = site::here())
      : buffer(data, extent, AllocatorT(), properties, at) {}

  template <typename Pointee, typename Deleter, when_pointee<Pointee> = 0>
  buffer(std::unique_ptr<Pointee, Deleter>&& data, const range<Dimensions>& extent, AllocatorT allocator,
         const property_list& properties = {}, site at = site::here())
      : buffer(std::shared_ptr<Pointee>(std::move(data)), extent, allocator, properties, at) {}
  template <typename Pointee, typename Deleter, when_pointee<Pointee> = 0>
  buffer(std::unique_ptr<Pointee, Deleter>&& data, const range<Dimensions>& extent,
         const property_list& properties = {}, site at = site::here())
      : buffer(std::move(data), extent, AllocatorT(), properties, at) {}

  template <typename Iterator, typename = detail::iterator_category<Iterator>>
  buffer(Iterator first, Iterator last, AllocatorT allocator, const property_list& properties = {},
         site at = site::here())
      : buffer(copy_of(first, last), allocator, properties, at) {}
  template <typename Iterator, typename = detail::iterator_category<Iterator>>
  buffer(Iterator first, Iterator last, const property_list& properties = {}, site at = site::here())
      : buffer(first, last, AllocatorT(), properties, at) {}

  buffer(buffer& parent, const id<Dimensions>& offset, const range<Dimensions>& extent,
         site at = site::here())
      : property_holder(parent.properties_),
        extent_(extent),
        allocator_(parent.allocator_),
        is_sub_buffer_(true) {
    detail::check_sub_buffer(parent.extent_, extent, offset, parent.is_sub_buffer_);
    impl_ = spoke::make_sub_buffer(*parent.impl_, detail::linear_index(offset, parent.extent_) * sizeof(T),
                                   byte_size(), at);
  }

  range<Dimensions> get_range() const { return extent_; }
  std::size_t size() const noexcept { return extent_.size(); }
  std::size_t byte_size() const noexcept { return size() * sizeof(T); }
  std::size_t get_count() const { return size(); }
  std::size_t get_size() const { return byte_size(); }
  AllocatorT get_allocator() const { return allocator_; }
  bool is_sub_buffer() const { return is_sub_buffer_; }

  template <access_mode Mode = detail::default_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::default_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& group, range<Dimensions> extent,
                                                   id<Dimensions> offset = {}) {
    return {*this, group, extent, offset};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(site at = site::here()) {
    return {*this, property_list{}, at};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(range<Dimensions> extent,
                                                                id<Dimensions> offset = {},
                                                                site at = site::here()) {
    return {*this, extent, offset, property_list{}, at};
  }
  // These two need the accessors' deduction guides, and are defined beside them.
  template <typename... Arguments>
  auto get_access(Arguments&&... arguments);
  template <typename... Arguments>
  auto get_host_access(Arguments&&... arguments);

  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    if constexpr (std::is_null_pointer_v<Destination>) {
      spoke::set_final_data(*impl_, {});
    } else if constexpr (detail::is_shared_ptr<Destination>) {
      set_final_data(typename Destination::weak_type(destination));
    } else {
      spoke::set_final_data(*impl_, [destination, count = size()](const void* data) {
        write_out(static_cast<const T*>(data), count, destination);
      });
    }
  }
  void set_write_back(bool enabled = true) { spoke::set_write_back(*impl_, enabled); }

  template <typename U, int D>
  buffer<U, D, rebound<U>> reinterpret(range<D> extent) const {
    detail::check_reinterpretation(byte_size(), detail::byte_count(extent, sizeof(U)));
    return detail::backdoor::make<buffer<U, D, rebound<U>>>(*this, extent);
  }
  template <typename U, int D = Dimensions>
  buffer<U, D, rebound<U>> reinterpret() const {
    static_assert(
        D == 1 || (D == Dimensions && sizeof(U) == sizeof(T)),
        "Without a range, reinterpret needs one dimension, or the same dimensions and element size.");
    if constexpr (D == 1) {
      return reinterpret<U, 1>(range<1>(byte_size() / sizeof(U)));
    } else {
      return reinterpret<U, D>(extent_);
    }
  }

private:
  friend detail::backdoor;
  template <typename, int, typename>
  friend class buffer;

  struct own_copy {
    std::shared_ptr<element[]> data;
    std::size_t count;
  };

  buffer(spoke::buffer_source source, const range<Dimensions>& extent, AllocatorT allocator,
         const property_list& properties, site at)
      : property_holder(properties), extent_(extent), allocator_(allocator) {
    if (has_property<property::buffer::use_mutex>())
      source.mutex = get_property<property::buffer::use_mutex>().get_mutex_ptr();
    source.must_work_in_place = has_property<property::buffer::use_host_ptr>();
    if constexpr (!std::is_same_v<AllocatorT, buffer_allocator<element>>) {
      source.allocator.allocate = [from = rebound<T>(allocator), count = size()]() mutable -> void* {
        return from.allocate(count);
      };
      source.allocator.deallocate = [from = rebound<T>(allocator), count = size()](void* data) mutable {
        from.deallocate(static_cast<element*>(data), count);
      };
    }
    static_assert(alignof(T) <= spoke::buffer_alignment,
                  "A buffer is aligned to at most 128 bytes. For more, use sycl::aligned_alloc_device.");
    impl_ = spoke::make_buffer(detail::byte_count(extent, sizeof(T)), std::move(source), at);
  }
  buffer(const own_copy& copy, AllocatorT allocator, const property_list& properties, site at)
      : buffer(borrow(copy.data.get(), copy.data), range<1>(copy.count), allocator, properties, at) {}
  template <typename Other>
  buffer(detail::backdoor, const Other& other, const range<Dimensions>& extent)
      : property_holder(other.properties_),
        impl_(other.impl_),
        extent_(extent),
        allocator_(other.allocator_),
        is_sub_buffer_(other.is_sub_buffer_) {}

  template <typename U>
  static spoke::buffer_source borrow(U* data, std::shared_ptr<const void> owner = {}) {
    spoke::buffer_source source;
    source.data = data;
    source.writable = !std::is_const_v<U> && !std::is_const_v<T>;
    source.owner = std::move(owner);
    return source;
  }

  template <typename Iterator>
  static own_copy copy_of(Iterator first, Iterator last) {
    if constexpr (std::is_same_v<element, bool>) {
      // std::vector<bool> has no array of bool to lend.
      const std::vector<bool> bits(first, last);
      own_copy copy{std::shared_ptr<bool[]>(new bool[bits.size()]), bits.size()};
      std::copy(bits.begin(), bits.end(), copy.data.get());
      return copy;
    } else {
      const auto elements = std::make_shared<std::vector<element>>(first, last);
      return {std::shared_ptr<element[]>(elements, elements->data()), elements->size()};
    }
  }

  template <typename Destination>
  static void write_out(const T* data, std::size_t count, const Destination& destination) {
    if constexpr (detail::is_weak_ptr<Destination>) {
      write_out(data, count, destination.lock().get());
    } else if constexpr (std::is_pointer_v<Destination>) {
      using pointer = std::conditional_t<std::is_same_v<Destination, void*>, element*, Destination>;
      if (destination && static_cast<const void*>(destination) != data)
        std::copy_n(data, count, static_cast<pointer>(destination));
    } else {
      std::copy_n(data, count, destination);
    }
  }

  const void* identity() const { return impl_.get(); }

  spoke::ref<spoke::buffer> impl_;
  range<Dimensions> extent_;
  AllocatorT allocator_;
  bool is_sub_buffer_ = false;
};

template <typename Iterator, typename AllocatorT, typename = typename AllocatorT::value_type>
buffer(Iterator, Iterator, AllocatorT, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, AllocatorT>;
template <typename Iterator>
buffer(Iterator, Iterator, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
// The default dimension serves a range in braces, from which none can be deduced.
template <typename T, int Dimensions = 1, typename AllocatorT, typename = typename AllocatorT::value_type>
buffer(const T*, const range<Dimensions>&, AllocatorT, const property_list& = {})
    -> buffer<T, Dimensions, AllocatorT>;
template <typename T, int Dimensions = 1>
buffer(const T*, const range<Dimensions>&, const property_list& = {}) -> buffer<T, Dimensions>;
template <typename Container, typename AllocatorT, typename = typename AllocatorT::value_type>
buffer(Container&, AllocatorT, const property_list& = {})
    -> buffer<typename Container::value_type, 1, AllocatorT>;
template <typename Container, typename = decltype(std::data(std::declval<Container&>()))>
buffer(Container&, const property_list& = {}) -> buffer<typename Container::value_type, 1>;
template <typename T, int Dimensions = 1>
buffer(const std::shared_ptr<T>&, const range<Dimensions>&, const property_list& = {})
    -> buffer<std::remove_extent_t<T>, Dimensions>;
template <typename T, typename Deleter, int Dimensions = 1>
buffer(std::unique_ptr<T, Deleter>&&, const range<Dimensions>&, const property_list& = {})
    -> buffer<std::remove_extent_t<T>, Dimensions>;

}  // namespace sycl

template <typename T, int Dimensions, typename AllocatorT>
struct std::hash<sycl::buffer<T, Dimensions, AllocatorT>> : sycl::detail::identity_hash {};
