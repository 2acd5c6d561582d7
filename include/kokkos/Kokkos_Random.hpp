// Random numbers: Vigna's xorshift* generators, and pools that give each thread a stream of its own.
#pragma once

#include <kokkos/Kokkos_Core.hpp>
#include <kokkos/Kokkos_Functional.hpp>

namespace Kokkos {
namespace Impl {

/// SplitMix64's step, which is odd and has no pattern in its bits.
inline constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

/// Every distribution, from `Self::impl_next()`. Ranges include their start and not their end.
template <class Self>
class RandomGenerator {
public:
  static constexpr std::uint32_t MAX_URAND = UINT32_MAX;
  static constexpr std::uint64_t MAX_URAND64 = UINT64_MAX;
  static constexpr std::int32_t MAX_RAND = INT32_MAX;
  static constexpr std::int64_t MAX_RAND64 = INT64_MAX;

  // The high bits are the best, so narrower results are taken from them.
  std::uint64_t urand64() { return static_cast<Self&>(*this).impl_next(); }
  std::uint32_t urand() { return urand64() >> 32; }
  std::int64_t rand64() { return urand64() >> 1; }
  int rand() { return urand64() >> 33; }
  double drand() { return static_cast<std::int64_t>(urand64() >> 11) * 0x1p-53; }
  float frand() { return static_cast<std::int32_t>(urand64() >> 40) * 0x1p-24F; }

  /// Rejects the draws that would favour small results.
  std::uint64_t urand64(std::uint64_t range) {
    if (range <= 1) return 0;
    const int unused_bits = countl_zero(range - 1);
    std::uint64_t draw = urand64() >> unused_bits;
    while (draw >= range) draw = urand64() >> unused_bits;
    return draw;
  }
  /// Scales 64 bits, which leaves a bias below 2^-32 and needs no loop.
  std::uint32_t urand(std::uint32_t range) {
    const std::uint64_t draw = urand64();
    return ((draw >> 32) * range + ((draw & UINT32_MAX) * range >> 32)) >> 32;
  }
  std::int64_t rand64(std::int64_t range) { return urand64(range); }
  int rand(int range) { return urand(range); }
  double drand(double range) { return drand() * range; }
  float frand(float range) { return frand() * range; }

  std::uint64_t urand64(std::uint64_t start, std::uint64_t end) { return start + urand64(end - start); }
  std::uint32_t urand(std::uint32_t start, std::uint32_t end) { return start + urand(end - start); }
  std::int64_t rand64(std::int64_t start, std::int64_t end) { return urand64(start, end); }
  int rand(int start, int end) { return urand(start, end); }
  double drand(double start, double end) { return start + drand(end - start); }
  float frand(float start, float end) { return start + frand(end - start); }

  /// Box and Muller's method, which has no loop for lanes to wait in.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - drand()));
    return radius * spoke::maths::cospi(2 * drand());
  }
  double normal(double mean, double deviation = 1) { return mean + deviation * normal(); }
};

/// A generator is not locked while a thread has it. Instead each request seeds a new one from the thread's
/// position and from a ticket that it takes at that position's slot. Threads that meet at a slot get
/// different tickets, so none ever waits; only then can a run's numbers depend on timing.
template <class Generator, class Space>
class RandomPool {
public:
  using generator_type = Generator;
  using device_type = typename Space::device_type;

  RandomPool() = default;
  RandomPool(std::uint64_t seed) {
    init(seed, is_on_device<Space> ? 1 << 20 : execution_space().concurrency());
  }
  RandomPool(std::uint64_t seed, std::uint64_t states) { init(seed, states); }
  template <class... States>
  RandomPool(const typename Space::execution_space&, std::uint64_t seed, States... states)
      : RandomPool(seed, states...) {}

  void init(std::uint64_t seed, std::uint64_t states) {
    seed_ = scramble(seed + golden_step);
    slots_ = decltype(slots_)("Kokkos::Random pool", bit_ceil(states));
    fills_ = decltype(fills_)("Kokkos::Random fills");
  }

  Generator get_state() const { return get_state(worker_id<execution_space>()); }
  Generator get_state(std::size_t position) const {
    std::uint64_t* const slot = &slots_(position & (slots_.extent(0) - 1), 0);
    const std::uint64_t ticket = atomic_fetch_add(slot, golden_step);
    return Generator(scramble(ticket + scramble(seed_ + position * golden_step)));
  }
  void free_state(const Generator&) const {}

  int get_num_states() const { return slots_.extent_int(0); }

  /// A new key at each call, for a fill whose numbers depend on nothing else.
  std::uint64_t impl_next_key() const { return scramble(~seed_ + golden_step * atomic_fetch_inc(&fills_())); }

private:
  using execution_space = typename Space::execution_space;
  /// Host threads each keep to a cache line.
  static constexpr std::size_t spacing =
      is_on_device<Space> ? 1 : KOKKOS_MEMORY_ALIGNMENT / sizeof(std::uint64_t);

  std::uint64_t seed_ = 0;
  View<std::uint64_t* [spacing], LayoutRight, device_type> slots_;
  View<std::uint64_t, HostSpace> fills_;
};

}  // namespace Impl

template <class Space = DefaultExecutionSpace>
class Random_XorShift64 : public Impl::RandomGenerator<Random_XorShift64<Space>> {
public:
  using device_type = Space;

  /// A state of 0 would stay so.
  Random_XorShift64(std::uint64_t state, int /*index*/ = 0)
      : state_(state == 0 ? Impl::golden_step : state) {}

  std::uint64_t impl_next() {
    state_ ^= state_ >> 12;
    state_ ^= state_ << 25;
    state_ ^= state_ >> 27;
    return state_ * 0x2545f4914f6cdd1d;
  }

private:
  std::uint64_t state_;
};

template <class Space = DefaultExecutionSpace>
class Random_XorShift1024 : public Impl::RandomGenerator<Random_XorShift1024<Space>> {
public:
  using device_type = Space;

  explicit Random_XorShift1024(std::uint64_t seed) {
    for (std::uint64_t& word : state_) word = Impl::scramble(seed += Impl::golden_step);
  }

  std::uint64_t impl_next() {
    const std::uint64_t last = state_[position_];
    position_ = (position_ + 1) % 16;
    const std::uint64_t next = state_[position_] ^ state_[position_] << 31;
    state_[position_] = next ^ last ^ next >> 11 ^ last >> 30;
    return state_[position_] * 0x106689d45497fdb5;
  }

private:
  std::uint64_t state_[16];
  unsigned position_ = 0;
};

template <class Space = DefaultExecutionSpace>
struct Random_XorShift64_Pool : Impl::RandomPool<Random_XorShift64<Space>, Space> {
  using Random_XorShift64_Pool::RandomPool::RandomPool;
};
template <class Space = DefaultExecutionSpace>
struct Random_XorShift1024_Pool : Impl::RandomPool<Random_XorShift1024<Space>, Space> {
  using Random_XorShift1024_Pool::RandomPool::RandomPool;
};

template <class Generator, class T>
struct rand {
  static T max() { return std::is_integral_v<T> ? std::numeric_limits<T>::max() : T(1); }
  static T draw(Generator& generator) { return draw(generator, max()); }
  static T draw(Generator& generator, const T& range) { return draw(generator, T(), range); }
  static T draw(Generator& generator, const T& start, const T& end) {
    if constexpr (Impl::is_half<T>) {
      // Rounding must not reach the end.
      const T drawn = generator.frand(start, end);
      return drawn == end ? Kokkos::nextafter(end, start) : drawn;
    } else if constexpr (std::is_same_v<T, float>)
      return generator.frand(start, end);
    else if constexpr (std::is_floating_point_v<T>)
      return generator.drand(start, end);
    else if constexpr (sizeof(T) <= sizeof(std::uint32_t))
      return static_cast<T>(generator.urand(start, end));
    else
      return static_cast<T>(generator.urand64(start, end));
  }
};

template <class Generator, class T>
struct rand<Generator, complex<T>> {
  static complex<T> max() { return {1, 1}; }
  static complex<T> draw(Generator& generator) { return draw(generator, max()); }
  static complex<T> draw(Generator& generator, const complex<T>& range) { return draw(generator, {}, range); }
  static complex<T> draw(Generator& generator, const complex<T>& start, const complex<T>& end) {
    return {rand<Generator, T>::draw(generator, start.real(), end.real()),
            rand<Generator, T>::draw(generator, start.imag(), end.imag())};
  }
};

/// The values depend on the pool's seed, on how many fills it has done, and on each element's position in
/// memory order; not on the device or the number of threads.
template <class Space, class V, class Pool, Impl::when_execution_space<Space> = 0>
void fill_random(const Space& space, const V& view, const Pool& pool, typename V::const_value_type start,
                 typename V::const_value_type end) {
  const std::uint64_t key = pool.impl_next_key();
  const bool is_contiguous = view.span_is_contiguous();
  parallel_for("Kokkos::fill_random", RangePolicy<Space>(space, 0, view.size()), [=](std::size_t i) {
    Random_XorShift64<Space> generator(Impl::scramble(key + i * Impl::golden_step));
    (is_contiguous ? view.data()[i] : Impl::element_at(view, i)) =
        rand<decltype(generator), typename V::value_type>::draw(generator, start, end);
  });
}
template <class Space, class V, class Pool, Impl::when_execution_space<Space> = 0>
void fill_random(const Space& space, const V& view, const Pool& pool, typename V::const_value_type range) {
  fill_random(space, view, pool, {}, range);
}
template <class V, class Pool>
void fill_random(const V& view, const Pool& pool, typename V::const_value_type start,
                 typename V::const_value_type end) {
  fence("Kokkos::fill_random: fence before, since no execution space instance was given");
  const typename V::execution_space space;
  fill_random(space, view, pool, start, end);
  space.fence("Kokkos::fill_random: fence after, since no execution space instance was given");
}
template <class V, class Pool>
void fill_random(const V& view, const Pool& pool, typename V::const_value_type range) {
  fill_random(view, pool, {}, range);
}

}  // namespace Kokkos
