// Crs: the rows of a sparse graph, one after another, and ways to build them in parallel.
#pragma once

#include <kokkos/detail/mirror.hpp>

namespace Kokkos {

/// The second and third arguments are a layout and a space, or a space alone.
template <class DataType, class First, class Second = void, class SizeType = std::size_t>
class Crs {
public:
  using entries_type = View<DataType*, First, Second>;
  using data_type = DataType;
  using size_type = SizeType;
  using array_layout = typename entries_type::array_layout;
  using device_type = typename entries_type::device_type;
  using execution_space = typename entries_type::execution_space;
  using memory_space = typename entries_type::memory_space;
  using row_map_type = View<size_type*, array_layout, device_type>;
  using staticcrsgraph_type = Crs;
  using HostMirror = Crs<DataType, array_layout, typename entries_type::host_mirror_space, SizeType>;
  using host_mirror_type = HostMirror;

  /// Where each row starts in `entries`, and then where the last ends.
  row_map_type row_map;
  entries_type entries;

  Crs() = default;
  template <class RowMap, class Entries>
  Crs(const RowMap& starts, const Entries& columns) : row_map(starts), entries(columns) {}

  size_type numRows() const { return row_map.extent(0) == 0 ? 0 : row_map.extent(0) - 1; }
};

/// Returns the sum of the counts.
template <class RowMap, class Counts>
typename RowMap::value_type get_crs_row_map_from_counts(RowMap& starts, const Counts& counts,
                                                        const std::string& label = "row_map") {
  using Size = typename RowMap::value_type;
  const std::size_t rows = counts.extent(0);
  starts = RowMap(view_alloc(WithoutInitializing, label), rows + 1);
  Size total = 0;
  Kokkos::parallel_scan(
      "Kokkos::Crs: row map", RangePolicy<typename RowMap::execution_space>(0, rows + 1),
      [=](std::size_t row, Size& sum, bool is_final) {
        if (is_final) starts(row) = sum;
        if (row < rows) sum += counts(row);
      },
      total);
  return total;
}

/// How many entries name each row.
template <class Counts, class... Properties>
void get_crs_transpose_counts(Counts& counts, const Crs<Properties...>& graph,
                              const std::string& label = "transpose_counts") {
  counts = Counts(label, graph.numRows());
  const typename Counts::execution_space space;
  Kokkos::parallel_for("Kokkos::Crs: count the transpose", RangePolicy(space, 0, graph.entries.extent(0)),
                       [=](std::size_t k) { Kokkos::atomic_inc(&counts(graph.entries(k))); });
  space.fence("Kokkos::get_crs_transpose_counts");
}

template <class... Properties>
void transpose_crs(Crs<Properties...>& result, const Crs<Properties...> graph) {
  using Graph = Crs<Properties...>;
  typename Graph::row_map_type left;
  get_crs_transpose_counts(left, graph);
  get_crs_row_map_from_counts(result.row_map, left, "transpose_row_map");
  result.entries = typename Graph::entries_type("transpose_entries", graph.entries.extent(0));
  const typename Graph::execution_space space;
  Kokkos::parallel_for(
      "Kokkos::Crs: transpose", RangePolicy(space, 0, graph.numRows()), [=](std::size_t row) {
        for (auto k = graph.row_map(row); k < graph.row_map(row + 1); ++k) {
          const auto column = graph.entries(k);
          result.entries(result.row_map(column + 1) - Kokkos::atomic_fetch_dec(&left(column))) = row;
        }
      });
  space.fence("Kokkos::transpose_crs");
}

/// `functor(row, entries)` returns the row's length, and writes its entries unless given null.
template <class Graph, class Functor>
void count_and_fill_crs(Graph& graph, typename Graph::size_type rows, const Functor& functor) {
  using Size = typename Graph::size_type;
  const typename Graph::execution_space space;
  const RangePolicy each(space, 0, rows);
  const typename Graph::row_map_type counts(view_alloc(WithoutInitializing, "counts"), rows);
  Kokkos::parallel_for("Kokkos::Crs: count", each, [=](Size row) {
    counts(row) = functor(row, static_cast<typename Graph::data_type*>(nullptr));
  });
  graph.entries = typename Graph::entries_type("entries", get_crs_row_map_from_counts(graph.row_map, counts));
  Kokkos::parallel_for("Kokkos::Crs: fill", each, [=](Size row) {
    if (counts(row) != 0) functor(row, &graph.entries(graph.row_map(row)));
  });
  space.fence("Kokkos::count_and_fill_crs");
}

/// Each row of the graph lists the indices that must wait for that row's.
template <class... Properties>
class WorkGraphPolicy : public Impl::Policy<Properties...> {
public:
  using typename Impl::Policy<Properties...>::execution_space;
  using typename Impl::Policy<Properties...>::index_type;
  using member_type = index_type;
  using memory_space = typename execution_space::memory_space;
  using graph_type = Crs<index_type, execution_space, void, index_type>;

  WorkGraphPolicy(const graph_type& graph) : impl_graph(graph) {}

  graph_type impl_graph;
};

/// It runs in waves, each of the indices that the one before made ready, so nothing spins.
template <class... Properties, class Functor>
void parallel_for(Impl::Label label, const WorkGraphPolicy<Properties...>& policy, const Functor& functor) {
  using Policy = WorkGraphPolicy<Properties...>;
  using Index = typename Policy::index_type;
  const auto graph = policy.impl_graph;
  typename Policy::graph_type::row_map_type waits;
  get_crs_transpose_counts(waits, graph);
  const decltype(waits) ready(view_alloc(WithoutInitializing, "Kokkos::WorkGraphPolicy"), graph.numRows());
  const View<Index, typename Policy::memory_space> ready_count("Kokkos::WorkGraphPolicy");
  const auto release = [=](Index i) { ready(Kokkos::atomic_fetch_inc(&ready_count())) = i; };
  Kokkos::parallel_for("Kokkos::WorkGraphPolicy", RangePolicy(policy.space(), 0, graph.numRows()),
                       [=](Index i) {
                         if (waits(i) == 0) release(i);
                       });
  Index done = 0;
  for (Index end = 0; Kokkos::deep_copy(end, ready_count), end != done; done = end) {
    Kokkos::parallel_for(label, RangePolicy(policy.space(), done, end), [=](Index position) {
      const Index i = ready(position);
      Impl::call<typename Policy::work_tag>(functor, i);
      for (Index k = graph.row_map(i); k < graph.row_map(i + 1); ++k)
        if (Kokkos::atomic_dec_fetch(&waits(graph.entries(k))) == 0) release(graph.entries(k));
    });
  }
  if (done != graph.numRows())
    Impl::throw_runtime_exception(
        "Kokkos::WorkGraphPolicy: the graph has a cycle, so some indices have not run.");
}
template <class... Properties, class Functor>
void parallel_for(const WorkGraphPolicy<Properties...>& policy, const Functor& functor) {
  Kokkos::parallel_for("", policy, functor);
}

}  // namespace Kokkos
