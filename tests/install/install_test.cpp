// An installation that has been moved, used by a project outside the checkout in each of the usual ways.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

#include <memory>

namespace spoke::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class install_test : public testing::Test {
protected:
  static void SetUpTestSuite() {
    here = std::make_unique<workspace>(SPOKE_PROJECT);
    output_of("'" SPOKE_CMAKE "' --install '" SPOKE_BUILD "' --prefix first && mv first moved");
    output_of("'" SPOKE_CMAKE "' --install '" SPOKE_BUILD "' --prefix node --component runtime");
    for (const std::string release : releases)
      output_of("'" SPOKE_CMAKE "' -E tar xf '" SPOKE_STORED "/release-" + release + ".tar.xz'");
    output_of(
        "c++ -c plain.cpp && spoke++ -c -g --spoke-targets=x86-64 -Werror sycl_program.cpp external.cpp");
  }
  static void TearDownTestSuite() { here.reset(); }

  static outcome run(const std::string& command) {
    return here->run("export PATH=\"$PWD/moved/bin:$PATH\" SPOKE_DEVICE=cpu SPOKE_CACHE_DIR=cache; " +
                     command);
  }
  static std::string output_of(const std::string& command) {
    const outcome result = run(command);
    EXPECT_TRUE(result.succeeded) << command << '\n' << result.output;
    return result.output;
  }

  static constexpr const char* releases[] = {"1", "2"};
  static inline std::unique_ptr<workspace> here;
  const std::string objects = " sycl_program.o external.o plain.o ";
};

TEST_F(install_test, a_cmake_project_keeps_its_own_compiler_and_gets_sycl_and_kokkos) {
  output_of("CXX=c++ '" SPOKE_CMAKE "' -G Ninja -B out -DCMAKE_PREFIX_PATH=\"$PWD/moved\" && ninja -C out");
  EXPECT_EQ(output_of("out/sycl_program && out/kokkos_program"), "SYCL is right\nKokkos is right\n");
  EXPECT_THAT(output_of("ldd out/sycl_program"), HasSubstr("/moved/lib/libspoke.so.0"));
}

TEST_F(install_test, kokkos_brings_cxx20_unless_a_project_asks_for_less) {
  const auto standards_with = [](const std::string& wanted) {
    output_of("CXX=spoke++ '" SPOKE_CMAKE "' -G Ninja -S for_kokkos_5 -B five -DWANTED=" + wanted +
              " -DCMAKE_PREFIX_PATH=\"$PWD/moved\" && ninja -C five");
    return output_of("five/leaves_it && five/chooses_17");
  };
  EXPECT_EQ(standards_with(""), "C++20\nC++17\n");
  EXPECT_EQ(standards_with("4.6"), "C++17\nC++17\n");
  EXPECT_EQ(standards_with("5"), "C++20\nC++17\n");
}

TEST_F(install_test, a_project_for_dpcpp_builds_with_the_prefix) {
  const std::string prefix =
      "p=\"$PWD/moved/lib/spoke/dpcpp\"; export PATH=\"$p/bin:$PATH\" CMAKE_PREFIX_PATH=\"$p\"; ";
  EXPECT_THAT(
      output_of(prefix + "CXX=icpx '" SPOKE_CMAKE "' -G Ninja -S for_dpcpp -B intel && ninja -C intel"),
      HasSubstr("The compiler is IntelLLVM"));
  EXPECT_EQ(output_of("intel/program"), "SYCL is right\n");
  EXPECT_THAT(run(prefix + "clang++ -fsycl -include oneapi/mkl.hpp -fsyntax-only plain.cpp").output,
              HasSubstr("Build oneMath"));
}

TEST_F(install_test, pkg_config_serves_plain_clang_with_link_time_optimisation_and_a_sanitizer) {
  EXPECT_EQ(output_of("PKG_CONFIG_PATH=\"$PWD/moved/lib/pkgconfig\" pkg-config --cflags --libs spoke > flags "
                      "&& '" SPOKE_CLANG "' -O1 -flto=thin -fuse-ld=lld -fsanitize=address sycl_program.cpp "
                      "external.cpp plain.o @flags -o lto && ./lto"),
            "SYCL is right\n");
}

TEST_F(install_test, a_partial_link_and_a_precompiled_header_leave_out_the_runtime) {
  const std::string link = "spoke++ --spoke-targets=x86-64 ";
  output_of(link + "-r" + objects + "-o merged.o && " + link + "merged.o -o merged");
  EXPECT_THAT(output_of("spoke inspect merged"), HasSubstr("Targets: x86-64 "));
  EXPECT_EQ(output_of("./merged"), "SYCL is right\n");
  EXPECT_EQ(output_of("echo 'int f();' > own.hpp && spoke++ own.hpp -o own.pch && ls own.pch"), "own.pch\n");
}

TEST_F(install_test, ahead_of_time_code_runs_with_the_runtime_library_alone_and_no_writable_folder) {
  output_of("spoke++ --spoke-targets=x86-64,x86-64-v3" + objects + "-o finished");
  EXPECT_THAT(output_of("spoke inspect finished"), HasSubstr("Targets: x86-64-v3 x86-64 "));
  for (const std::string vectors : {"avx512", "avx2", "sse2"}) {
    EXPECT_EQ(output_of("SPOKE_CPU_VECTORS=" + vectors +
                        " TMPDIR=/proc SPOKE_CACHE_DIR=/proc LD_LIBRARY_PATH=node/lib ./finished"),
              "SYCL is right\n");
  }
}

TEST_F(install_test, variants_keep_the_arithmetic_of_the_ahead_of_time_code_that_they_replace) {
  here->write("unfused.cpp", R"(#include <sycl/sycl.hpp>
int main() {
  sycl::queue q;
  float* x = sycl::malloc_shared<float>(3, q);
  x[0] = 1 + 0x1p-13F, x[1] = 1 - 0x1p-13F;
  q.single_task([=] { x[2] = x[0] * x[1] - 1; }).wait();
  printf("%g", x[2]);
})");
  output_of(
      "spoke++ -c unfused.cpp && spoke++ unfused.o -o late && spoke++ unfused.o --spoke-targets=x86-64 -o "
      "early");
  // The other program leaves code for the same kernel in the cache.
  output_of("./late");
  EXPECT_EQ(output_of("./early"), "0");
  EXPECT_EQ(output_of("SPOKE_SPECIALISE=eager ./early"), "0");
}

TEST_F(install_test, ahead_of_time_code_serves_only_the_default_of_a_specialisation_constant) {
  here->write("constant.cpp", R"(#include <sycl/sycl.hpp>
constexpr sycl::specialization_id<int> chosen(1);
int main() {
  sycl::queue().submit([](sycl::handler& h) {
    h.set_specialization_constant<chosen>(2);
    h.single_task([](sycl::kernel_handler k) { printf("%d", k.get_specialization_constant<chosen>()); });
  }).wait();
})");
  EXPECT_EQ(output_of("spoke++ --spoke-targets=x86-64 constant.cpp -o constant && ./constant"), "2");
}

TEST_F(install_test, a_device_without_ahead_of_time_code_needs_codegen_and_says_so) {
  output_of("spoke++ --spoke-targets=sm_90" + objects + "-o for_gpu");
  EXPECT_EQ(output_of("./for_gpu"), "SYCL is right\n");
  const outcome bare = run("SPOKE_CACHE_DIR=empty LD_LIBRARY_PATH=node/lib ./for_gpu");
  EXPECT_FALSE(bare.succeeded);
  EXPECT_THAT(bare.output, HasSubstr("--spoke-targets"));
}

TEST_F(install_test, ahead_of_time_code_that_cannot_be_used_gives_way_to_the_image) {
  output_of("spoke++ --spoke-targets=x86-64" + objects + "-o whole");
  // One is from a later release. In the other, the kernels' checksums no longer hold.
  for (const std::string change : {R"(s/SPOKEAOT\x02/SPOKEAOT\x63/)", "s/spoke_entry/spoke_ENTRY/g"}) {
    output_of("LC_ALL=C sed '" + change + "' whole > changed && chmod +x changed");
    EXPECT_THAT(output_of("./changed"),
                testing::AllOf(HasSubstr("compiled again from its image"), HasSubstr("SYCL is right")));
    EXPECT_THAT(run("SPOKE_CACHE_DIR=empty LD_LIBRARY_PATH=node/lib ./changed").output,
                HasSubstr("ahead-of-time code cannot be read"));
  }
}

TEST_F(install_test, a_gpu_takes_ahead_of_time_code_for_its_own_or_an_earlier_architecture) {
  // This program has no maths, which would need NVIDIA's toolkit.
  output_of("spoke++ -c '" SPOKE_STORED "/program.cpp'");
  for (const std::string target : {"sm_90", "sm_70"}) {
    output_of("spoke++ --spoke-targets=" + target + " program.o -o for_gpu");
    // The fake driver loads kernels and does not run them, so the numbers mean nothing.
    EXPECT_THAT(output_of("SPOKE_DEVICE=cuda SPOKE_CACHE_DIR=empty LD_LIBRARY_PATH=node/lib:'" SPOKE_FAKE_CUDA
                          "' ./for_gpu"),
                testing::MatchesRegex("-?[0-9]+ -?[0-9]+\n"));
  }
}

TEST_F(install_test, each_architecture_gets_a_ptx_version_that_knows_it) {
  EXPECT_EQ(
      output_of("spoke++ --spoke-targets=sm_80,sm_88,sm_103,sm_110 '" SPOKE_STORED "/program.cpp' -o new"),
      "");
  EXPECT_EQ(output_of("grep -a -o -E '^.(version|target) [^,]*' new | paste - - | sort -u -k 4 | xargs"),
            ".version 8.8 .target sm_103 .version 9.0 .target sm_110 .version 7.4 .target sm_80 "
            ".version 9.0 .target sm_88\n");
}

TEST_F(install_test, a_target_that_gets_no_code_fails_the_link) {
  here->write("recursive.cpp", R"(#include <sycl/sycl.hpp>
int f(int n) { return n < 2 ? n : f(n - 1) * f(n - 2); }
int main(int count, char**) { sycl::queue().single_task([=] { printf("%d", f(count)); }); })");
  const outcome linked = run("spoke++ --spoke-targets=x86-64,spirv recursive.cpp -o recursive");
  EXPECT_FALSE(linked.succeeded);
  EXPECT_THAT(linked.output,
              testing::AllOf(HasSubstr("recursively"), HasSubstr("no kernel could be compiled for spirv")));
}

TEST_F(install_test, the_selftest_passes_on_the_cpu) {
  EXPECT_THAT(output_of("spoke selftest --seconds 2"),
              testing::AllOf(HasSubstr("ok      a sub-group multiplies matrices"), HasSubstr(", 0 failed"),
                             Not(HasSubstr(" 0 kernels")), testing::EndsWith(" passed.\n")));
}

TEST_F(install_test, the_selftest_fails_on_a_device_that_runs_no_kernel) {
  const outcome tested = run("SPOKE_DEVICE=cuda LD_LIBRARY_PATH='" SPOKE_FAKE_CUDA "' spoke selftest");
  EXPECT_EQ(tested.status, 1);
  EXPECT_THAT(tested.output,
              testing::AllOf(HasSubstr("FAILED  a reduction counts every work-item once: element 0 of 50"),
                             HasSubstr("seed 0 FAILED"), HasSubstr("Do not trust")));
}

TEST_F(install_test, the_compiler_and_its_linker_have_help_and_a_version) {
  EXPECT_THAT(output_of("spoke++ --help"), HasSubstr("--spoke-targets=LIST"));
  EXPECT_THAT(output_of("spoke++ --version"), HasSubstr("spoke++ " SPOKE_VERSION));
  EXPECT_THAT(output_of("moved/libexec/spoke-link --help"), HasSubstr("spoke-link " SPOKE_VERSION));
  EXPECT_THAT(output_of("spoke++ --spoke-targets=x86-64 -Wl,--version"), HasSubstr("LLD"));
}

TEST_F(install_test, a_wrong_option_or_clang_gets_one_sentence) {
  for (const auto& [command, words] :
       {std::pair{"spoke++ --spoke-targets=sm_90,gfx90a plain.cpp", "no target called 'gfx90a'"},
        {"spoke++ --spoke-targets sm_90 plain.cpp", "--spoke-targets=LIST"},
        {"spoke++ -static plain.cpp", "drop -static"},
        {"SPOKE_CLANG=/absent spoke++ plain.cpp", "install Clang 22"},
        {"SPOKE_CLANG=$(command -v g++) spoke++ plain.cpp", "needs Clang 22"}}) {
    const outcome result = run(command);
    EXPECT_FALSE(result.succeeded);
    EXPECT_THAT(result.output, HasSubstr(words));
    EXPECT_EQ(std::ranges::count(result.output, '\n'), 1) << result.output;
  }
}

TEST_F(install_test, a_program_of_each_release_runs_from_its_images_and_from_its_ahead_of_time_code) {
  for (const std::string release : releases) {
    const std::string program = " ./program-" + release;
    EXPECT_THAT(output_of("spoke inspect" + program), HasSubstr("kernel reverse"));
    // The reference executor cannot use ahead-of-time code, and the runtime alone cannot use images.
    EXPECT_EQ(output_of("SPOKE_CPU_EXECUTOR=reference LD_LIBRARY_PATH=moved/lib" + program), "4950 63\n");
    EXPECT_EQ(output_of("SPOKE_CACHE_DIR=empty LD_LIBRARY_PATH=node/lib" + program), "4950 63\n");
  }
}

TEST_F(install_test, the_first_releases_kernels_are_compiled_again_without_its_faults) {
  EXPECT_THAT(output_of("SPOKE_CACHE_DIR=again LD_LIBRARY_PATH=moved/lib ./program-1 && ls again | wc -l"),
              testing::MatchesRegex("4950 63\n[1-9].*"));
}

TEST_F(install_test, a_profile_of_each_release_opens) {
  for (const std::string release : releases) {
    EXPECT_THAT(
        output_of("spoke profile --load profile-" + release),
        testing::AllOf(HasSubstr("add up"), HasSubstr("reverse"), HasSubstr("sycl::host_accessor at")));
  }
}

TEST_F(install_test, the_library_exports_only_its_interface) {
  EXPECT_EQ(output_of("nm -Dj --defined-only moved/lib/libspoke.so.0 | grep -Ev "
                      "'^(_Z[A-Z]+(4sycl|5spoke|6Kokkos)|__spoke_)'; true"),
            "");
  EXPECT_THAT(output_of("nm -DCj --defined-only moved/lib/libspoke.so.0"),
              Not(HasSubstr("spoke::scheduler")));
}

}  // namespace
}  // namespace spoke::test
