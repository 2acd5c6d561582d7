// Diffusion in a cube that is cut into slabs, one for each MPI rank. Each step sends a slab's outer planes to
// its neighbours while the device works on the planes between them. Spoke gives each rank a GPU, or a share
// of the cores.
//
// usage: mpirun -n RANKS halo_exchange [SIDE [STEPS]]
#include <sycl/sycl.hpp>

#include <mpi.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr double rate = 0.125;

/// A rank's planes of the cube, which wraps round in every direction, with a halo plane on each side.
class slab {
public:
  slab(std::size_t side, int rank, int ranks)
      : side_(side),
        area_(side * side),
        first_(side * rank / ranks),
        planes_(side * (rank + 1) / ranks - first_),
        below_((rank + ranks - 1) % ranks),
        above_((rank + 1) % ranks) {
    std::vector<double> start((planes_ + 2) * area_);
    for (std::size_t i = 0; i < start.size(); ++i) start[i] = wave(i);
    queue_.copy(start.data(), now_, start.size()).wait();
  }
  slab(const slab&) = delete;
  slab& operator=(const slab&) = delete;
  ~slab() {
    for (double* memory : {now_, next_, staging_}) sycl::free(memory, queue_);
  }

  std::string device_name() const { return queue_.get_device().get_info<sycl::info::device::name>(); }

  void step() {
    double* const sent = staging_;
    double* const received = staging_ + 2 * area_;
    update(1, 1);
    update(planes_, 1);
    queue_.copy(next_ + area_, sent, area_);
    const sycl::event faces_ready = queue_.copy(next_ + planes_ * area_, sent + area_, area_);
    if (planes_ > 2) update(2, planes_ - 2);

    faces_ready.wait();
    exchange(sent, below_, received + area_, above_);
    exchange(sent + area_, above_, received, below_);

    queue_.copy(received, next_, area_);
    queue_.copy(received + area_, next_ + (planes_ + 1) * area_, area_);
    std::swap(now_, next_);
  }

  struct summary {
    /// From the exact solution of the discrete equation.
    double error = 0;
    /// The sum of the values' bits, which does not depend on the order of the additions.
    std::uint64_t checksum = 0;
  };

  summary summarise(long steps) {
    std::vector<double> values(planes_ * area_);
    queue_.copy(now_ + area_, values.data(), values.size()).wait();
    const double decay = std::pow(1 - 6 * rate * (1 - std::cos(angle())), steps);
    summary found;
    for (std::size_t i = 0; i < values.size(); ++i) {
      found.error += std::abs(values[i] - decay * wave(i + area_));
      found.checksum += sycl::bit_cast<std::uint64_t>(values[i]);
    }
    return found;
  }

private:
  double angle() const { return 2 * std::acos(-1.0) / static_cast<double>(side_); }

  /// The first value of a cell, counting from the start of the lower halo.
  double wave(std::size_t i) const {
    const std::size_t z = (first_ + side_ - 1 + i / area_) % side_;
    return std::cos(angle() * z) * std::cos(angle() * (i / side_ % side_)) * std::cos(angle() * (i % side_));
  }

  void update(std::size_t first_plane, std::size_t planes) {
    const double* const now = now_;
    double* const next = next_;
    const std::size_t side = side_;
    queue_.parallel_for(sycl::range(planes, side, side), [=](sycl::id<3> cell) {
      const std::size_t z = first_plane + cell[0];
      const std::size_t y = cell[1];
      const std::size_t x = cell[2];
      const auto index = [=](std::size_t k, std::size_t j, std::size_t i) {
        return (k * side + j) * side + i;
      };
      const auto before = [=](std::size_t i) { return (i == 0 ? side : i) - 1; };
      const auto after = [=](std::size_t i) { return i + 1 == side ? 0 : i + 1; };
      const double neighbours = now[index(z - 1, y, x)] + now[index(z + 1, y, x)] +
                                now[index(z, before(y), x)] + now[index(z, after(y), x)] +
                                now[index(z, y, before(x))] + now[index(z, y, after(x))];
      next[index(z, y, x)] = (1 - 6 * rate) * now[index(z, y, x)] + rate * neighbours;
    });
  }

  void exchange(const double* sent, int to, double* received, int from) const {
    const int count = static_cast<int>(area_);
    MPI_Sendrecv(sent, count, MPI_DOUBLE, to, 0, received, count, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }

  const std::size_t side_;
  const std::size_t area_;
  const std::size_t first_;
  const std::size_t planes_;
  const int below_;
  const int above_;
  sycl::queue queue_{sycl::property::queue::in_order()};
  double* now_ = sycl::malloc_device<double>((planes_ + 2) * area_, queue_);
  double* next_ = sycl::malloc_device<double>((planes_ + 2) * area_, queue_);
  /// Host memory, so that any MPI will do, and not only one that knows of GPUs.
  double* const staging_ = sycl::malloc_host<double>(4 * area_, queue_);
};

bool simulate(long side, long steps, int rank, int ranks) {
  slab mine(side, rank, ranks);
  std::fprintf(stderr, "rank %d of %d runs on %s\n", rank, ranks, mine.device_name().c_str());
  for (long step = 0; step < steps; ++step) mine.step();

  slab::summary total = mine.summarise(steps);
  MPI_Allreduce(MPI_IN_PLACE, &total.error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &total.checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  const bool right = total.error < 1e-12 * std::pow(side, 3);
  if (rank == 0) {
    std::printf("checksum %016lx: the result %s the exact solution\n", total.checksum,
                right ? "matches" : "DOES NOT match");
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const long side = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 128;
  const long steps = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 100;
  const bool usable = side >= ranks && side <= 2048 && steps >= 0;
  if (!usable && rank == 0)
    std::fputs("usage: halo_exchange [SIDE from the number of ranks to 2048 [STEPS]]\n", stderr);
  const bool right = usable && simulate(side, steps, rank, ranks);
  MPI_Finalize();
  return right ? 0 : 1;
}
