// BinSort: a counting sort by bin, whose permutation can then be applied to any number of Views.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos {

template <class Keys>
struct BinOp1D {
  BinOp1D() = default;
  BinOp1D(int bins, typename Keys::const_value_type min, typename Keys::const_value_type max)
      : bins_(bins + 1), min_(min), scale_(max > min ? bins / (static_cast<double>(max) - min_) : 0) {
    // Integers that are no more than the bins take one each, in a row. Programs index the counts by key.
    if (std::is_integral_v<typename Keys::value_type> && scale_ > 1) scale_ = 1;
  }

  template <class V>
  int bin(const V& keys, int i) const {
    return static_cast<int>(scale_ * (static_cast<double>(keys(i)) - min_));
  }
  int max_bins() const { return bins_; }
  template <class V, class I, class J>
  bool operator()(const V& keys, const I& i, const J& j) const {
    return keys(i) < keys(j);
  }

private:
  int bins_;
  double min_;
  double scale_;
};

/// The keys are points: `keys(i, d)` is coordinate `d`.
template <class Keys>
struct BinOp3D {
  BinOp3D() = default;
  BinOp3D(const int bins[], typename Keys::const_value_type min[], typename Keys::const_value_type max[]) {
    for (int d = 0; d < 3; ++d) {
      bins_[d] = bins[d];
      min_[d] = min[d];
      scale_[d] = bins[d] / (static_cast<double>(max[d]) - min_[d]);
    }
  }

  template <class V>
  int bin(const V& keys, int i) const {
    const auto along = [&](int d) { return static_cast<int>(scale_[d] * (keys(i, d) - min_[d])); };
    return (along(0) * bins_[1] + along(1)) * bins_[2] + along(2);
  }
  int max_bins() const { return bins_[0] * bins_[1] * bins_[2]; }
  template <class V, class I, class J>
  bool operator()(const V& keys, const I& i, const J& j) const {
    for (int d = 0; d < 2; ++d)
      if (keys(i, d) != keys(j, d)) return keys(i, d) > keys(j, d);
    return keys(i, 2) > keys(j, 2);
  }

private:
  int bins_[3];
  double min_[3];
  double scale_[3];
};

namespace Impl {

/// Row `begin + i` of `values` becomes what row `source_of(i)` was, for each `i` below `count`.
template <class Space, class Values, class SourceOf>
void permute_rows(const Space& space, const Values& values, std::size_t begin, std::size_t count,
                  const SourceOf& source_of) {
  if (values.size() == 0) return;
  const auto old =
      create_mirror(view_alloc(space, WithoutInitializing, typename Values::memory_space()), values);
  deep_copy(space, old, values);
  const std::size_t rows = values.extent(0);
  const std::size_t columns = values.size() / rows;
  parallel_for("Kokkos::Sort::Permute", RangePolicy<Space>(space, 0, count), [=](std::size_t i) {
    const std::size_t source = source_of(i);
    for (std::size_t column = 0; column < columns; ++column)
      element_at(values, column * rows + begin + i) = element_at(old, column * rows + source);
  });
}

/// Needs no memory, and no more than n log n steps however full a bin is.
template <class T, class Less>
void heap_sort(T* items, int count, const Less& less) {
  for (int start = count / 2, end = count; end > 1;) {
    if (start > 0)
      --start;
    else
      kokkos_swap(items[0], items[--end]);
    for (int parent = start, child; (child = 2 * parent + 1) < end; parent = child) {
      if (child + 1 < end && less(items[child], items[child + 1])) ++child;
      if (!less(items[parent], items[child])) break;
      kokkos_swap(items[parent], items[child]);
    }
  }
}

}  // namespace Impl

template <class Keys, class BinOp, class Space = typename Keys::device_type,
          class SizeType = typename Keys::memory_space::size_type>
class BinSort {
public:
  using execution_space = typename Space::execution_space;
  using exec_space = execution_space;
  using bin_op_type = BinOp;
  using size_type = SizeType;
  using value_type = size_type;
  using offset_type = View<size_type*, Space>;
  using bin_count_type = View<const int*, Space>;
  using const_key_view_type = typename Keys::const_type;

  BinSort() = default;

  template <class Instance, Impl::when_execution_space<Instance> = 0>
  BinSort(const Instance& space, const_key_view_type keys, int begin, int end, BinOp bin_op,
          bool sort_within_bins = false)
      : keys_(keys),
        bin_op_(bin_op),
        begin_(begin),
        end_(end),
        sorts_within_bins_(sort_within_bins),
        counts_(view_alloc(space, "Kokkos::BinSort::bin_count"), bin_op.max_bins()),
        offsets_(view_alloc(space, "Kokkos::BinSort::bin_offsets"), bin_op.max_bins()),
        order_(view_alloc(space, "Kokkos::BinSort::sort_order"), end - begin) {}
  template <class Instance, Impl::when_execution_space<Instance> = 0>
  BinSort(const Instance& space, const_key_view_type keys, BinOp bin_op, bool sort_within_bins = false)
      : BinSort(space, keys, 0, keys.extent(0), bin_op, sort_within_bins) {}
  BinSort(const_key_view_type keys, int begin, int end, BinOp bin_op, bool sort_within_bins = false)
      : BinSort(execution_space(), keys, begin, end, bin_op, sort_within_bins) {}
  BinSort(const_key_view_type keys, BinOp bin_op, bool sort_within_bins = false)
      : BinSort(execution_space(), keys, bin_op, sort_within_bins) {}

  template <class Instance>
  void create_permute_vector(const Instance& space) {
    const RangePolicy<Instance> each_key(space, begin_, end_);
    const RangePolicy<Instance> each_bin(space, 0, counts_.size());
    const View<int*, Space> arrivals(view_alloc(space, WithoutInitializing, "Kokkos::BinSort::arrivals"),
                                     order_.size());
    deep_copy(space, counts_, 0);
    parallel_for("Kokkos::Sort::BinCount", each_key, [*this, arrivals](int i) {
      arrivals(i - begin_) = atomic_fetch_inc(&counts_(bin_op_.bin(keys_, i)));
    });
    parallel_scan("Kokkos::Sort::BinOffset", each_bin, [*this](int bin, size_type& sum, bool is_final) {
      if (is_final) offsets_(bin) = sum;
      sum += counts_(bin);
    });
    parallel_for("Kokkos::Sort::BinBinning", each_key, [*this, arrivals](int i) {
      order_(offsets_(bin_op_.bin(keys_, i)) + arrivals(i - begin_)) = i;
    });
    if (!sorts_within_bins_) return;
    parallel_for("Kokkos::Sort::BinSort", each_bin, [*this](int bin) {
      Impl::heap_sort(order_.data() + offsets_(bin), counts_(bin),
                      [&](int i, int j) { return bin_op_(keys_, i, j); });
    });
  }
  void create_permute_vector() {
    fence("Kokkos::BinSort::create_permute_vector: before");
    create_permute_vector(execution_space());
  }

  /// Reorders the rows of `values` from `begin` on as the keys' rows would be.
  template <class Instance, class Values, Impl::when_execution_space<Instance> = 0>
  void sort(const Instance& space, const Values& values, int begin, int end) const {
    if (values.extent(0) == 0) return;
    if (end - begin != end_ - begin_ || values.extent_int(0) < end) {
      Impl::throw_runtime_exception("Kokkos::BinSort cannot sort \"" + values.label() +
                                    "\": it needs one row for each key.");
    }
    Impl::permute_rows(space, values, begin, order_.size(),
                       [order = order_, shift = begin - begin_](std::size_t i) { return order(i) + shift; });
  }
  template <class Instance, class Values, Impl::when_execution_space<Instance> = 0>
  void sort(const Instance& space, const Values& values) const {
    sort(space, values, 0, end_ - begin_);
  }
  template <class Values>
  void sort(const Values& values, int begin, int end) const {
    fence("Kokkos::BinSort::sort: before");
    sort(execution_space(), values, begin, end);
  }
  template <class Values>
  void sort(const Values& values) const {
    sort(values, 0, end_ - begin_);
  }

  offset_type get_permute_vector() const { return order_; }
  offset_type get_bin_offsets() const { return offsets_; }
  bin_count_type get_bin_count() const { return counts_; }

private:
  const_key_view_type keys_;
  BinOp bin_op_;
  int begin_ = 0;
  int end_ = 0;
  bool sorts_within_bins_ = false;
  View<int*, Space> counts_;
  offset_type offsets_;
  offset_type order_;
};

}  // namespace Kokkos
