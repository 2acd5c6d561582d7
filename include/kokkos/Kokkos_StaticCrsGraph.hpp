// StaticCrsGraph: the rows of a sparse graph, one after another.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {

/// The second and third arguments are a layout and a space, or a space alone.
template <class DataType, class First, class Second = void, class Memory = void, class SizeType = std::size_t>
class StaticCrsGraph {
public:
  using entries_type = View<DataType*, First, Second, Memory>;
  using data_type = DataType;
  using size_type = SizeType;
  using array_layout = typename entries_type::array_layout;
  using device_type = typename entries_type::device_type;
  using execution_space = typename entries_type::execution_space;
  using memory_traits = typename entries_type::memory_traits;
  using row_map_type = View<const size_type*, array_layout, device_type, memory_traits>;
  using staticcrsgraph_type = StaticCrsGraph;
  using HostMirror =
      StaticCrsGraph<DataType, array_layout, typename entries_type::HostMirror::device_type, void, SizeType>;

  struct Row {
    const DataType* columns;
    DataType length;

    const DataType& colidx(size_type i) const { return columns[i]; }
    const DataType& operator()(size_type i) const { return columns[i]; }
  };

  entries_type entries;
  /// Where each row starts in `entries`, and then where the last ends.
  row_map_type row_map;

  StaticCrsGraph() = default;
  template <class Entries, class RowMap>
  StaticCrsGraph(const Entries& columns, const RowMap& starts) : entries(columns), row_map(starts) {}

  size_type numRows() const { return row_map.extent(0) == 0 ? 0 : row_map.extent(0) - 1; }
  bool is_allocated() const { return row_map.is_allocated() && entries.is_allocated(); }
  Row rowConst(size_type row) const {
    return {entries.data() + row_map(row), static_cast<DataType>(row_map(row + 1) - row_map(row))};
  }
};

/// From the length of each row, or from each row's entries.
template <class Graph, class Row>
typename Graph::staticcrsgraph_type create_staticcrsgraph(const std::string& label,
                                                          const std::vector<Row>& rows) {
  using Size = typename Graph::size_type;
  std::vector<Size> starts{0};
  std::vector<typename Graph::data_type> columns;
  for (const Row& row : rows) {
    if constexpr (std::is_integral_v<Row>)
      columns.resize(columns.size() + row);
    else
      columns.insert(columns.end(), row.begin(), row.end());
    starts.push_back(columns.size());
  }
  const auto copied = [&](const auto& values) {
    using T = typename std::decay_t<decltype(values)>::value_type;
    View<T*, typename Graph::device_type> copy(view_alloc(label, WithoutInitializing), values.size());
    deep_copy(copy, View<const T*, HostSpace>(values.data(), values.size()));
    return copy;
  };
  return {copied(columns), copied(starts)};
}

template <class... Properties>
typename StaticCrsGraph<Properties...>::HostMirror create_mirror(const StaticCrsGraph<Properties...>& graph) {
  const auto entries = create_mirror(graph.entries);
  const auto row_map = create_mirror(graph.row_map);
  deep_copy(entries, graph.entries);
  deep_copy(row_map, graph.row_map);
  return {entries, row_map};
}

}  // namespace Kokkos
