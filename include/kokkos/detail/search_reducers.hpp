// The reducers that searches use: extremes under a comparator, and where a partition ends.
#pragma once

#include <kokkos/detail/reducers.hpp>

namespace Kokkos {
namespace Impl {

/// No value is least or greatest under every comparator, so an accumulator that has seen none says so by its
/// location, which is that of `Plain`'s identity.
template <class Self, class Plain, class Compare, class Space>
class ComparingReducer : public Reducer<Self, typename Plain::value_type, Space> {
  using Base = Reducer<Self, typename Plain::value_type, Space>;

public:
  using typename Base::value_type;

  ComparingReducer(value_type& result, Compare compare) : Base(result), compare_(compare) {}
  ComparingReducer(const typename Base::result_view_type& result, Compare compare)
      : Base(result), compare_(compare) {}

  void init(value_type& a) const { Plain(a).init(a); }

protected:
  template <bool Greatest, bool Last, class Scalar, class Index>
  void keep(Scalar& value, Index& location, const Scalar& other, const Index& its_location) const {
    const Index nowhere = Last ? reduction_identity<Index>::max() : reduction_identity<Index>::min();
    const auto beats = [&](const Scalar& a, const Scalar& b) {
      return Greatest ? compare_(b, a) : compare_(a, b);
    };
    if (its_location == nowhere) return;
    if (location == nowhere || beats(other, value) ||
        (!beats(value, other) && Last == (location < its_location))) {
      value = other;
      location = its_location;
    }
  }

private:
  Compare compare_;
};

}  // namespace Impl

#define KOKKOS_IMPL_COMPARING(Name, Plain, Value, ...)                                                      \
  template <class Scalar, class Index, class Compare, class Space = HostSpace>                              \
  struct Name                                                                                               \
      : Impl::ComparingReducer<Name<Scalar, Index, Compare, Space>, Plain<Scalar, Index>, Compare, Space> { \
    using value_type = typename Plain<Scalar, Index>::value_type;                                           \
    using Name::ComparingReducer::ComparingReducer;                                                         \
    void join(value_type& a, const value_type& b) const { __VA_ARGS__; }                                    \
  };                                                                                                        \
  template <class Scalar, class Index, class... Properties, class Compare>                                  \
  Name(const View<Value<Scalar, Index>, Properties...>&, Compare)                                           \
      -> Name<Scalar, Index, Compare,                                                                       \
              typename ViewTraits<Value<Scalar, Index>, Properties...>::memory_space>;

KOKKOS_IMPL_COMPARING(MinFirstLocCustomComparator, MinLoc, ValLocScalar,
                      this->template keep<false, false>(a.val, a.loc, b.val, b.loc))
KOKKOS_IMPL_COMPARING(MaxFirstLocCustomComparator, MaxLoc, ValLocScalar,
                      this->template keep<true, false>(a.val, a.loc, b.val, b.loc))
KOKKOS_IMPL_COMPARING(MinMaxFirstLastLocCustomComparator, MinMaxFirstLastLoc, MinMaxLocScalar,
                      this->template keep<false, false>(a.min_val, a.min_loc, b.min_val, b.min_loc),
                      this->template keep<true, true>(a.max_val, a.max_loc, b.max_val, b.max_loc))
#undef KOKKOS_IMPL_COMPARING

template <class Index>
struct StdIsPartScalar {
  Index max_loc_true;
  Index min_loc_false;
};

template <class Index, class Space = HostSpace>
struct StdIsPartitioned : Impl::Reducer<StdIsPartitioned<Index, Space>, StdIsPartScalar<Index>, Space> {
  using value_type = StdIsPartScalar<Index>;
  using Impl::Reducer<StdIsPartitioned, value_type, Space>::Reducer;

  void init(value_type& a) const { a = {reduction_identity<Index>::max(), reduction_identity<Index>::min()}; }
  void join(value_type& a, const value_type& b) const {
    a = {std::max(a.max_loc_true, b.max_loc_true), std::min(a.min_loc_false, b.min_loc_false)};
  }
};

template <class Index>
struct StdPartPointScalar {
  Index min_loc_false;
};

template <class Index, class Space = HostSpace>
struct StdPartitionPoint : Impl::Reducer<StdPartitionPoint<Index, Space>, StdPartPointScalar<Index>, Space> {
  using value_type = StdPartPointScalar<Index>;
  using Impl::Reducer<StdPartitionPoint, value_type, Space>::Reducer;

  void init(value_type& a) const { a.min_loc_false = reduction_identity<Index>::min(); }
  void join(value_type& a, const value_type& b) const { a = b.min_loc_false < a.min_loc_false ? b : a; }
};

template <class Index, class... Properties>
StdIsPartitioned(const View<StdIsPartScalar<Index>, Properties...>&)
    -> StdIsPartitioned<Index, typename ViewTraits<StdIsPartScalar<Index>, Properties...>::memory_space>;
template <class Index, class... Properties>
StdPartitionPoint(const View<StdPartPointScalar<Index>, Properties...>&)
    -> StdPartitionPoint<Index, typename ViewTraits<StdPartPointScalar<Index>, Properties...>::memory_space>;

}  // namespace Kokkos
