// StaticCrsGraph: the rows of a sparse graph, one after another.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {
namespace Impl {

/// An entry may be an array, whose extent then follows the View's first.
template <class T>
struct Rows : Identity<T*> {};
template <class T, std::size_t N>
struct Rows<T[N]> : Identity<T* [N]> {};

}  // namespace Impl

template <class Graph>
struct GraphRowViewConst {
  using ordinal_type = const typename Graph::data_type;

  GraphRowViewConst(ordinal_type* columns, std::ptrdiff_t stride, ordinal_type count)
      : length(count), columns_(columns), stride_(stride) {}
  template <class Offset>
  GraphRowViewConst(const typename Graph::entries_type& entries, std::ptrdiff_t stride, ordinal_type count,
                    Offset first)
      : GraphRowViewConst(entries.data() + first, stride, count) {}

  ordinal_type& colidx(std::ptrdiff_t i) const { return columns_[i * stride_]; }
  ordinal_type& operator()(std::ptrdiff_t i) const { return colidx(i); }

  ordinal_type length;

private:
  ordinal_type* columns_;
  std::ptrdiff_t stride_;
};

/// The second and third arguments are a layout and a space, or a space alone.
template <class DataType, class First, class Second = void, class Memory = void, class SizeType = std::size_t>
class StaticCrsGraph {
public:
  using entries_type = View<typename Impl::Rows<DataType>::type, First, Second, Memory>;
  using data_type = DataType;
  using size_type = SizeType;
  using array_layout = typename entries_type::array_layout;
  using device_type = typename entries_type::device_type;
  using execution_space = typename entries_type::execution_space;
  using memory_traits = typename entries_type::memory_traits;
  using row_map_type = View<const size_type*, array_layout, device_type, memory_traits>;
  using staticcrsgraph_type = StaticCrsGraph;
  using HostMirror = StaticCrsGraph<DataType, array_layout, typename entries_type::HostMirror::device_type,
                                    Memory, SizeType>;
  using host_mirror_type = HostMirror;
  using row_block_type = row_map_type;

  entries_type entries;
  /// Where each row starts in `entries`, and then where the last ends.
  row_map_type row_map;
  /// The first row of each block, and then the number of rows.
  row_block_type row_block_offsets;

  StaticCrsGraph() = default;
  template <class Entries, class RowMap>
  StaticCrsGraph(const Entries& columns, const RowMap& starts) : entries(columns), row_map(starts) {}

  size_type numRows() const { return row_map.extent(0) == 0 ? 0 : row_map.extent(0) - 1; }
  bool is_allocated() const { return row_map.is_allocated() && entries.is_allocated(); }
  GraphRowViewConst<StaticCrsGraph> rowConst(size_type row) const {
    return {entries, 1, static_cast<DataType>(row_map(row + 1) - row_map(row)), row_map(row)};
  }

  /// Cuts the rows into blocks of about equal cost. A row costs its entries, and `cost_of_row` more.
  void create_block_partitioning(size_type blocks, size_type cost_of_row = 4) {
    const auto starts = create_mirror_view_and_copy(HostSpace(), row_map);
    const auto cost_before = [&](size_type row) {
      return row == 0 ? 0.0 : starts(row) + 1.0 * cost_of_row * row;
    };
    const View<size_type*, array_layout, device_type> offsets("StaticCrsGraph::load_balance_offsets",
                                                              blocks + 1);
    const auto on_host = create_mirror_view(offsets);
    for (size_type block = 1, row = 0; block <= blocks; ++block) {
      const double aim = cost_before(numRows()) * block / blocks;
      while (row < numRows() && (block == blocks || cost_before(row) + cost_before(row + 1) <= 2 * aim))
        ++row;
      on_host(block) = row;
    }
    deep_copy(offsets, on_host);
    row_block_offsets = offsets;
  }
};

/// From the length of each row, or from each row's entries.
template <class Graph, class Row>
typename Graph::staticcrsgraph_type create_staticcrsgraph(const std::string& label,
                                                          const std::vector<Row>& rows) {
  using Size = typename Graph::size_type;
  std::vector<Size> starts{0};
  for (const Row& row : rows) {
    if constexpr (std::is_integral_v<Row>)
      starts.push_back(starts.back() + row);
    else
      starts.push_back(starts.back() + row.size());
  }
  const View<Size*, typename Graph::device_type> row_map(view_alloc(label, WithoutInitializing),
                                                         starts.size());
  deep_copy(row_map, View<const Size*, HostSpace>(starts.data(), starts.size()));
  const typename Graph::entries_type entries(label, starts.back());
  if constexpr (!std::is_integral_v<Row>) {
    const auto columns = create_mirror_view(entries);
    for (std::size_t row = 0; row < rows.size(); ++row)
      std::copy(rows[row].begin(), rows[row].end(), columns.data() + starts[row]);
    deep_copy(entries, columns);
  }
  return {entries, row_map};
}

template <class... Properties>
typename StaticCrsGraph<Properties...>::HostMirror create_mirror(const StaticCrsGraph<Properties...>& graph) {
  static_assert(StaticCrsGraph<Properties...>::entries_type::is_managed,
                "An Unmanaged StaticCrsGraph cannot own a mirror.");
  const auto copied = [](const auto& view) {
    auto mirror = create_mirror(view);
    deep_copy(mirror, view);
    return mirror;
  };
  typename StaticCrsGraph<Properties...>::HostMirror mirror(copied(graph.entries), copied(graph.row_map));
  mirror.row_block_offsets = copied(graph.row_block_offsets);
  return mirror;
}

/// 0 for a graph with no entries.
template <class DataType, class... Properties>
DataType maximum_entry(const StaticCrsGraph<DataType, Properties...>& graph) {
  const auto entries = graph.entries;
  DataType most = 0;
  parallel_reduce(
      "Kokkos::maximum_entry", RangePolicy<typename decltype(entries)::execution_space>(0, entries.extent(0)),
      [=](std::size_t k, DataType& own) { own = std::max(own, entries(k)); }, Max<DataType>(most));
  return entries.empty() ? 0 : most;
}

}  // namespace Kokkos
