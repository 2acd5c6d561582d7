// Accessors for kernels and host tasks. The deprecated local and host targets are with their successors.
#pragma once

#include <sycl/detail/buffer_view.hpp>
#include <sycl/handler.hpp>
#include <sycl/multi_ptr.hpp>

#include <type_traits>

namespace sycl {

// What may follow the buffer: X((parameters), handler, range, offset). Each is followed by a tag or not.
#define SPOKE_ACCESSOR_FORMS(X, D)                              \
  X((), nullptr, this->all_of(source), {})                      \
  X((, range<D> extent), nullptr, extent, {})                   \
  X((, range<D> extent, id<D> offset), nullptr, extent, offset) \
  X((, handler & group), &group, this->all_of(source), {})      \
  X((, handler & group, range<D> extent), &group, extent, {})   \
  X((, handler & group, range<D> extent, id<D> offset), &group, extent, offset)
#define SPOKE_UNWRAP(...) __VA_ARGS__

template <typename DataT, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
class accessor
    : public detail::buffer_view<accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>,
                                 detail::bound_access, DataT, Dimensions, Mode, detail::space_of(Target)> {
  static_assert(Target < target::image,
                "SYCL 1.2.1's image accessors do not exist. Use a buffer, or SYCL 2020's images.");
  using base = typename accessor::buffer_view;
  using base::D;
  using typename base::element;
  template <typename, int, access_mode, target, access::placeholder>
  friend class accessor;

public:
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<element, detail::space_of(Target), IsDecorated>;

  accessor() = default;

#define SPOKE_CONSTRUCTORS(parameters, group, extent, offset)                                            \
  template <typename T, typename A, typename base::template when_element<T> = 0>                         \
  accessor(buffer<T, D, A>& source SPOKE_UNWRAP parameters, const property_list& properties = {}) {      \
    attach(source, group, extent, offset, properties);                                                   \
  }                                                                                                      \
  template <typename T, typename A, typename Tag, typename base::template when_element<T> = 0,           \
            typename base::template when_tag<Tag> = 0>                                                   \
  accessor(buffer<T, D, A>& source SPOKE_UNWRAP parameters, Tag, const property_list& properties = {}) { \
    attach(source, group, extent, offset, properties);                                                   \
  }
  SPOKE_ACCESSOR_FORMS(SPOKE_CONSTRUCTORS, D)
#undef SPOKE_CONSTRUCTORS

  template <typename T, access_mode M, access::placeholder P,
            detail::when<detail::is_access_convertible<T, M, DataT, Mode>> = 0>
  accessor(const accessor<T, Dimensions, M, Target, P>& other) : base(other.part_) {}

  SPOKE_ELEMENT_ASSIGNMENT(accessor, element, Dimensions)

  bool is_placeholder() const { return this->part_.placeholder; }

  auto get_pointer() const noexcept {
    if constexpr (Target == target::host_task) {
      return this->buffer_start();
    } else if constexpr (Target == target::constant_buffer) {
      return constant_ptr<DataT>(const_cast<DataT*>(this->buffer_start()));
    } else {
      return global_ptr<element>(this->buffer_start());
    }
  }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->buffer_start());
  }

private:
  template <typename Buffer>
  void attach(Buffer& source, handler* group, range<D> extent, id<D> offset,
              const property_list& properties) {
    spoke::access_request request = this->describe(source, extent, offset, properties);
    request.on_host = Target == target::host_task;
    detail::bound_access& data = this->part_.data;
    data.access = spoke::make_access(detail::backdoor::impl(source), request);
    if (group) data.address = detail::backdoor::impl(*group).require(*data.access);
    this->part_.placeholder = !group;
  }
};

// The range and offset are not deduced from, so that plain numbers and braces serve.
#define SPOKE_GUIDES(parameters, group, extent, offset)                                                   \
  template <typename T, int D, typename A>                                                                \
  accessor(buffer<T, D, A>& source SPOKE_UNWRAP parameters, const property_list& = {}) -> accessor<T, D>; \
  template <typename T, int D, typename A, typename Tag>                                                  \
  accessor(buffer<T, D, A>& source SPOKE_UNWRAP parameters, Tag, const property_list& = {})               \
      -> accessor<T, D, detail::tag_traits<Tag>::mode, detail::tag_traits<Tag>::where>;
SPOKE_ACCESSOR_FORMS(SPOKE_GUIDES, +D)
#undef SPOKE_GUIDES
#undef SPOKE_UNWRAP
#undef SPOKE_ACCESSOR_FORMS

template <typename T, int Dimensions, typename AllocatorT>
template <typename... Arguments>
auto buffer<T, Dimensions, AllocatorT>::get_access(Arguments&&... arguments) {
  return accessor(*this, arguments...);
}

}  // namespace sycl

template <typename T, int D, sycl::access_mode Mode, sycl::target Target, sycl::access::placeholder P>
struct std::hash<sycl::accessor<T, D, Mode, Target, P>> : sycl::detail::identity_hash {};
