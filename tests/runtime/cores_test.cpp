// The CPU device's threads, and the processors that they get on machines that hwloc imitates.
#include "support/cores.hpp"

#include "backends/cpu/thread_pool.hpp"
#include "support/workspace.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sched.h>

#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <thread>

namespace spoke {
namespace {

using backend::cpu::thread_pool;
using namespace testing;

/// Its threads never end.
thread_pool& new_pool(unsigned seats, bool binds) {
  static auto& pools = *new std::deque<thread_pool>;
  return pools.emplace_back(seats, binds);
}

template <typename Work>
std::uint64_t submit(thread_pool& pool, backend::cpu::job shape, const Work& work) {
  shape.run = [](const std::byte* bytes, std::uint64_t begin, std::uint64_t end) {
    (*reinterpret_cast<const Work*>(bytes))(begin, end);
  };
  return pool.submit(shape, std::as_bytes(std::span(&work, 1)), {});
}

TEST(thread_pool, runs_every_unit_once_and_each_job_after_the_one_before) {
  std::mt19937 random(3);
  // These have one, two and three levels of tallies.
  for (const unsigned seats : {1, 5, 19, 70}) {
    thread_pool& pool = new_pool(seats, false);
    for (const std::uint64_t units : {1, 4, 63, 1000, 70'001}) {
      std::vector<int> cells(units);
      const int rounds = units < 100 && seats < 10 ? 2500 : 60;
      for (int round = 0; round < rounds; ++round) {
        // A cell that is not in the state that the job before should have left is spoilt for good.
        const std::uint64_t number =
            submit(pool, {nullptr, units, 1U << random() % 7, random() % 3 * 500'000},
                   [all = cells.data(), round](std::uint64_t begin, std::uint64_t end) {
                     for (int& cell : std::span(all + begin, end - begin))
                       cell = cell == round ? cell + 1 : -1;
                   });
        if (round == rounds - 1 || random() % 1500 == 0) pool.finish(number);
      }
      EXPECT_EQ(std::ranges::count(cells, rounds), units) << seats << " seats";
    }
  }
}

/// Each seat's first range waits for all the others', so nobody steals before it has begun its own.
template <typename Fact>
auto first_range_of_each_seat(thread_pool& pool, unsigned seats, backend::cpu::job shape, Fact fact) {
  struct {
    std::mutex mutex;
    std::map<std::thread::id, std::pair<std::uint64_t, decltype(fact())>> found;
    std::atomic<unsigned> arrived = 0;
  } seen;
  pool.finish(submit(pool, shape, [&seen, seats, fact](std::uint64_t begin, std::uint64_t) {
    std::unique_lock lock(seen.mutex);
    seen.arrived += seen.found.try_emplace(std::this_thread::get_id(), begin, fact()).second ? 1 : 0;
    lock.unlock();
    while (seen.arrived < seats) std::this_thread::yield();
  }));
  return seen.found;
}

TEST(thread_pool, wakes_every_worker_and_starts_each_on_the_same_part_of_a_range) {
  constexpr unsigned seats = 80;
  thread_pool& pool = new_pool(seats, false);
  const auto starts = [&](std::uint64_t cycles) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return first_range_of_each_seat(pool, seats, {nullptr, 100'003, 64, cycles}, [] { return 0; });
  };
  auto first = starts(0);
  auto second = starts(50'000'000);
  // The first seat may have been the stand-in's.
  for (auto* found : {&first, &second})
    std::erase_if(*found, [](const auto& one) { return one.second.first == 0; });
  EXPECT_EQ(first.size(), seats - 1);
  EXPECT_EQ(first, second);
}

TEST(thread_pool, binds_each_worker_to_a_processor_of_its_own) {
  const unsigned seats = own_cores().processors.size();
  if (seats == 1) GTEST_SKIP() << "there is one processor";
  const auto found = first_range_of_each_seat(new_pool(seats, true), seats, {nullptr, 1 << 20}, [] {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    return CPU_COUNT(&mask) == 1 ? sched_getcpu() : -1;
  });
  std::set<int> places;
  for (const auto& [thread, start] : found) places.insert(start.second);
  EXPECT_EQ(places.size(), seats);
  EXPECT_THAT(places, Contains(-1));
}

processor_list numbers(std::initializer_list<std::pair<unsigned, unsigned>> runs) {
  processor_list all;
  for (const auto& [first, count] : runs) {
    all.resize(all.size() + count);
    std::iota(all.end() - count, all.end(), first);
  }
  return all;
}

/// Two sockets of 64 cores. As Linux numbers them, processors n and n + 128 share a core.
class cores : public Test {
protected:
  void SetUp() override {
    if (!dlopen("libhwloc.so.15", RTLD_LAZY)) GTEST_SKIP() << "hwloc is not installed";
    setenv("HWLOC_SYNTHETIC", "package:2 l3:8 core:8 pu:2(indexes=2*128:1*2)", 1);
    machine = read_topology();
    unsetenv("HWLOC_SYNTHETIC");
  }

  topology machine;
  const processor_list all = numbers({{0, 256}});
};

TEST_F(cores, ranks_that_are_not_bound_divide_the_machine_by_whole_cores) {
  EXPECT_THAT(share_cores(all, {}, std::nullopt, std::nullopt), FieldsAre(all, 256));
  EXPECT_EQ(share_cores(all, machine, node_rank{0, std::nullopt}, std::nullopt).threads, 256U);
  EXPECT_THAT(share_cores(all, machine, node_rank{1, 2}, std::nullopt),
              FieldsAre(numbers({{64, 64}, {192, 64}}), 128));
  for (unsigned ranks = 1; ranks <= 16; ++ranks) {
    processor_list taken;
    for (unsigned rank = 0; rank < ranks; ++rank) {
      const core_share share = share_cores(all, machine, node_rank{rank, ranks}, std::nullopt);
      EXPECT_NEAR(share.threads, 256.0 / ranks, 2);
      EXPECT_EQ(share.processors.back(), share.processors.front() + 128 + share.threads / 2 - 1);
      taken.insert(taken.end(), share.processors.begin(), share.processors.end());
    }
    std::ranges::sort(taken);
    EXPECT_EQ(taken, all) << ranks << " ranks";
  }
  EXPECT_THAT(share_cores(all, machine, node_rank{1, 256}, std::nullopt), FieldsAre(ElementsAre(128), 1));
  EXPECT_THAT(share_cores(all, machine, node_rank{299, 300}, std::nullopt), FieldsAre(ElementsAre(255), 1));
}

TEST_F(cores, ranks_in_a_cpuset_divide_that) {
  const topology cpuset(machine.begin() + 8, machine.begin() + 16);
  EXPECT_THAT(share_cores(numbers({{8, 8}, {136, 8}}), cpuset, node_rank{3, 8}, std::nullopt),
              FieldsAre(ElementsAre(11, 139), 2));
}

TEST_F(cores, bound_ranks_keep_their_processors_and_share_them_only_if_they_must) {
  const processor_list socket = numbers({{64, 64}, {192, 64}});
  EXPECT_THAT(share_cores(socket, machine, node_rank{1, 2}, std::nullopt), FieldsAre(socket, 128));
  EXPECT_THAT(share_cores(socket, machine, node_rank{1, 16}, std::nullopt), FieldsAre(socket, 16));
}

TEST_F(cores, a_quota_limits_the_threads_of_all_ranks_together) {
  EXPECT_THAT(share_cores(all, {}, std::nullopt, 2.5), FieldsAre(all, 2));
  EXPECT_EQ(share_cores(all, {}, std::nullopt, 0.1).threads, 1U);
  EXPECT_EQ(share_cores(all, machine, node_rank{0, 4}, 16).threads, 4U);
}

TEST_F(cores, threads_are_bound_only_if_they_fill_the_cores) {
  const processor_list some = numbers({{63, 2}, {191, 2}});
  using places = std::vector<processor_list>;
  EXPECT_EQ(place_threads(4, some, machine), (places{{63}, {191}, {64}, {192}}));
  EXPECT_EQ(place_threads(2, some, machine), (places{{63, 191}, {64, 192}}));
  EXPECT_THAT(place_threads(5, some, machine), IsEmpty());
  EXPECT_THAT(place_threads(2, all, machine), IsEmpty());
}

TEST(quota, is_the_least_of_a_control_group_and_its_ancestors_in_either_version) {
  const test::workspace root;
  root.run_quietly("mkdir -p proc/self sys/fs/cgroup/cpu sys/fs/cgroup/job/step");
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(read_quota(root.folder()), std::nullopt);
  root.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(read_quota(root.folder()), 2.5);

  root.write("proc/self/cgroup", "5:cpuset:/job\n4:cpu,cpuacct:/docker/unseen\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(read_quota(root.folder()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n");
  EXPECT_EQ(read_quota(root.folder()), 3);
}

TEST(node_rank, an_mpi_launcher_overrides_the_slurm_job_around_it) {
  setenv("SLURM_LOCALID", "2", 1);
  setenv("SLURM_STEP_TASKS_PER_NODE", "4(x2),3", 1);
  EXPECT_THAT(find_node_rank(), Optional(FieldsAre(2, 4)));
  setenv("MPI_LOCALRANKID", "1", 1);
  EXPECT_THAT(find_node_rank(), Optional(FieldsAre(1, std::nullopt)));
  for (const char* name : {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "MPI_LOCALRANKID"}) unsetenv(name);
}

}  // namespace
}  // namespace spoke
