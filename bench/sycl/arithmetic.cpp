#include "../problems/arithmetic.hpp"

#include "support.hpp"

using namespace bench;

BENCH(workload, matmul_tiled) {
  const problem::matmul p;
  constexpr size_t side = problem::matmul::tile;
  const size_t n = p.n;
  const sycl::range<2> shape(n, n);
  sycl::buffer<float, 2> left(p.a.data(), shape), right(p.b.data(), shape), product(shape);
  const double seconds = time_step([&] {
    run_group([&](sycl::handler& h) {
      const sycl::accessor a(left, h, sycl::read_only);
      const sycl::accessor b(right, h, sycl::read_only);
      const sycl::accessor c(product, h, sycl::write_only, sycl::no_init);
      const sycl::local_accessor<float, 2> a_tile({side, side}, h), b_tile({side, side}, h);
      h.parallel_for(sycl::nd_range<2>(shape, {side, side}), [=](sycl::nd_item<2> item) {
        const size_t y = item.get_local_id(0);
        const size_t x = item.get_local_id(1);
        float sum = 0;
        for (size_t start = 0; start < n; start += side) {
          a_tile[y][x] = a[item.get_global_id(0)][start + x];
          b_tile[y][x] = b[start + y][item.get_global_id(1)];
          sycl::group_barrier(item.get_group());
          for (size_t k = 0; k < side; ++k) sum += a_tile[y][k] * b_tile[k][x];
          sycl::group_barrier(item.get_group());
        }
        c[item.get_global_id()] = sum;
      });
    });
  });
  return p.judge(seconds, to_host(product));
}

BENCH(workload, matmul_naive) {
  const problem::matmul p;
  const device_array<float> left(p.a), right(p.b), product(p.n * p.n);
  const double seconds = time_step([a = left.get(), b = right.get(), c = product.get(), n = p.n] {
    queue().parallel_for(sycl::range<2>(n, n), [=](sycl::id<2> at) {
      float sum = 0;
      for (size_t k = 0; k < n; ++k) sum += a[at[0] * n + k] * b[k * n + at[1]];
      c[at[0] * n + at[1]] = sum;
    });
    queue().wait();
  });
  return p.judge(seconds, product.to_host());
}

BENCH(workload, nbody) {
  using problem::body;
  const problem::nbody p;
  const device_array<body> system(p.bodies), accelerations(p.n);
  const double seconds = time_step([bodies = system.get(), pull = accelerations.get(), n = p.n] {
    queue().parallel_for(n, [=](sycl::id<1> i) {
      const body self = bodies[i];
      body sum{};
      for (size_t j = 0; j < n; ++j) {
        const float dx = bodies[j].x - self.x;
        const float dy = bodies[j].y - self.y;
        const float dz = bodies[j].z - self.z;
        const float inverse = sycl::rsqrt(dx * dx + dy * dy + dz * dz + problem::nbody::softening);
        const float strength = bodies[j].mass * inverse * inverse * inverse;
        sum.x += dx * strength;
        sum.y += dy * strength;
        sum.z += dz * strength;
      }
      pull[i] = sum;
    });
    queue().wait();
  });
  return p.judge(seconds, accelerations.to_host());
}

BENCH(workload, kmeans) {
  const problem::kmeans p;
  const int features = p.features;
  const int clusters = p.clusters;
  sycl::buffer<float, 2> point_data(p.points.data(), sycl::range<2>(features, p.n));
  sycl::buffer<float, 2> centre_data(p.centres.data(), sycl::range<2>(clusters, features));
  sycl::buffer<int> membership(p.n);
  const double seconds = time_step([&] {
    run_group([&](sycl::handler& h) {
      const sycl::accessor points(point_data, h, sycl::read_only);
      const sycl::accessor centres(centre_data, h, sycl::read_only);
      const sycl::accessor nearest(membership, h, sycl::write_only, sycl::no_init);
      h.parallel_for(p.n, [=](sycl::id<1> i) {
        float least = INFINITY;
        int best = 0;
        for (int c = 0; c < clusters; ++c) {
          float distance = 0;
          for (int f = 0; f < features; ++f) {
            const float difference = points[f][i[0]] - centres[c][f];
            distance += difference * difference;
          }
          if (distance < least) {
            least = distance;
            best = c;
          }
        }
        nearest[i] = best;
      });
    });
  });
  return p.judge(seconds, to_host(membership));
}

BENCH(workload, mandelbrot) {
  const problem::mandelbrot p;
  const device_array<int> image(p.n * p.n);
  const double seconds = time_step([steps = image.get(), n = p.n, pixel = p.pixel] {
    queue().parallel_for(sycl::range<2>(n, n), [=](sycl::item<2> at) {
      const float cx = pixel * static_cast<int>(at[1]) - 2;
      const float cy = pixel * static_cast<int>(at[0]) - 1.25F;
      float x = 0;
      float y = 0;
      int count = 0;
      while (count < problem::mandelbrot::limit && x * x + y * y <= 4) {
        const float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
        ++count;
      }
      steps[at.get_linear_id()] = count;
    });
    queue().wait();
  });
  return p.judge(seconds, image.to_host());
}

BENCH(workload, black_scholes) {
  using problem::interest, problem::volatility;
  const problem::black_scholes p;
  const device_array<float> spots(p.spot), strikes(p.strike), terms(p.years), prices(p.n);
  const double seconds =
      time_step([&, spot = spots.get(), strike = strikes.get(), years = terms.get(), price = prices.get()] {
        queue().parallel_for(p.n, [=](sycl::id<1> i) {
          const auto normal = [](float x) { return 0.5F + 0.5F * sycl::erf(x * 0.70710678F); };
          const float spread = volatility * sycl::sqrt(years[i]);
          const float d =
              (sycl::log(spot[i] / strike[i]) + (interest + volatility * volatility / 2) * years[i]) / spread;
          price[i] = spot[i] * normal(d) - strike[i] * sycl::exp(-interest * years[i]) * normal(d - spread);
        });
        queue().wait();
      });
  return p.judge(seconds, prices.to_host());
}

BENCH(workload, monte_carlo) {
  using walk = problem::monte_carlo;
  const walk p;
  const device_array<float> means(p.n);
  const double seconds = time_step([&, mean = means.get()] {
    queue().parallel_for(p.n, [=](sycl::id<1> path) {
      uint32_t draw = path[0] * 2 * walk::steps;
      float price = 1;
      float sum = 0;
      for (int step = 0; step < walk::steps; ++step, draw += 2) {
        const float deviate =
            sycl::sqrt(-2 * sycl::log(uniform(draw))) * sycl::cos(walk::turn * uniform(draw + 1));
        price *= sycl::exp(walk::drift + walk::spread * deviate);
        sum += price;
      }
      mean[path] = sum / walk::steps;
    });
    queue().wait();
  });
  return p.judge(seconds, means.to_host());
}
