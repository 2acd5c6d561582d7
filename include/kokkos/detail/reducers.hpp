// The built-in reducers. Each is a rule, which says how to start and how to join, and a place for the result.
#pragma once

#include <kokkos/detail/view.hpp>

namespace Kokkos {

template <class Scalar, class Index>
struct ValLocScalar {
  Scalar val;
  Index loc;
};
template <class Scalar>
struct MinMaxScalar {
  Scalar min_val;
  Scalar max_val;
};
template <class Scalar, class Index>
struct MinMaxLocScalar {
  Scalar min_val;
  Scalar max_val;
  Index min_loc;
  Index max_loc;
};
template <class Index>
struct FirstLocScalar {
  Index min_loc_true;
};
template <class Index>
struct LastLocScalar {
  Index max_loc_true;
};

namespace Impl {

template <class Self, class Value, class Space>
class Reducer {
public:
  using reducer = Self;
  using value_type = Value;
  using result_view_type = View<value_type, Space>;

  Reducer(value_type& result) : result_(&result), references_scalar_(true) {}
  Reducer(const result_view_type& result) : result_(result) {}

  value_type& reference() const { return *result_.data(); }
  result_view_type view() const { return result_; }
  bool references_scalar() const { return references_scalar_; }

private:
  result_view_type result_;
  bool references_scalar_ = false;
};

/// The scalar may be named as the `value_type` of a View of const.
template <template <class...> class Value, class Scalar, class... Index>
using Unqualified = Value<std::remove_cv_t<Scalar>, Index...>;

/// Takes the other value and its location if it is better. Of equal values the lower location wins, so the
/// result does not depend on the order of the joins.
template <class Scalar, class Index>
void keep_best(bool is_better, Scalar& value, Index& location, const Scalar& other,
               const Index& its_location) {
  if constexpr (std::is_arithmetic_v<Index>)
    is_better = is_better || (other == value && its_location < location);
  if (!is_better) return;
  value = other;
  location = its_location;
}

}  // namespace Impl

#define KOKKOS_IMPL_REDUCER(Name, identity, joined)                                    \
  template <class Scalar, class Space = HostSpace>                                     \
  struct Name : Impl::Reducer<Name<Scalar, Space>, std::remove_cv_t<Scalar>, Space> {  \
    using value_type = std::remove_cv_t<Scalar>;                                       \
    using Impl::Reducer<Name, value_type, Space>::Reducer;                             \
    void init(value_type& a) const { a = reduction_identity<value_type>::identity(); } \
    void join(value_type& a, const value_type& b) const { joined; }                    \
  };                                                                                   \
  template <class Scalar, Impl::when<!is_view_v<Scalar> && !is_reducer_v<Scalar>> = 0> \
  Name(Scalar&) -> Name<Scalar>;                                                       \
  template <class Scalar, class... Properties>                                         \
  Name(const View<Scalar, Properties...>&)                                             \
      -> Name<Scalar, typename ViewTraits<Scalar, Properties...>::memory_space>;

KOKKOS_IMPL_REDUCER(Sum, sum, a += b)
KOKKOS_IMPL_REDUCER(Prod, prod, a *= b)
KOKKOS_IMPL_REDUCER(Min, min, a = b < a ? b : a)
KOKKOS_IMPL_REDUCER(Max, max, a = b > a ? b : a)
KOKKOS_IMPL_REDUCER(LAnd, land, a = a && b)
KOKKOS_IMPL_REDUCER(LOr, lor, a = a || b)
KOKKOS_IMPL_REDUCER(BAnd, band, a = a & b)
KOKKOS_IMPL_REDUCER(BOr, bor, a = a | b)
#undef KOKKOS_IMPL_REDUCER

template <class Scalar, class Index, class Space = HostSpace>
struct MinLoc
    : Impl::Reducer<MinLoc<Scalar, Index, Space>, Impl::Unqualified<ValLocScalar, Scalar, Index>, Space> {
  using value_type = Impl::Unqualified<ValLocScalar, Scalar, Index>;
  using Impl::Reducer<MinLoc, value_type, Space>::Reducer;

  void init(value_type& a) const {
    a = {Impl::Unqualified<reduction_identity, Scalar>::min(), reduction_identity<Index>::min()};
  }
  void join(value_type& a, const value_type& b) const {
    Impl::keep_best(b.val < a.val, a.val, a.loc, b.val, b.loc);
  }
};

template <class Scalar, class Index, class Space = HostSpace>
struct MaxLoc
    : Impl::Reducer<MaxLoc<Scalar, Index, Space>, Impl::Unqualified<ValLocScalar, Scalar, Index>, Space> {
  using value_type = Impl::Unqualified<ValLocScalar, Scalar, Index>;
  using Impl::Reducer<MaxLoc, value_type, Space>::Reducer;

  void init(value_type& a) const {
    a = {Impl::Unqualified<reduction_identity, Scalar>::max(), reduction_identity<Index>::min()};
  }
  void join(value_type& a, const value_type& b) const {
    Impl::keep_best(b.val > a.val, a.val, a.loc, b.val, b.loc);
  }
};

template <class Scalar, class Space = HostSpace>
struct MinMax : Impl::Reducer<MinMax<Scalar, Space>, Impl::Unqualified<MinMaxScalar, Scalar>, Space> {
  using value_type = Impl::Unqualified<MinMaxScalar, Scalar>;
  using Impl::Reducer<MinMax, value_type, Space>::Reducer;

  void init(value_type& a) const {
    a = {Impl::Unqualified<reduction_identity, Scalar>::min(),
         Impl::Unqualified<reduction_identity, Scalar>::max()};
  }
  void join(value_type& a, const value_type& b) const {
    a = {b.min_val < a.min_val ? b.min_val : a.min_val, b.max_val > a.max_val ? b.max_val : a.max_val};
  }
};

template <class Scalar, class Index, class Space = HostSpace>
struct MinMaxLoc : Impl::Reducer<MinMaxLoc<Scalar, Index, Space>,
                                 Impl::Unqualified<MinMaxLocScalar, Scalar, Index>, Space> {
  using value_type = Impl::Unqualified<MinMaxLocScalar, Scalar, Index>;
  using Impl::Reducer<MinMaxLoc, value_type, Space>::Reducer;

  void init(value_type& a) const {
    a = {Impl::Unqualified<reduction_identity, Scalar>::min(),
         Impl::Unqualified<reduction_identity, Scalar>::max(), reduction_identity<Index>::min(),
         reduction_identity<Index>::min()};
  }
  void join(value_type& a, const value_type& b) const {
    Impl::keep_best(b.min_val < a.min_val, a.min_val, a.min_loc, b.min_val, b.min_loc);
    Impl::keep_best(b.max_val > a.max_val, a.max_val, a.max_loc, b.max_val, b.max_loc);
  }
};

template <class Scalar, class Index, class Space = HostSpace>
using MinFirstLoc = MinLoc<Scalar, Index, Space>;
template <class Scalar, class Index, class Space = HostSpace>
using MaxFirstLoc = MaxLoc<Scalar, Index, Space>;

/// Of equal largest values, the last wins.
template <class Scalar, class Index, class Space = HostSpace>
struct MinMaxFirstLastLoc : Impl::Reducer<MinMaxFirstLastLoc<Scalar, Index, Space>,
                                          Impl::Unqualified<MinMaxLocScalar, Scalar, Index>, Space> {
  using value_type = Impl::Unqualified<MinMaxLocScalar, Scalar, Index>;
  using Impl::Reducer<MinMaxFirstLastLoc, value_type, Space>::Reducer;

  void init(value_type& a) const {
    MinMaxLoc<Scalar, Index>(a).init(a);
    a.max_loc = reduction_identity<Index>::max();
  }
  void join(value_type& a, const value_type& b) const {
    Impl::keep_best(b.min_val < a.min_val, a.min_val, a.min_loc, b.min_val, b.min_loc);
    if (b.max_val > a.max_val || (b.max_val == a.max_val && b.max_loc > a.max_loc))
      a = {a.min_val, b.max_val, a.min_loc, b.max_loc};
  }
};

template <class Index, class Space = HostSpace>
struct FirstLoc : Impl::Reducer<FirstLoc<Index, Space>, FirstLocScalar<Index>, Space> {
  using value_type = FirstLocScalar<Index>;
  using Impl::Reducer<FirstLoc, value_type, Space>::Reducer;

  void init(value_type& a) const { a.min_loc_true = reduction_identity<Index>::min(); }
  void join(value_type& a, const value_type& b) const { a = b.min_loc_true < a.min_loc_true ? b : a; }
};

template <class Index, class Space = HostSpace>
struct LastLoc : Impl::Reducer<LastLoc<Index, Space>, LastLocScalar<Index>, Space> {
  using value_type = LastLocScalar<Index>;
  using Impl::Reducer<LastLoc, value_type, Space>::Reducer;

  void init(value_type& a) const { a.max_loc_true = reduction_identity<Index>::max(); }
  void join(value_type& a, const value_type& b) const { a = b.max_loc_true > a.max_loc_true ? b : a; }
};

#define KOKKOS_IMPL_FROM_VIEW(Name, Value)          \
  template <class... Types, class... Properties>    \
  Name(const View<Value<Types...>, Properties...>&) \
      -> Name<Types..., typename ViewTraits<Value<Types...>, Properties...>::memory_space>;
KOKKOS_IMPL_FROM_VIEW(MinLoc, ValLocScalar)
KOKKOS_IMPL_FROM_VIEW(MaxLoc, ValLocScalar)
KOKKOS_IMPL_FROM_VIEW(MinMax, MinMaxScalar)
KOKKOS_IMPL_FROM_VIEW(MinMaxLoc, MinMaxLocScalar)
KOKKOS_IMPL_FROM_VIEW(MinMaxFirstLastLoc, MinMaxLocScalar)
KOKKOS_IMPL_FROM_VIEW(FirstLoc, FirstLocScalar)
KOKKOS_IMPL_FROM_VIEW(LastLoc, LastLocScalar)
#undef KOKKOS_IMPL_FROM_VIEW

}  // namespace Kokkos
