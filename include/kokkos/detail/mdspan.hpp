// C++23's `mdspan`, for C++17, where it is indexed with parentheses.
#pragma once

#include <kokkos/detail/mdspan_layouts.hpp>

namespace Kokkos {

template <class T>
struct default_accessor {
  using offset_policy = default_accessor;
  using element_type = T;
  using reference = T&;
  using data_handle_type = T*;

  constexpr default_accessor() = default;
  template <class Other, Impl::when<std::is_convertible_v<Other (*)[], T (*)[]>> = 0>
  constexpr default_accessor(default_accessor<Other>) noexcept {}

  constexpr T& access(T* data, std::size_t i) const noexcept { return data[i]; }
  constexpr T* offset(T* data, std::size_t i) const noexcept { return data + i; }
};

template <class T, class Extents, class Layout = layout_right, class Accessor = default_accessor<T>>
class mdspan {
public:
  using extents_type = Extents;
  using layout_type = Layout;
  using accessor_type = Accessor;
  using mapping_type = typename Layout::template mapping<Extents>;
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using index_type = typename Extents::index_type;
  using size_type = typename Extents::size_type;
  using rank_type = std::size_t;
  using data_handle_type = typename Accessor::data_handle_type;
  using reference = typename Accessor::reference;

  constexpr mdspan() = default;
  template <class... Given, Impl::when<(std::is_convertible_v<Given, index_type> && ...)> = 0>
  constexpr explicit mdspan(data_handle_type data, Given... given) : mdspan(data, Extents(given...)) {}
  template <class Given, std::size_t N>
  constexpr mdspan(data_handle_type data, const std::array<Given, N>& given) : mdspan(data, Extents(given)) {}
  constexpr mdspan(data_handle_type data, const Extents& shape) : data_(data), mapping_(shape) {}
  constexpr mdspan(data_handle_type data, const mapping_type& mapping, const Accessor& accessor = Accessor())
      : data_(data), mapping_(mapping), accessor_(accessor) {}
  template <class U, class OtherExtents, class OtherLayout, class OtherAccessor,
            class OtherMapping = typename OtherLayout::template mapping<OtherExtents>,
            Impl::when<std::is_constructible_v<mapping_type, OtherMapping> &&
                       std::is_constructible_v<Accessor, OtherAccessor>> = 0>
  KOKKOS_IMPL_EXPLICIT(!std::is_convertible_v<OtherMapping, mapping_type> ||
                       !std::is_convertible_v<OtherAccessor, Accessor>)
  constexpr mdspan(const mdspan<U, OtherExtents, OtherLayout, OtherAccessor>& other)
      : data_(other.data_handle()), mapping_(other.mapping()), accessor_(other.accessor()) {}

  template <class... Indices, Impl::when<(std::is_convertible_v<Indices, index_type> && ...)> = 0>
  constexpr reference operator()(Indices... indices) const {
    return accessor_.access(data_, mapping_(static_cast<index_type>(indices)...));
  }
  template <class Index>
  constexpr reference operator()(const std::array<Index, Extents::rank()>& indices) const {
    return at(indices, std::make_index_sequence<rank()>());
  }
#ifdef __cpp_multidimensional_subscript
  template <class... Indices>
  constexpr reference operator[](const Indices&... indices) const {
    return (*this)(indices...);
  }
#else
  template <class Index>
  constexpr reference operator[](const Index& index) const {
    return (*this)(index);
  }
#endif

  static constexpr rank_type rank() noexcept { return Extents::rank(); }
  static constexpr rank_type rank_dynamic() noexcept { return Extents::rank_dynamic(); }
  static constexpr std::size_t static_extent(rank_type r) noexcept { return Extents::static_extent(r); }
  constexpr index_type extent(rank_type r) const noexcept { return extents().extent(r); }
  constexpr index_type stride(rank_type r) const { return mapping_.stride(r); }
  constexpr size_type size() const noexcept {
    size_type product = 1;
    for (rank_type r = 0; r != rank(); ++r) product *= extent(r);
    return product;
  }
  constexpr bool empty() const noexcept { return size() == 0; }

  constexpr const Extents& extents() const noexcept { return mapping_.extents(); }
  constexpr const data_handle_type& data_handle() const noexcept { return data_; }
  constexpr const mapping_type& mapping() const noexcept { return mapping_; }
  constexpr const Accessor& accessor() const noexcept { return accessor_; }

  static constexpr bool is_always_unique() { return mapping_type::is_always_unique(); }
  static constexpr bool is_always_exhaustive() { return mapping_type::is_always_exhaustive(); }
  static constexpr bool is_always_strided() { return mapping_type::is_always_strided(); }
  constexpr bool is_unique() const { return mapping_.is_unique(); }
  constexpr bool is_exhaustive() const { return mapping_.is_exhaustive(); }
  constexpr bool is_strided() const { return mapping_.is_strided(); }

  friend constexpr void swap(mdspan& a, mdspan& b) noexcept { kokkos_swap(a, b); }

private:
  template <class Indices, std::size_t... R>
  constexpr reference at([[maybe_unused]] const Indices& indices, std::index_sequence<R...>) const {
    return (*this)(indices[R]...);
  }

  data_handle_type data_{};
  mapping_type mapping_{};
  [[no_unique_address]] Accessor accessor_{};
};

template <class T, class... Given, Impl::when<(std::is_convertible_v<Given, std::size_t> && ...)> = 0>
explicit mdspan(T*, Given...) -> mdspan<T, dextents<std::size_t, sizeof...(Given)>>;
template <class T, class Given, std::size_t N>
mdspan(T*, const std::array<Given, N>&) -> mdspan<T, dextents<std::size_t, N>>;
template <class T, class Index, std::size_t... Static>
mdspan(T*, const extents<Index, Static...>&) -> mdspan<T, extents<Index, Static...>>;
template <class T, class Mapping>
mdspan(T*, const Mapping&) -> mdspan<T, typename Mapping::extents_type, typename Mapping::layout_type>;
template <class Mapping, class Accessor>
mdspan(const typename Accessor::data_handle_type&, const Mapping&, const Accessor&)
    -> mdspan<typename Accessor::element_type, typename Mapping::extents_type, typename Mapping::layout_type,
              Accessor>;

}  // namespace Kokkos
