// Kokkos programs from outside: their flags, the mistakes that end them, and how they are built.
#include <gmock/gmock.h>

#include "support/workspace.hpp"

using testing::HasSubstr;
using testing::Not;

namespace {

class kokkos_program : public testing::Test, protected spoke::test::workspace {
protected:
  spoke::test::outcome subject(const std::string& arguments, const std::string& variables = "") const {
    return run(variables + " '" KOKKOS_SUBJECT "' " + arguments);
  }

  void expect_failure(const std::string& arguments, const std::string& words) const {
    const spoke::test::outcome result = subject(arguments);
    EXPECT_FALSE(result.succeeded) << arguments;
    EXPECT_THAT(result.output, HasSubstr(words));
  }
};

TEST_F(kokkos_program, flags_win_over_variables_and_leave_the_command_line) {
  EXPECT_EQ(subject("a --kokkos-num-threads=5 b --kokkos-device-id=0", "KOKKOS_NUM_THREADS=7").output,
            "threads 5, arguments a b, second hook, first hook\n");
  EXPECT_THAT(subject("", "KOKKOS_NUM_THREADS=7").output, HasSubstr("threads 7"));
  EXPECT_THAT(subject("--kokkos-print-configuration").output, HasSubstr("implemented by Spoke"));
}

TEST_F(kokkos_program, help_lists_the_flags_and_ends_the_program) {
  const spoke::test::outcome result = subject("--kokkos-help");
  EXPECT_TRUE(result.succeeded);
  EXPECT_THAT(result.output, HasSubstr("--kokkos-tools-libs=FILE"));
  EXPECT_THAT(result.output, Not(HasSubstr("first hook")));
}

TEST_F(kokkos_program, a_program_that_sets_no_threads_gets_the_default) {
  EXPECT_THAT(subject("no-threads").output, testing::ContainsRegex("^threads [1-9]"));
}

TEST_F(kokkos_program, a_bad_setting_is_named) {
  expect_failure("--kokkos-num-threads=many", "--kokkos-num-threads is \"many\"");
  expect_failure("--kokkos-device-id=99", "asked for device 99");
  expect_failure("--kokkos-map-device-id-by=luck", "Use mpi_rank or random");
  EXPECT_THAT(subject("--kokkos-speed=11").output, HasSubstr("no flag --kokkos-speed"));
}

TEST_F(kokkos_program, a_backwards_range_is_a_warning_that_can_be_turned_off) {
  EXPECT_THAT(subject("backwards").output, HasSubstr("begins at 5, which is after its end, 2"));
  EXPECT_THAT(subject("backwards --kokkos-disable-warnings").output, Not(HasSubstr("begins")));
}

TEST_F(kokkos_program, misuse_of_a_view_ends_the_program_and_names_the_label) {
  expect_failure("too-early", "\"eager\" before Kokkos::initialize");
  expect_failure("too-late", "\"survivor\" after Kokkos::finalize");
  expect_failure("wrong-rank", "\"cube\" has rank 3 with 3 extents to set, but was given (2, 3)");
  expect_failure("wrong-static-extent", "\"points\" was given the extent 4 for dimension 1");
  expect_failure("wrong-assignment", "\"grid\" cannot be assigned");
  expect_failure("both-modified", "\"both\" was modified on both");
}

TEST_F(kokkos_program, finalize_lets_a_host_task_free_the_views_that_it_holds) {
  const spoke::test::outcome result = subject("host-task", "timeout 20");
  EXPECT_TRUE(result.succeeded) << result.output;
}

TEST_F(kokkos_program, a_kernels_reason_to_abort_is_not_mixed_with_the_programs_results) {
  expect_failure("abort 2>&1 >/dev/null", "no way on");
}

TEST_F(kokkos_program, a_checked_build_names_the_view_and_the_index) {
  expect_failure("kernel-out-of-bounds", "\"grid\": index 3 is out of bounds for dimension 1");
  expect_failure("host-out-of-bounds", "\"grid_mirror\": index -1 is out of bounds for dimension 0");
  expect_failure("subview-out-of-bounds", "\"grid\": [1, 4) is out of bounds");
  expect_failure("host-access", "\"grid\" is in a memory space that this code cannot access");
}

TEST_F(kokkos_program, the_users_own_kokkos_headers_win) {
  write("Kokkos_Core.hpp", "constexpr bool is_the_users = true;");
  write("main.cpp", "#include <Kokkos_Core.hpp>\nstatic_assert(is_the_users);");
  for (const std::string named : {"spoke++ -I.", "spoke++ -isystem .", "CPLUS_INCLUDE_PATH=. spoke++",
                                  "spoke++ -idirafter . -DKOKKOS_DEPENDENCE"})
    run_quietly(named + " -fsyntax-only main.cpp");
}

TEST_F(kokkos_program, using_a_queue_without_its_header_says_what_to_include) {
  write("main.cpp", "#include <Kokkos_Core.hpp>\nvoid drain() { Kokkos::SYCL().sycl_queue().wait(); }");
  EXPECT_THAT(run("spoke++ -fsyntax-only main.cpp").output, testing::HasSubstr("-include sycl/sycl.hpp"));
  run_quietly("spoke++ -fsyntax-only -include sycl/sycl.hpp main.cpp");
}

TEST_F(kokkos_program, binding_openmps_threads_leaves_the_cpu_device_all_its_cores) {
  write("main.cpp", R"(#include <omp.h>
    #include <sycl/device.hpp>
    int main() {
      int threads = 0;
    #pragma omp parallel
    #pragma omp master
      threads = omp_get_num_threads();
      return threads != sycl::device().get_info<sycl::info::device::max_compute_units>();
    })");
  run_quietly(
      "spoke++ -fopenmp main.cpp && SPOKE_DEVICE=cpu OMP_PROC_BIND=spread OMP_PLACES=threads ./a.out");
}

TEST_F(kokkos_program, find_package_gives_a_target_that_builds_kernels) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
    project(app CXX)
    find_package(Kokkos 4.1 REQUIRED)
    find_package(Kokkos 5.0 REQUIRED)
    kokkos_check(DEVICES SYCL)
    add_executable(app main.cpp)
    target_link_libraries(app Kokkos::kokkos))");
  write("main.cpp", R"(#include <Kokkos_Core.hpp>
    int main() {
      Kokkos::ScopeGuard running;
      Kokkos::parallel_for(1, KOKKOS_LAMBDA(int i) { Kokkos::printf("index %d\n", i); });
    })");
  EXPECT_THAT(run("cmake -B build -DCMAKE_CXX_COMPILER='" SPOKE_CLANG "' -DCMAKE_PREFIX_PATH='" SPOKE_PREFIX
                  "' && cmake --build build && build/app")
                  .output,
              HasSubstr("index 0\n"));
}

TEST_F(kokkos_program, a_project_with_its_own_copy_of_kokkos_gets_spokes_in_its_place) {
  run_quietly("mkdir -p lib/copy/core/src app");
  write("lib/copy/CMakeLists.txt", "message(FATAL_ERROR built)");
  write("lib/copy/core/src/Kokkos_Core.hpp", "#error included");
  write("lib/CMakeLists.txt", "add_subdirectory(copy)");
  write("app/CMakeLists.txt", R"(add_executable(app main.cpp)
    target_include_directories(app PRIVATE ../lib/copy/core/src)
    target_link_libraries(app kokkos))");
  write("app/main.cpp", "#include <Kokkos_Core.hpp>\nint main() { const Kokkos::ScopeGuard running; }");
  for (const std::string how : {"add_subdirectory(lib)",
                                "include(FetchContent)\nFetchContent_Declare(Kokkos URL "
                                "/absent.zip)\nFetchContent_MakeAvailable(Kokkos)"}) {
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.24)\nproject(app CXX)\n" + how + "\nadd_subdirectory(app)");
    const auto built =
        run("cmake -B build -DCMAKE_CXX_COMPILER=spoke++ -DCMAKE_PROJECT_INCLUDE='" SPOKE_PREFIX
            "/lib/cmake/Spoke/replace_kokkos.cmake' && cmake --build build && build/app/app");
    EXPECT_TRUE(built.succeeded) << built.output;
  }
}

}  // namespace
