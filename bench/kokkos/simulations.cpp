// Small versions of what Kokkos applications spend their time on.
#include "support.hpp"

using namespace bench;

namespace {

using Teams = Kokkos::TeamPolicy<>;
using Team = Teams::member_type;
using Vector = Kokkos::View<double*>;

struct sparse_matrix {
  Kokkos::View<int*> starts;
  Kokkos::View<int*> columns;
  Vector values;
};

/// The 27-point Laplacian on a cube, shifted so that it is well conditioned.
sparse_matrix laplacian(int side) {
  vector<int> starts{0};
  vector<int> columns;
  vector<double> values;
  for (int row = 0; row < side * side * side; ++row) {
    for (int k = 0; k < 27; ++k) {
      const int at[] = {row % side + k % 3 - 1, row / side % side + k / 3 % 3 - 1,
                        row / side / side + k / 9 - 1};
      if (*std::min_element(at, at + 3) < 0 || *std::max_element(at, at + 3) >= side) continue;
      columns.push_back((at[2] * side + at[1]) * side + at[0]);
      values.push_back(k == 13 ? 40 : -1);
    }
    starts.push_back(columns.size());
  }
  return {on_device(starts), on_device(columns), on_device(values)};
}

void multiply(const Vector& y, const sparse_matrix& a, const Vector& x) {
  constexpr int rows_per_team = 64;
  const int rows = y.extent(0);
  Kokkos::parallel_for(
      "multiply", Teams((rows + rows_per_team - 1) / rows_per_team, Kokkos::AUTO, 8),
      KOKKOS_LAMBDA(const Team& team) {
        const int first = team.league_rank() * rows_per_team;
        const int last = first + rows_per_team < rows ? first + rows_per_team : rows;
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, last), [&](int row) {
          double sum = 0;
          Kokkos::parallel_reduce(
              Kokkos::ThreadVectorRange(team, a.starts(row), a.starts(row + 1)),
              [&](int k, double& part) { part += a.values(k) * x(a.columns(k)); }, sum);
          Kokkos::single(Kokkos::PerThread(team), [&] { y(row) = sum; });
        });
      });
}

double dot(const Vector& x, const Vector& y) {
  double total = 0;
  Kokkos::parallel_reduce("dot", x.size(), KOKKOS_LAMBDA(int i, double& sum) { sum += x(i) * y(i); }, total);
  return total;
}

void combine(const Vector& z, const Vector& x, double scale, const Vector& y) {
  Kokkos::parallel_for("combine", z.size(), KOKKOS_LAMBDA(int i) { z(i) = x(i) + scale * y(i); });
}

}  // namespace

BENCH(workload, conjugate_gradient) {
  constexpr int iterations = 12;
  const int side = pick(6, 56, 128);
  const size_t rows = size_t{1} * side * side * side;
  const sparse_matrix a = laplacian(side);
  const Vector b = on_device(random_values<double>(rows, -1, 1, 1));
  const Vector x("x", rows), r("r", rows), p("p", rows), ap("ap", rows);
  const double seconds = time_fenced([&] {
    Kokkos::deep_copy(x, 0.0);
    Kokkos::deep_copy(r, b);
    Kokkos::deep_copy(p, b);
    double norm = dot(r, r);
    for (int iteration = 0; iteration < iterations; ++iteration) {
      multiply(ap, a, p);
      const double step = norm / dot(p, ap);
      combine(x, x, step, p);
      combine(r, r, -step, ap);
      const double old_norm = std::exchange(norm, dot(r, r));
      combine(p, r, norm / old_norm, p);
    }
  });
  multiply(ap, a, x);
  combine(r, b, -1, ap);
  const double entries = a.values.size();
  return {seconds,
          {iterations * (12 * entries + 116.0 * rows), iterations * (2 * entries + 10.0 * rows)},
          dot(r, r) < 1e-10 * dot(b, b)};
}

BENCH(workload, mdrange_stencil) {
  const int n = pick(9, 200, 512);
  const Kokkos::View<double***> now("now", n, n, n), next("next", n, n, n);
  using Box = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;
  Kokkos::parallel_for(
      "start", Box({0, 0, 0}, {n, n, n}),
      KOKKOS_LAMBDA(int i, int j, int k) { now(i, j, k) = i * i + 2 * j * j + 3 * k * k; });
  const double seconds = time_fenced([&] {
    Kokkos::parallel_for(
        "diffuse", Box({1, 1, 1}, {n - 1, n - 1, n - 1}), KOKKOS_LAMBDA(int i, int j, int k) {
          next(i, j, k) =
              0.25 * now(i, j, k) + 0.125 * (now(i - 1, j, k) + now(i + 1, j, k) + now(i, j - 1, k) +
                                             now(i, j + 1, k) + now(i, j, k - 1) + now(i, j, k + 1));
        });
  });
  int errors = 0;
  Kokkos::parallel_reduce(
      "check", Box({1, 1, 1}, {n - 1, n - 1, n - 1}),
      KOKKOS_LAMBDA(int i, int j, int k, int& count) { count += next(i, j, k) != now(i, j, k) + 1.5; },
      errors);
  const double cells = next.size();
  return {seconds, {16 * cells, 8 * cells}, errors == 0};
}

// The derivatives of a spectral element method: each team keeps an element in scratch memory.
BENCH(workload, team_scratch) {
  constexpr int n = 8;
  constexpr int points = n * n * n;
  using Scratch =
      Kokkos::View<double*, Kokkos::DefaultExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  const int elements = pick(3, 4096, 131072);
  const vector<double> matrix = random_values<double>(n * n, -1, 1, 2);
  const vector<double> field = random_values<double>(size_t{1} * elements * points, -1, 1, 3);
  const Vector derivative = on_device(matrix), u = on_device(field), divergence("divergence", field.size());
  Teams policy(elements, Kokkos::AUTO);
  policy.set_scratch_size(0, Kokkos::PerTeam(Scratch::shmem_size(points) + Scratch::shmem_size(n * n)));
  const double seconds = time_fenced([&] {
    Kokkos::parallel_for(
        "derivatives", policy, KOKKOS_LAMBDA(const Team& team) {
          const int first = team.league_rank() * points;
          const Scratch own(team.team_scratch(0), points), d(team.team_scratch(0), n * n);
          Kokkos::parallel_for(Kokkos::TeamThreadRange(team, points), [&](int p) { own(p) = u(first + p); });
          Kokkos::parallel_for(Kokkos::TeamThreadRange(team, n * n), [&](int p) { d(p) = derivative(p); });
          team.team_barrier();
          Kokkos::parallel_for(Kokkos::TeamThreadRange(team, points), [&](int p) {
            const int i = p % n, j = p / n % n, k = p / (n * n);
            double sum = 0;
            for (int m = 0; m < n; ++m) {
              sum += d(m * n + i) * own((k * n + j) * n + m) + d(m * n + j) * own((k * n + m) * n + i) +
                     d(m * n + k) * own((m * n + j) * n + i);
            }
            divergence(first + p) = sum;
          });
        });
  });
  const auto found = on_host(divergence);
  const bool correct = holds(field.size(), [&](size_t p) {
    double sum = 0;
    for (const size_t stride : {1, n, n * n}) {
      const size_t along = p / stride % n;
      for (size_t m = 0; m < n; ++m) sum += matrix[m * n + along] * field[p + (m - along) * stride];
    }
    return close(found(p), sum);
  });
  return {seconds, {16.0 * field.size(), 6.0 * n * field.size()}, correct};
}

// The bilinear form of the Kokkos tutorials, with a team for each row.
BENCH(workload, team_reduction) {
  const int rows = pick(5, 4096, 65536);
  const int columns = pick(37, 2048, 2048);
  const Kokkos::View<double**, Kokkos::LayoutRight> a("a", rows, columns);
  const Vector x("x", columns), y("y", rows);
  Kokkos::deep_copy(a, 0.5);
  Kokkos::deep_copy(x, 2.0);
  Kokkos::deep_copy(y, 3.0);
  double total = 0;
  const double seconds = time_step([&] {
    Kokkos::parallel_reduce(
        "form", Teams(rows, Kokkos::AUTO),
        KOKKOS_LAMBDA(const Team& team, double& sum) {
          const int row = team.league_rank();
          double product = 0;
          Kokkos::parallel_reduce(
              Kokkos::TeamThreadRange(team, columns), [&](int i, double& part) { part += a(row, i) * x(i); },
              product);
          Kokkos::single(Kokkos::PerTeam(team), [&] { sum += y(row) * product; });
        },
        total);
  });
  return {seconds, {8.0 * a.size(), 2.0 * a.size()}, total == 3.0 * a.size()};
}

// Lennard-Jones forces from a neighbour list.
BENCH(workload, neighbour_forces) {
  constexpr int neighbours = 48;
  const int atoms = pick(300, 100'000, 2'000'000);
  const Kokkos::View<double* [3]> position("position", atoms), force("force", atoms);
  const Kokkos::View<int**> list("list", atoms, neighbours);
  Kokkos::parallel_for(
      "place", atoms, KOKKOS_LAMBDA(int i) {
        for (int d = 0; d < 3; ++d)
          position(i, d) = (d == 0 ? i % 8 : d == 1 ? i / 8 % 8 : i / 64) + 0.3 * uniform(3 * i + d);
        for (int k = 0; k < neighbours; ++k) list(i, k) = (i + 1 + mix(i * neighbours + k) % 200) % atoms;
      });
  const auto pull = KOKKOS_LAMBDA(double squared) {
    const double inverse = 1 / squared;
    const double sixth = inverse * inverse * inverse;
    return 48 * sixth * (sixth - 0.5) * inverse;
  };
  const double seconds = time_fenced([&] {
    Kokkos::parallel_for(
        "forces", atoms, KOKKOS_LAMBDA(int i) {
          const double x = position(i, 0), y = position(i, 1), z = position(i, 2);
          double fx = 0, fy = 0, fz = 0;
          for (int k = 0; k < neighbours; ++k) {
            const int j = list(i, k);
            const double dx = x - position(j, 0), dy = y - position(j, 1), dz = z - position(j, 2);
            const double squared = dx * dx + dy * dy + dz * dz;
            if (squared < 25) {
              const double scale = pull(squared);
              fx += dx * scale;
              fy += dy * scale;
              fz += dz * scale;
            }
          }
          force(i, 0) = fx;
          force(i, 1) = fy;
          force(i, 2) = fz;
        });
  });
  const auto at = on_host(position), found = on_host(force);
  const auto near = on_host(list);
  const bool correct = holds(atoms, [&](size_t i) {
    double fz = 0;
    for (int k = 0; k < neighbours; ++k) {
      const auto apart = [&](int d) { return at(i, d) - at(near(i, k), d); };
      const double squared = apart(0) * apart(0) + apart(1) * apart(1) + apart(2) * apart(2);
      if (squared < 25) fz += apart(2) * pull(squared);
    }
    return close(found(i, 2), fz);
  });
  return {seconds, {(48.0 + 4 * neighbours) * atoms, 20.0 * neighbours * atoms}, correct};
}
