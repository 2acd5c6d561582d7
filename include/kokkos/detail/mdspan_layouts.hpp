// The layouts of an mdspan, whose mappings turn indices into offsets.
#pragma once

#include <kokkos/detail/mdspan_extents.hpp>

namespace Kokkos {

struct layout_stride {
  template <class Extents>
  class mapping;
};

namespace Impl {

/// What follows from `Self::stride`.
template <class Self, class Extents>
class Mapping {
public:
  using extents_type = Extents;
  using index_type = typename Extents::index_type;
  using size_type = typename Extents::size_type;
  using rank_type = std::size_t;

  constexpr Mapping() = default;
  constexpr explicit Mapping(const Extents& shape) : extents_(shape) {}

  constexpr const Extents& extents() const noexcept { return extents_; }
  constexpr auto strides() const noexcept {
    std::array<index_type, Extents::rank()> all{};
    for (rank_type r = 0; r != Extents::rank(); ++r) all[r] = self().stride(r);
    return all;
  }
  constexpr index_type required_span_size() const noexcept {
    index_type last = 0;
    for (rank_type r = 0; r != Extents::rank(); ++r) last += (extents_.extent(r) - 1) * self().stride(r);
    return impl_size() == 0 ? 0 : last + 1;
  }
  template <class... Indices>
  constexpr index_type operator()(Indices... indices) const noexcept {
    static_assert(sizeof...(Indices) == Extents::rank(), "An mdspan takes one index for each dimension.");
    [[maybe_unused]] rank_type r = 0;
    index_type offset = 0;
    ((offset += static_cast<index_type>(indices) * self().stride(r++)), ...);
    return offset;
  }

  static constexpr bool is_always_unique() noexcept { return true; }
  static constexpr bool is_always_strided() noexcept { return true; }
  static constexpr bool is_unique() noexcept { return true; }
  static constexpr bool is_strided() noexcept { return true; }
  constexpr bool is_exhaustive() const noexcept { return required_span_size() == impl_size(); }

  constexpr index_type impl_size() const noexcept {
    index_type product = 1;
    for (rank_type r = 0; r != Extents::rank(); ++r) product *= extents_.extent(r);
    return product;
  }

private:
  constexpr const Self& self() const { return static_cast<const Self&>(*this); }

  Extents extents_;
};

template <class A, class ExtentsA, class B, class ExtentsB>
constexpr bool operator==(const Mapping<A, ExtentsA>& a, const Mapping<B, ExtentsB>& b) noexcept {
  bool same = a.extents() == b.extents();
  for (std::size_t r = 0; same && r != ExtentsA::rank(); ++r)
    same = static_cast<std::size_t>(a.strides()[r]) == static_cast<std::size_t>(b.strides()[r]);
  return same;
}
template <class A, class ExtentsA, class B, class ExtentsB>
constexpr bool operator!=(const Mapping<A, ExtentsA>& a, const Mapping<B, ExtentsB>& b) noexcept {
  return !(a == b);
}

/// The first or the last index is the fastest. Each run of it takes a multiple of `Padding` elements.
template <class Layout, class Extents, bool IsLeft, std::size_t Padding>
class OrderedMapping : public Mapping<OrderedMapping<Layout, Extents, IsLeft, Padding>, Extents> {
  using Base = Mapping<OrderedMapping, Extents>;
  using Index = typename Extents::index_type;
  static constexpr std::size_t rank = Extents::rank();
  static constexpr bool has_pitch = Padding == dynamic_extent && rank > 1;

public:
  using layout_type = Layout;
  static constexpr std::size_t padding_value = Padding;

  constexpr OrderedMapping() : OrderedMapping(Extents()) {}
  constexpr OrderedMapping(const Extents& shape) : OrderedMapping(shape, 1) {}
  constexpr OrderedMapping(const Extents& shape, [[maybe_unused]] std::size_t padding) : Base(shape) {
    if constexpr (has_pitch) pitch_[0] = padded(padding);
  }
  template <
      class OtherLayout, class Other, bool OtherIsLeft, std::size_t OtherPadding,
      when<std::is_constructible_v<Extents, Other> && (OtherIsLeft == IsLeft || Other::rank() <= 1)> = 0>
  KOKKOS_IMPL_EXPLICIT(!std::is_convertible_v<Other, Extents>)
  constexpr OrderedMapping(const OrderedMapping<OtherLayout, Other, OtherIsLeft, OtherPadding>& other)
      : Base(Extents(other.extents())) {
    take_strides(other);
  }
  template <class Other, when<std::is_constructible_v<Extents, Other>> = 0>
  KOKKOS_IMPL_EXPLICIT(rank > 0)
  constexpr OrderedMapping(const layout_stride::mapping<Other>& other) : Base(Extents(other.extents())) {
    take_strides(other);
  }

  constexpr Index stride(std::size_t r) const noexcept {
    Index product = by_speed(r) == 0 ? 1 : pitch();
    for (std::size_t k = 1; k < by_speed(r); ++k) product *= this->extents().extent(by_speed(k));
    return product;
  }
  static constexpr bool is_always_exhaustive() noexcept { return Padding == 1 || rank <= 1; }

private:
  /// The dimension that is the `k`th fastest, and the other way round.
  static constexpr std::size_t by_speed(std::size_t k) { return IsLeft ? k : rank - 1 - k; }

  constexpr Index padded(std::size_t padding) const {
    const auto run = static_cast<std::size_t>(this->extents().extent(by_speed(0)));
    return static_cast<Index>(padding <= 1 ? run : (run + padding - 1) / padding * padding);
  }
  constexpr Index pitch() const { return has_pitch ? pitch_[0] : padded(Padding); }

  template <class Other>
  constexpr void take_strides(const Other& other) {
    if constexpr (has_pitch) pitch_[0] = static_cast<Index>(other.stride(by_speed(1)));
    for (std::size_t r = 0; r != rank && this->impl_size() != 0; ++r)
      if (this->extents().extent(r) > 1 && stride(r) != static_cast<Index>(other.stride(r)))
        Kokkos::abort(
            "A Kokkos::mdspan's strides do not fit the layout that it is given. Use layout_stride.");
  }

  Array<Index, has_pitch> pitch_{};
};

template <class Layout, bool IsLeft, std::size_t Padding>
struct OrderedLayout {
  template <class Extents>
  struct mapping : OrderedMapping<Layout, Extents, IsLeft, Padding> {
    using OrderedMapping<Layout, Extents, IsLeft, Padding>::OrderedMapping;
    constexpr mapping() = default;
    // Declared again, so that the type of the extents can be deduced.
    constexpr mapping(const Extents& shape) : mapping::OrderedMapping(shape) {}
    constexpr mapping(const Extents& shape, std::size_t padding) : mapping::OrderedMapping(shape, padding) {}
  };
};

}  // namespace Impl

struct layout_left : Impl::OrderedLayout<layout_left, true, 1> {};
struct layout_right : Impl::OrderedLayout<layout_right, false, 1> {};

namespace Experimental {
template <std::size_t Padding = dynamic_extent>
struct layout_left_padded : Impl::OrderedLayout<layout_left_padded<Padding>, true, Padding> {};
template <std::size_t Padding = dynamic_extent>
struct layout_right_padded : Impl::OrderedLayout<layout_right_padded<Padding>, false, Padding> {};
}  // namespace Experimental

template <class Extents>
class layout_stride::mapping : public Impl::Mapping<mapping<Extents>, Extents> {
  using Base = Impl::Mapping<mapping, Extents>;
  using Index = typename Extents::index_type;

public:
  using layout_type = layout_stride;

  constexpr mapping() : mapping(layout_right::mapping<Extents>()) {}
  template <class T>
  constexpr mapping(const Extents& shape, const std::array<T, Extents::rank()>& strides) : Base(shape) {
    for (std::size_t r = 0; r != Extents::rank(); ++r) strides_[r] = static_cast<Index>(strides[r]);
  }
  template <class Other, Impl::when<Other::is_always_strided() &&
                                    std::is_constructible_v<Extents, typename Other::extents_type>> = 0>
  KOKKOS_IMPL_EXPLICIT(!std::is_convertible_v<typename Other::extents_type, Extents>)
  constexpr mapping(const Other& other) : Base(Extents(other.extents())) {
    for (std::size_t r = 0; r != Extents::rank(); ++r) strides_[r] = static_cast<Index>(other.stride(r));
  }

  constexpr Index stride(std::size_t r) const noexcept { return strides_[r]; }
  static constexpr bool is_always_exhaustive() noexcept { return false; }

private:
  Array<Index, Extents::rank()> strides_{};
};

}  // namespace Kokkos
