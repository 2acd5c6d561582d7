#include "../problems/memory.hpp"

#include "support.hpp"

using namespace bench;

BENCH(workload, triad) {
  const problem::triad p;
  const device_array<float> out(p.n), left(p.b), right(p.c);
  const double seconds = time_step([&, a = out.get(), b = left.get(), c = right.get()] {
    queue().parallel_for(p.n, [=](sycl::id<1> i) { a[i] = b[i] + problem::triad::scale * c[i]; }).wait();
  });
  return p.judge(seconds, out.to_host());
}

BENCH(workload, blend) {
  const problem::blend p;
  sycl::buffer<uint8_t> front(p.front.data(), p.n), back(p.back.data(), p.n), mixed(p.n);
  const int weight = p.weight;
  const double seconds = time_step([&] {
    run_group([&](sycl::handler& h) {
      const sycl::accessor a(front, h, sycl::read_only);
      const sycl::accessor b(back, h, sycl::read_only);
      const sycl::accessor out(mixed, h, sycl::write_only, sycl::no_init);
      h.parallel_for(p.n, [=](sycl::id<1> i) { out[i] = (a[i] * weight + b[i] * (256 - weight)) >> 8; });
    });
  });
  return p.judge(seconds, to_host(mixed));
}

BENCH(workload, transpose) {
  const problem::transpose p;
  constexpr size_t side = problem::transpose::tile;
  const device_array<float> source(p.in), target(p.n * p.n);
  const double seconds = time_step([&, in = source.get(), out = target.get(), n = p.n] {
    run_group([&](sycl::handler& h) {
      const sycl::local_accessor<float, 2> tile({side, side + 1}, h);
      h.parallel_for(sycl::nd_range<2>({n, n}, {side, side}), [=](sycl::nd_item<2> item) {
        const size_t y = item.get_local_id(0);
        const size_t x = item.get_local_id(1);
        tile[y][x] = in[item.get_global_id(0) * n + item.get_global_id(1)];
        sycl::group_barrier(item.get_group());
        out[(item.get_group(1) * side + y) * n + item.get_group(0) * side + x] = tile[x][y];
      });
    });
  });
  return p.judge(seconds, target.to_host());
}

BENCH(workload, heat_2d) {
  const problem::heat_2d p;
  const size_t n = p.n;
  const sycl::range<2> plate(n, n);
  sycl::buffer<float, 2> before(p.in.data(), plate), after(plate);
  const double seconds = time_step([&] {
    run_group([&](sycl::handler& h) {
      const sycl::accessor t(before, h, sycl::read_only);
      const sycl::accessor next(after, h, sycl::write_only, sycl::no_init);
      h.parallel_for(plate, [=](sycl::id<2> at) {
        const size_t y = at[0];
        const size_t x = at[1];
        if (y == 0 || x == 0 || y == n - 1 || x == n - 1) {
          next[at] = t[at];
        } else {
          next[at] = t[at] + problem::heat_2d::rate *
                                 (t[y - 1][x] + t[y + 1][x] + t[y][x - 1] + t[y][x + 1] - 4 * t[at]);
        }
      });
    });
  });
  return p.judge(seconds, to_host(after));
}

BENCH(workload, stencil_3d) {
  const problem::stencil_3d p;
  const device_array<double> field(p.in), laplacian(p.in.size());
  const double seconds = time_step([u = field.get(), out = laplacian.get(), n = p.n] {
    queue().parallel_for(sycl::range<3>(n - 2, n - 2, n - 2), [=](sycl::id<3> at) {
      const size_t i = ((at[0] + 1) * n + at[1] + 1) * n + at[2] + 1;
      out[i] = u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n] - 6 * u[i];
    });
    queue().wait();
  });
  return p.judge(seconds, laplacian.to_host());
}

BENCH(workload, convolution) {
  const problem::convolution p;
  constexpr int radius = problem::convolution::radius;
  const int n = p.n;
  const device_array<float> image(p.in), filter(p.weights), filtered(p.in.size());
  const double seconds = time_step([n, in = image.get(), weights = filter.get(), out = filtered.get()] {
    queue().parallel_for(sycl::range<2>(n, n), [=](sycl::item<2> pixel) {
      const int y = pixel[0];
      const int x = pixel[1];
      float sum = 0;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
          const float weight = weights[(dy + radius) * problem::convolution::width + dx + radius];
          sum += weight * in[sycl::clamp(y + dy, 0, n - 1) * n + sycl::clamp(x + dx, 0, n - 1)];
        }
      }
      out[y * n + x] = sum;
    });
    queue().wait();
  });
  return p.judge(seconds, filtered.to_host());
}
