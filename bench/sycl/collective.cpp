#include "../problems/collective.hpp"

#include "support.hpp"

using namespace bench;
using problem::group_size;

BENCH(workload, dot) {
  const problem::dot p;
  const device_array<double> left(p.a), right(p.b), total(1);
  const double seconds = time_step([&, a = left.get(), b = right.get()] {
    run_group([&](sycl::handler& h) {
      auto sum =
          sycl::reduction(total.get(), sycl::plus<>(), sycl::property::reduction::initialize_to_identity());
      h.parallel_for(sycl::range<1>(p.n), sum, [=](sycl::id<1> i, auto& partial) { partial += a[i] * b[i]; });
    });
  });
  return p.judge(seconds, total.to_host());
}

BENCH(workload, tree_sum) {
  const problem::tree_sum p;
  sycl::buffer<int> input(p.in.data(), p.n), output(p.groups);
  const double seconds = time_step([&] {
    run_group([&](sycl::handler& h) {
      const sycl::accessor in(input, h, sycl::read_only);
      const sycl::accessor sums(output, h, sycl::write_only, sycl::no_init);
      const sycl::local_accessor<int> partial(group_size, h);
      h.parallel_for(sycl::nd_range<1>(p.n, group_size), [=](sycl::nd_item<1> item) {
        const size_t self = item.get_local_id(0);
        partial[self] = in[item.get_global_id()];
        for (size_t stride = item.get_local_range(0) / 2; stride > 0; stride /= 2) {
          sycl::group_barrier(item.get_group());
          if (self < stride) partial[self] += partial[self + stride];
        }
        if (self == 0) sums[item.get_group(0)] = partial[0];
      });
    });
  });
  return p.judge(seconds, to_host(output));
}

BENCH(workload, group_scan) {
  const problem::group_scan p;
  const device_array<int> input(p.in), output(p.n);
  const double seconds = time_step([&, in = input.get(), out = output.get()] {
    queue().parallel_for(sycl::nd_range<1>(p.n, group_size), [=](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0);
      out[i] = sycl::inclusive_scan_over_group(item.get_group(), in[i], sycl::plus<>());
    });
    queue().wait();
  });
  return p.judge(seconds, output.to_host());
}

BENCH(workload, bitonic_sort) {
  const problem::bitonic_sort p;
  const device_array<int> unsorted(p.in), sorted(p.n);
  const double seconds = time_step([&, in = unsorted.get(), out = sorted.get()] {
    run_group([&](sycl::handler& h) {
      const sycl::local_accessor<int> keys(group_size, h);
      h.parallel_for(sycl::nd_range<1>(p.n, group_size), [=](sycl::nd_item<1> item) {
        const unsigned self = item.get_local_id(0);
        keys[self] = in[item.get_global_id(0)];
        sycl::group_barrier(item.get_group());
        for (unsigned run = 2; run <= group_size; run *= 2) {
          for (unsigned distance = run / 2; distance > 0; distance /= 2) {
            const unsigned partner = self ^ distance;
            if (partner > self && (keys[self] > keys[partner]) == ((self & run) == 0))
              std::swap(keys[self], keys[partner]);
            sycl::group_barrier(item.get_group());
          }
        }
        out[item.get_global_id(0)] = keys[self];
      });
    });
  });
  return p.judge(seconds, sorted.to_host());
}

BENCH(workload, softmax) {
  const problem::softmax p;
  const device_array<float> scores(p.in), shares(p.in.size());
  const double seconds = time_step([&, in = scores.get(), out = shares.get(), columns = p.columns] {
    queue().parallel_for(sycl::nd_range<1>(p.rows * group_size, group_size), [=](sycl::nd_item<1> item) {
      const size_t row = item.get_group(0) * columns;
      const int self = item.get_local_id(0);
      float top = -INFINITY;
      for (int k = self; k < columns; k += group_size) top = sycl::fmax(top, in[row + k]);
      top = sycl::reduce_over_group(item.get_group(), top, sycl::maximum<>());
      float sum = 0;
      for (int k = self; k < columns; k += group_size) sum += sycl::exp(in[row + k] - top);
      const float scale = 1 / sycl::reduce_over_group(item.get_group(), sum, sycl::plus<>());
      for (int k = self; k < columns; k += group_size) out[row + k] = sycl::exp(in[row + k] - top) * scale;
    });
    queue().wait();
  });
  return p.judge(seconds, shares.to_host());
}

BENCH(workload, sub_group_gemv) {
  const problem::sub_group_gemv p;
  constexpr unsigned rows_per_group = problem::sub_group_gemv::rows_per_group;
  const device_array<float> matrix(p.a), input(p.x), output(p.rows);
  const sycl::nd_range<1> space(p.rows / rows_per_group * group_size, group_size);
  const double seconds =
      time_step([&, a = matrix.get(), x = input.get(), y = output.get(), columns = p.columns] {
        queue().parallel_for(space, [=](sycl::nd_item<1> item) {
          const sycl::sub_group lanes = item.get_sub_group();
          const int width = lanes.get_local_linear_range();
          for (unsigned r = lanes.get_group_linear_id(); r < rows_per_group;
               r += lanes.get_group_linear_range()) {
            const size_t row = item.get_group(0) * rows_per_group + r;
            float sum = 0;
            for (int k = lanes.get_local_linear_id(); k < columns; k += width)
              sum += a[row * columns + k] * x[k];
            sum = sycl::reduce_over_group(lanes, sum, sycl::plus<>());
            if (lanes.leader()) y[row] = sum;
          }
        });
        queue().wait();
      });
  return p.judge(seconds, output.to_host());
}
