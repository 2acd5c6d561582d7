// RangePolicy and MDRangePolicy, and the template arguments that every policy takes.
#pragma once

#include <kokkos/detail/spaces.hpp>

#include <cstdint>
#include <limits>

namespace Kokkos {

struct Static {};
struct Dynamic {};

template <class Kind>
struct Schedule {
  using schedule_type = Schedule;
  using type = Kind;
};

template <class Integer>
struct IndexType {
  using index_type = IndexType;
  using type = Integer;
};

/// Accepted and not needed: a kernel is compiled for the team size that it is launched with.
template <unsigned MaxThreads = 0, unsigned MinBlocks = 0>
struct LaunchBounds {
  using launch_bounds = LaunchBounds;
  using type = LaunchBounds;
  static constexpr unsigned maxTperB = MaxThreads;
  static constexpr unsigned minBperSM = MinBlocks;
};

template <unsigned N, Iterate Outer = Iterate::Default, Iterate Inner = Iterate::Default>
struct Rank {
  using iteration_pattern = Rank;
  static constexpr int rank = N;
  static constexpr Iterate outer_direction = Outer;
  static constexpr Iterate inner_direction = Inner;
};

struct ChunkSize {
  int value;
  ChunkSize(int size) : value(size) {}
};

struct AUTO_t {
  constexpr const AUTO_t& operator()() const { return *this; }
};
inline constexpr AUTO_t AUTO;

struct ParallelForTag {};
struct ParallelReduceTag {};
struct ParallelScanTag {};

namespace Experimental {

// Hints for other implementations' launch mechanisms, which change nothing here.

struct WorkItemProperty {
  template <unsigned long Flags>
  struct Hint {
    template <unsigned long Other>
    constexpr Hint<Flags | Other> operator|(Hint<Other>) const {
      return {};
    }
  };
  using None_t = Hint<0>;
  using HintLightWeight_t = Hint<1>;
  using HintHeavyWeight_t = Hint<2>;
  using HintRegular_t = Hint<4>;
  using HintIrregular_t = Hint<8>;
  static constexpr None_t None{};
  static constexpr HintLightWeight_t HintLightWeight{};
  static constexpr HintHeavyWeight_t HintHeavyWeight{};
  static constexpr HintRegular_t HintRegular{};
  static constexpr HintIrregular_t HintIrregular{};
};

template <unsigned Size = 1>
struct StaticBatchSize {
  using static_batch_size = StaticBatchSize;
  using type = StaticBatchSize;
  static constexpr unsigned batch_size = Size;
  static_assert(Size > 0, "A StaticBatchSize must be at least 1.");
};

struct DesiredOccupancy {
  explicit constexpr DesiredOccupancy(int /*percent*/) {}
};
struct MaximizeOccupancy {};

template <class Policy, class Hint>
Policy require(const Policy& policy, Hint) {
  return policy;
}
template <class Policy, class Hint>
Policy prefer(const Policy& policy, Hint) {
  return policy;
}

}  // namespace Experimental

namespace Impl {

template <class T>
struct IsSchedule : std::false_type {};
template <class Kind>
struct IsSchedule<Schedule<Kind>> : std::true_type {};

template <class T>
struct IsIndexType : std::is_integral<T> {};
template <class Integer>
struct IsIndexType<IndexType<Integer>> : std::true_type {};

template <class T>
struct IsLaunchBounds : std::false_type {};
template <unsigned MaxThreads, unsigned MinBlocks>
struct IsLaunchBounds<LaunchBounds<MaxThreads, MinBlocks>> : std::true_type {};

template <class T>
struct IsRank : std::false_type {};
template <unsigned N, Iterate Outer, Iterate Inner>
struct IsRank<Rank<N, Outer, Inner>> : std::true_type {};

template <class T>
struct IsWorkTag
    : std::bool_constant<!(std::is_void_v<T> || is_execution_space_v<T> || IsSchedule<T>::value ||
                           IsIndexType<T>::value || IsLaunchBounds<T>::value || IsRank<T>::value)> {};
template <unsigned long Flags>
struct IsWorkTag<Experimental::WorkItemProperty::Hint<Flags>> : std::false_type {};
template <unsigned Size>
struct IsWorkTag<Experimental::StaticBatchSize<Size>> : std::false_type {};

template <class... Properties>
class Policy {
  using Index = pick_t<IsIndexType, std::int64_t, Properties...>;

public:
  using execution_space = pick_t<is_execution_space, DefaultExecutionSpace, Properties...>;
  using schedule_type = pick_t<IsSchedule, Schedule<Static>, Properties...>;
  using index_type = typename std::conditional_t<std::is_integral_v<Index>, IndexType<Index>, Index>::type;
  using launch_bounds = pick_t<IsLaunchBounds, LaunchBounds<>, Properties...>;
  using iteration_pattern = pick_t<IsRank, void, Properties...>;
  using work_tag = pick_t<IsWorkTag, void, Properties...>;
  using traits = Policy;

  static_assert(
      (0 + ... + IsWorkTag<Properties>::value) <= 1 && !is_space<work_tag>::value,
      "A policy takes an execution space, a Schedule, an IndexType, LaunchBounds, a Rank and one work "
      "tag. A memory space or a Device is none of these.");

  const execution_space& space() const { return space_; }
  void impl_set_space(const execution_space& space) { space_ = space; }

protected:
  Policy() = default;
  explicit Policy(const execution_space& space) : space_(space) {}

private:
  execution_space space_;
};

/// A policy that is deduced from the default space does not name it.
template <class Space>
using when_other_space = when<is_execution_space_v<Space> && !std::is_same_v<Space, DefaultExecutionSpace>>;

/// Warns, and gives the end of an empty range, if the bounds are the wrong way round.
SPOKE_API std::int64_t reversed_bounds(const char* policy, std::int64_t begin, std::int64_t end);

inline std::int64_t checked_end(const char* policy, std::int64_t begin, std::int64_t end) {
  return begin <= end ? end : reversed_bounds(policy, begin, end);
}

/// Takes any arithmetic type, even within braces, where a narrowing conversion would be an error.
struct Coordinate {
  template <class T, when<std::is_convertible_v<T, std::int64_t>> = 0>
  constexpr Coordinate(T x) : value(static_cast<std::int64_t>(x)) {}

  std::int64_t value;
};

/// Any of the ways to write a corner or a tile of an MDRangePolicy.
template <std::size_t N>
struct Point {
  Point() = default;
  template <class... T, when<(sizeof...(T) > 1 && (std::is_convertible_v<T, Coordinate> && ...))> = 0>
  Point(const T&... x) : values{{Coordinate(x).value...}} {}
  Point(const Coordinate (&x)[N]) {
    for (std::size_t r = 0; r < N; ++r) values[r] = x[r].value;
  }
  template <class T, std::size_t Given>
  Point(const T (&x)[Given]) : Point(Kokkos::to_array(x)) {}
  template <class T, std::size_t Given>
  Point(const Array<T, Given>& x) {
    static_assert(Given <= N, "An MDRangePolicy takes one bound for each dimension of its Rank.");
    for (std::size_t r = 0; r < Given; ++r) values[r] = static_cast<std::int64_t>(x[r]);
  }

  Array<std::int64_t, N> values{};
};

template <class Space>
using LayoutOf = typename Space::array_layout;

template <class Space>
constexpr Iterate resolve(Iterate direction) {
  if (direction != Iterate::Default) return direction;
  return std::is_same_v<detected_t<LayoutOf, Space>, LayoutLeft> ? Iterate::Left : Iterate::Right;
}

/// A box of indices. Its axes go from the fastest to the slowest, and all beyond the second are folded into
/// one.
template <int N, Iterate Direction, class Index>
struct Box {
  static constexpr int dimension_of(int axis) { return Direction == Iterate::Left ? axis : N - 1 - axis; }

  std::int64_t lower[N];
  std::size_t extent[N];

  /// By dimension.
  static Box between(const std::int64_t* begin, const std::int64_t* end) {
    Box box;
#pragma unroll
    for (int axis = 0; axis < N; ++axis) {
      box.lower[axis] = begin[dimension_of(axis)];
      box.extent[axis] = end[dimension_of(axis)] - box.lower[axis];
    }
    return box;
  }

  std::size_t layers() const {
    std::size_t product = 1;
#pragma unroll
    for (int axis = 2; axis < N; ++axis) product *= extent[axis];
    return product;
  }
  std::size_t size() const { return extent[0] * extent[1] * layers(); }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_at(std::size_t x, std::size_t y, std::size_t z,
                                            const Visit& visit) const {
    visit_at(x, y, z, visit, std::make_integer_sequence<int, N>());
  }

  /// Visits the positions from `first` up to `last`, counted along the rows.
  template <class Visit>
  void visit_rows(std::size_t first, std::size_t last, const Visit& visit) const {
    if (first >= last) return;
    std::size_t x = first % extent[0];
    std::size_t y = first / extent[0] % extent[1];
    std::size_t z = first / extent[0] / extent[1];
    for (std::size_t left = last - first; left != 0; x = 0) {
      const std::size_t row_end = spoke::at_most(extent[0], x + left);
      left -= row_end - x;
      std::int64_t row[N];
      locate(row, 0, y, z, std::make_integer_sequence<int, N>());
      visit_row(row, x, row_end, visit, std::make_integer_sequence<int, N>());
      if (++y == extent[1]) y = 0, ++z;
    }
  }

private:
  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION std::size_t unfold(std::size_t x, std::size_t y, std::size_t& z) const {
    if constexpr (Axis < 2) return Axis == 0 ? x : y;
    if constexpr (Axis == N - 1) return z;
    return std::exchange(z, z / extent[Axis]) % extent[Axis];
  }
  template <int... R>
  KOKKOS_FORCEINLINE_FUNCTION void locate(std::int64_t* at, std::size_t x, std::size_t y, std::size_t z,
                                          std::integer_sequence<int, R...>) const {
    ((at[dimension_of(R)] = lower[R] + unfold<R>(x, y, z)), ...);
  }
  template <class Visit, int... R>
  KOKKOS_FORCEINLINE_FUNCTION void visit_at(std::size_t x, std::size_t y, std::size_t z, const Visit& visit,
                                            std::integer_sequence<int, R...> all) const {
    std::int64_t at[N];
    locate(at, x, y, z, all);
    visit(static_cast<Index>(at[R])...);
  }
  template <class Visit, int... R>
  void visit_row(const std::int64_t* row, std::int64_t first, std::int64_t last, const Visit& visit,
                 std::integer_sequence<int, R...>) const {
    const std::int64_t end = lower[0] + last;
    for (std::int64_t i = lower[0] + first; i < end; ++i)
      visit(static_cast<Index>(R == dimension_of(0) ? i : row[R])...);
  }
};

}  // namespace Impl

template <class... Properties>
class RangePolicy : public Impl::Policy<Properties...> {
  using Base = Impl::Policy<Properties...>;

public:
  using execution_policy = RangePolicy;
  using typename Base::execution_space;
  using typename Base::index_type;
  using member_type = index_type;

  RangePolicy() = default;
  RangePolicy(const execution_space& space, Impl::Coordinate begin, Impl::Coordinate end, ChunkSize chunk = 0)
      : Base(space),
        begin_(begin.value),
        end_(Impl::checked_end("RangePolicy", begin.value, end.value)),
        chunk_size_(chunk.value) {}
  RangePolicy(Impl::Coordinate begin, Impl::Coordinate end, ChunkSize chunk = 0)
      : RangePolicy(execution_space(), begin, end, chunk) {}
  template <class... Others>
  RangePolicy(const RangePolicy<Others...>& other)
      : RangePolicy(other.space(), other.begin(), other.end(), other.chunk_size()) {}

  index_type begin() const { return begin_; }
  index_type end() const { return end_; }

  /// How many indices a host thread takes at a time under Schedule<Dynamic>.
  int chunk_size() const { return chunk_size_ > 0 ? chunk_size_ : (end_ - begin_) / default_chunks + 1; }
  RangePolicy& set_chunk_size(int size) {
    chunk_size_ = size;
    return *this;
  }

private:
  static constexpr int default_chunks = 1024;

  index_type begin_ = 0;
  index_type end_ = 0;
  int chunk_size_ = 0;
};

template <class... Arguments>
RangePolicy(Impl::Coordinate, Impl::Coordinate, Arguments...) -> RangePolicy<>;
template <class Begin, class End, class... Chunk>
RangePolicy(const DefaultExecutionSpace&, Begin, End, Chunk...) -> RangePolicy<>;
template <class Space, class Begin, class End, class... Chunk, Impl::when_other_space<Space> = 0>
RangePolicy(const Space&, Begin, End, Chunk...) -> RangePolicy<Space>;

/// The inner direction says which index varies fastest. Tiles are hints that are kept but not followed: each
/// device groups the indices as suits it.
template <class... Properties>
class MDRangePolicy : public Impl::Policy<Properties...> {
  using Base = Impl::Policy<Properties...>;

public:
  using execution_policy = MDRangePolicy;
  using typename Base::execution_space;
  using typename Base::index_type;
  /// Deducing the arguments makes the class with none, so that may not fail until it is constructed.
  using iteration_pattern = Impl::pick_t<Impl::IsRank, Rank<1>, Properties...>;

  static constexpr int rank = iteration_pattern::rank;
  static constexpr Iterate outer_direction =
      Impl::resolve<execution_space>(iteration_pattern::outer_direction);
  static constexpr Iterate inner_direction =
      Impl::resolve<execution_space>(iteration_pattern::inner_direction);

  using member_type = index_type;
  using array_index_type = std::int64_t;
  using point_type = Array<array_index_type, rank>;
  using tile_type = point_type;
  using impl_box_type = Impl::Box<rank, inner_direction, index_type>;

  MDRangePolicy() = default;
  MDRangePolicy(const execution_space& space, const Impl::Point<rank>& lower, const Impl::Point<rank>& upper,
                const Impl::Point<rank>& tile = {})
      : Base(space), m_lower(lower.values), m_upper(upper.values), m_tile(tile.values) {
    static_assert(rank >= 2 && rank <= 6,
                  "An MDRangePolicy needs a Kokkos::Rank<N> argument, with N from 2 to 6.");
    for (int r = 0; r < rank; ++r) m_upper[r] = Impl::checked_end("MDRangePolicy", m_lower[r], m_upper[r]);
  }
  MDRangePolicy(const Impl::Point<rank>& lower, const Impl::Point<rank>& upper,
                const Impl::Point<rank>& tile = {})
      : MDRangePolicy(execution_space(), lower, upper, tile) {}
  template <class... Others>
  MDRangePolicy(const MDRangePolicy<Others...>& other)
      : MDRangePolicy(other.space(), other.m_lower, other.m_upper, other.m_tile) {}

  /// Any tile will do, since none is followed.
  static constexpr int max_total_tile_size() { return std::numeric_limits<int>::max(); }
  tile_type tile_size_recommended() const {
    tile_type whole;
    for (int r = 0; r < rank; ++r) whole[r] = std::max<array_index_type>(m_upper[r] - m_lower[r], 1);
    return whole;
  }

  impl_box_type impl_box() const { return impl_box_type::between(m_lower.data(), m_upper.data()); }

  // Programs read these, so they have Kokkos's names.
  point_type m_lower{};
  point_type m_upper{};
  tile_type m_tile{};
};

template <class L, class U, std::size_t N>
MDRangePolicy(const L (&)[N], const U (&)[N]) -> MDRangePolicy<Rank<N>>;
template <class L, class U, class T, std::size_t N, std::size_t Tiled>
MDRangePolicy(const L (&)[N], const U (&)[N], const T (&)[Tiled]) -> MDRangePolicy<Rank<N>>;
template <class T, std::size_t N, class... Tile>
MDRangePolicy(Array<T, N>, Array<T, N>, Tile...) -> MDRangePolicy<Rank<N>>;
template <class L, class U, std::size_t N>
MDRangePolicy(const DefaultExecutionSpace&, const L (&)[N], const U (&)[N]) -> MDRangePolicy<Rank<N>>;
template <class L, class U, class T, std::size_t N, std::size_t Tiled>
MDRangePolicy(const DefaultExecutionSpace&, const L (&)[N], const U (&)[N], const T (&)[Tiled])
    -> MDRangePolicy<Rank<N>>;
template <class T, std::size_t N, class... Tile>
MDRangePolicy(const DefaultExecutionSpace&, Array<T, N>, Array<T, N>, Tile...) -> MDRangePolicy<Rank<N>>;
template <class Space, class L, class U, std::size_t N, Impl::when_other_space<Space> = 0>
MDRangePolicy(Space, const L (&)[N], const U (&)[N]) -> MDRangePolicy<Space, Rank<N>>;
template <class Space, class L, class U, class T, std::size_t N, std::size_t Tiled,
          Impl::when_other_space<Space> = 0>
MDRangePolicy(Space, const L (&)[N], const U (&)[N], const T (&)[Tiled]) -> MDRangePolicy<Space, Rank<N>>;
template <class Space, class T, std::size_t N, class... Tile, Impl::when_other_space<Space> = 0>
MDRangePolicy(Space, Array<T, N>, Array<T, N>, Tile...) -> MDRangePolicy<Space, Rank<N>>;

namespace Experimental {
using Kokkos::Iterate;
using Kokkos::MDRangePolicy;
using Kokkos::Rank;
}  // namespace Experimental

}  // namespace Kokkos
