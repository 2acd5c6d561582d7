// A target is what a reduction or a scan accumulates, and where the result goes. Every way to ask for one (a
// scalar, a View, a reducer, an array, several of these) becomes a class with the same members:
//
//   element, count()              an accumulator is `count()` elements, passed as a pointer
//   init, join                    start an accumulator; add a later one to it
//   apply                         call the functor with some indices and the accumulator
//   finish                        store the result
//   stage(lease)                  send a result that is meant for host memory by way of the lease
//   is_value()                    whether the caller passed a variable rather than a View
#pragma once

#include <kokkos/detail/maths.hpp>
#include <kokkos/detail/view.hpp>

namespace Kokkos::Impl {

template <class Tag, class Functor, class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION void call(const Functor& functor, Arguments&&... arguments) {
  if constexpr (std::is_void_v<Tag>)
    functor(std::forward<Arguments>(arguments)...);
  else
    functor(Tag(), std::forward<Arguments>(arguments)...);
}

/// Accepts the address of a const or static member that returns nothing and has just these parameters.
template <class Functor, class... Parameters>
struct Exactly {
  static void member(void (Functor::*)(Parameters...) const);
  static void member(void (*)(Parameters...));
};

/// How the functor takes an accumulator, in the form that Kokkos 3 asked of `join`.
template <class T>
using Volatile =
    std::conditional_t<std::is_pointer_v<T>, volatile std::remove_pointer_t<std::remove_reference_t<T>>*,
                       volatile std::remove_reference_t<T>&>;

// `try_init<Tag, Parameters...>(functor, ...)` and so on call the functor's member, with the tag if it takes
// one, and return std::true_type. They return std::false_type if there is no such member. As in Kokkos, one
// with any other signature is a helper of the user's that happens to have the name.
#define KOKKOS_IMPL_OPTIONAL_MEMBER(name)                                                        \
  template <class Functor, class... Parameters>                                                  \
  using name##_member = decltype(Exactly<Functor, Parameters...>::member(&Functor::name));       \
  template <class Tag, class Functor, class... Parameters>                                       \
  constexpr bool has_##name() {                                                                  \
    if constexpr (std::is_void_v<Tag>)                                                           \
      return is_detected_v<name##_member, Functor, Parameters...>;                               \
    else                                                                                         \
      return is_detected_v<name##_member, Functor, Tag, Parameters...> ||                        \
             is_detected_v<name##_member, Functor, const Tag&, Parameters...>;                   \
  }                                                                                              \
  template <class Tag, class... Parameters, class Functor>                                       \
  auto try_##name([[maybe_unused]] const Functor& functor,                                       \
                  [[maybe_unused]] identity_t<Parameters>... arguments) {                        \
    if constexpr (!std::is_void_v<Tag> && (has_##name<Tag, Functor, Parameters...>() ||          \
                                           has_##name<Tag, Functor, Volatile<Parameters>...>())) \
      return functor.name(Tag(), arguments...), std::true_type();                                \
    else if constexpr (has_##name<void, Functor, Parameters...>() ||                             \
                       has_##name<void, Functor, Volatile<Parameters>...>())                     \
      return functor.name(arguments...), std::true_type();                                       \
    else                                                                                         \
      return std::false_type();                                                                  \
  }
KOKKOS_IMPL_OPTIONAL_MEMBER(init)
KOKKOS_IMPL_OPTIONAL_MEMBER(join)
KOKKOS_IMPL_OPTIONAL_MEMBER(final)
#undef KOKKOS_IMPL_OPTIONAL_MEMBER

template <class T>
struct Destination {
  /// Null if nobody wants the result.
  T* address = nullptr;
  bool is_variable = false;
  bool device_reaches = true;

  static Destination variable(T* address) { return {address, true, false}; }
  template <class Result>
  static Destination view(const Result& result) {
    return {result.data(), false, Result::memory_space::impl_device_reaches};
  }

  void stage(Lease& lease, std::size_t count) {
    if (address != nullptr && !device_reaches)
      address = static_cast<T*>(lease.stage(address, count * sizeof(T)));
  }
};

/// A sum, unless the functor has its own `init` and `join`. Of an array if the functor's `value_type` is
/// `T[]`.
template <class T, class Tag, bool IsArray>
struct FunctorTarget {
  using element = T;
  // As the functor takes them.
  using Changed = std::conditional_t<IsArray, T*, T&>;
  using Read = std::conditional_t<IsArray, const T*, const T&>;
  static constexpr bool is_array = IsArray;

  Destination<T> destination;
  std::size_t length = 1;

  constexpr std::size_t count() const { return IsArray ? length : 1; }
  bool is_value() const { return destination.is_variable; }
  void stage(Lease& lease) { destination.stage(lease, count()); }

  /// As the functor takes it.
  template <class U>
  static decltype(auto) value(U* accumulator) {
    if constexpr (IsArray)
      return static_cast<U*>(accumulator);
    else
      return *accumulator;
  }

  template <class Functor>
  static constexpr bool is_plain_sum = !decltype(try_join<Tag, Changed, Read>(
      std::declval<Functor>(), std::declval<Changed>(), std::declval<Read>()))();

  template <class Functor>
  void init(const Functor& functor, T* accumulator) const {
    if constexpr (!decltype(try_init<Tag, Changed>(functor, value(accumulator)))()) {
      for (std::size_t i = 0; i < count(); ++i) accumulator[i] = T();
    }
    try_init<Tag, Changed>(functor, value(accumulator));
  }
  template <class Functor>
  void join(const Functor& functor, T* accumulator, const T* later) const {
    if constexpr (is_plain_sum<Functor>) {
      for (std::size_t i = 0; i < count(); ++i) accumulator[i] += later[i];
    } else {
      try_join<Tag, Changed, Read>(functor, value(accumulator), value(later));
    }
  }
  template <class Functor, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Functor& functor, T* accumulator, Indices&... indices) const {
    call<Tag>(functor, indices..., value(accumulator));
  }
  template <class Functor>
  void finish(const Functor& functor, T* accumulator) const {
    try_final<Tag, Changed>(functor, value(accumulator));
    if (destination.address == nullptr) return;
    for (std::size_t i = 0; i < count(); ++i) destination.address[i] = accumulator[i];
  }
};

template <class Reducer>
using ReferencesScalar = decltype(std::declval<const Reducer&>().references_scalar());

template <class Reducer>
using ResultView = decltype(std::declval<const Reducer&>().view());

template <class Reducer, class Tag>
struct ReducerTarget {
  using element = typename Reducer::value_type;
  static constexpr bool is_array = false;

  Reducer reducer;
  Destination<element> destination;

  static ReducerTarget of(const Reducer& reducer) {
    if constexpr (is_detected_v<ResultView, Reducer>) {
      const auto in_view = Destination<element>::view(reducer.view());
      bool is_variable = !in_view.device_reaches;
      if constexpr (is_detected_v<ReferencesScalar, Reducer>) is_variable = reducer.references_scalar();
      return {reducer, is_variable ? Destination<element>::variable(in_view.address) : in_view};
    } else {
      return {reducer, Destination<element>::variable(&reducer.reference())};
    }
  }

  static constexpr std::size_t count() { return 1; }
  bool is_value() const { return destination.is_variable; }
  void stage(Lease& lease) { destination.stage(lease, 1); }

  template <class Functor>
  void init(const Functor&, element* accumulator) const {
    if constexpr (!decltype(try_init<void, element&>(reducer, *accumulator))()) *accumulator = element();
    try_init<void, element&>(reducer, *accumulator);
  }
  template <class Functor>
  void join(const Functor&, element* accumulator, const element* later) const {
    reducer.join(*accumulator, *later);
  }
  template <class Functor, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Functor& functor, element* accumulator,
                                         Indices&... indices) const {
    call<Tag>(functor, indices..., *accumulator);
  }
  template <class Functor>
  void finish(const Functor&, element* accumulator) const {
    try_final<void, element&>(reducer, *accumulator);
    *destination.address = *accumulator;
  }
};

template <std::size_t Position, class T>
struct Slot {
  T held;
};

struct NoFunctor {};

/// Among several results, a variable or a View is a `Sum`, which starts from its type's identity if it has
/// one.
template <class T>
struct SumStart {
  static void init(T& value) {
    if constexpr (std::is_base_of_v<ArithmeticIdentity<T>, reduction_identity<T>>)
      value = T();
    else
      value = reduction_identity<T>::sum();
  }
};

/// The functor's own `init` and `join` cannot say which result they mean, so they are not used.
template <class Tag, class Positions, class... Targets>
struct SeveralTargets;

template <class Tag, std::size_t... I, class... Targets>
struct SeveralTargets<Tag, std::index_sequence<I...>, Targets...> : Slot<I, Targets>... {
  struct element : Slot<I, typename Targets::element>... {};
  static constexpr bool is_array = false;

  static constexpr std::size_t count() { return 1; }
  bool is_value() const { return (part<I>(*this).is_value() || ...); }
  void stage(Lease& lease) { (part<I>(*this).stage(lease), ...); }

  template <class Functor>
  void init(const Functor&, element* accumulator) const {
    (part<I>(*this).init(SumStart<typename Targets::element>(), &part<I>(*accumulator)), ...);
  }
  template <class Functor>
  void join(const Functor&, element* accumulator, const element* later) const {
    (part<I>(*this).join(NoFunctor(), &part<I>(*accumulator), &part<I>(*later)), ...);
  }
  template <class Functor, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Functor& functor, element* accumulator,
                                         Indices&... indices) const {
    call<Tag>(functor, indices..., part<I>(*accumulator)...);
  }
  template <class Functor>
  void finish(const Functor&, element* accumulator) const {
    (part<I>(*this).finish(NoFunctor(), &part<I>(*accumulator)), ...);
  }

private:
  template <std::size_t Position, class T>
  static T& part(Slot<Position, T>& slot) {
    return slot.held;
  }
  template <std::size_t Position, class T>
  static const T& part(const Slot<Position, T>& slot) {
    return slot.held;
  }
};

// The type that a functor accumulates: its `value_type`, or else what its operator() takes by reference.

template <class Functor>
using DeclaredValue = typename Functor::value_type;

template <class Tag, class... Tail>
struct AccumulatorOf {
  template <class Functor, class Index, class T>
  static T in(void (Functor::*)(Tag, Index, T&, Tail...) const);
  template <class Functor, class Index, class T>
  static T in(void (Functor::*)(const Tag&, Index, T&, Tail...) const);
};
template <class... Tail>
struct AccumulatorOf<void, Tail...> {
  template <class Functor, class Index, class T>
  static T in(void (Functor::*)(Index, T&, Tail...) const);
};
template <class Functor, class Tag, class... Tail>
using DeducedValue = decltype(AccumulatorOf<Tag, Tail...>::in(&Functor::operator()));

template <class Functor, class Tag>
using value_of_t = detected_or_t<detected_or_t<detected_or_t<detected_or_t<void, DeducedValue, Functor, Tag>,
                                                             DeducedValue, Functor, Tag, bool>,
                                               DeducedValue, Functor, Tag, const bool&>,
                                 DeclaredValue, Functor>;

template <class Functor>
inline constexpr bool accumulates_array = std::is_array_v<detected_or_t<void, DeclaredValue, Functor>>;

template <class Tag, class Functor, class T>
auto functor_target([[maybe_unused]] const Functor& functor, const Destination<T>& destination) {
  if constexpr (accumulates_array<Functor>)
    return FunctorTarget<T, Tag, true>{destination, static_cast<std::size_t>(functor.value_count)};
  else
    return FunctorTarget<T, Tag, false>{destination};
}

template <class Tag, class Functor>
auto make_target(const Functor& functor) {
  using T = std::remove_extent_t<value_of_t<Functor, Tag>>;
  static_assert(
      !std::is_void_v<T>,
      "With no result to go by, the type to accumulate must be the functor's value_type, or be named "
      "in its operator(), which must be const.");
  return functor_target<Tag>(functor, Destination<T>());
}

template <class Tag, class Functor, class Result>
auto make_target(const Functor& functor, Result&& result) {
  using Plain = remove_cvref_t<Result>;
  if constexpr (is_reducer_v<Plain>) {
    return ReducerTarget<Plain, Tag>::of(result);
  } else if constexpr (is_view_v<Plain>) {
    static_assert(Plain::rank <= 1,
                  "A View for a result must have rank 0, or rank 1 for an array reduction.");
    return functor_target<Tag>(functor, Destination<typename Plain::value_type>::view(result));
  } else if constexpr (std::is_array_v<Plain> || (std::is_pointer_v<Plain> && accumulates_array<Functor>)) {
    return functor_target<Tag>(functor, Destination<remove_cvref_t<decltype(*result)>>::variable(result));
  } else {
    static_assert(std::is_same_v<Result, Plain&>,
                  "A result must be a variable that can be written, a View or a "
                  "reducer.");
    return functor_target<Tag>(functor, Destination<Plain>::variable(&result));
  }
}

template <class Tag, class Functor, class... Results, when<(sizeof...(Results) > 1)> = 0>
auto make_target(const Functor&, Results&&... results) {
  return SeveralTargets<Tag, std::index_sequence_for<Results...>,
                        decltype(make_target<Tag>(NoFunctor(), std::forward<Results>(results)))...>{
      {make_target<Tag>(NoFunctor(), std::forward<Results>(results))}...};
}

/// The target's join as a function of two values, which is what collectives take.
template <class Target, class Functor>
auto joiner(const Target& target, const Functor& functor) {
  return [&](typename Target::element a, const typename Target::element& b) {
    target.join(functor, &a, &b);
    return a;
  };
}

template <class Target, class Functor>
typename Target::element identity_of(const Target& target, const Functor& functor) {
  typename Target::element identity;
  target.init(functor, &identity);
  return identity;
}

}  // namespace Kokkos::Impl
