// What spoke++ makes of its command line.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

namespace spoke::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(driver, DefinesTheSingleSourceMacroOnly) {
  const outcome macros = workspace().run("spoke++ -fsycl -E -dM -x c++ /dev/null");
  EXPECT_THAT(macros.output, HasSubstr("__SYCL_SINGLE_SOURCE__"));
  EXPECT_THAT(macros.output, Not(HasSubstr("__SYCL_DEVICE_ONLY__")));
}

TEST(driver, TakesFlagsMeantForOtherSyclCompilersEvenFromAResponseFile) {
  workspace().run_quietly(
      "echo -fsycl -fsycl-targets=spir64 -fno-sycl-rdc > flags && spoke++ @flags -fp-model=precise -fp-model "
      "strict "
      "-fp-model=fast=2 -Xsycl-target-backend=spir64 '-device pvc' -Werror -fsyntax-only -x c++ /dev/null");
}

TEST(driver, TheUsersIncludeFoldersComeFirst) {
  workspace().run_quietly(
      "mkdir -p own/sycl && echo 'int own;' > own/sycl/aspect.hpp && "
      "printf '#include <sycl/aspect.hpp>\\nint* p = &own;' | spoke++ -Iown -fsyntax-only -x c++ -");
}

TEST(driver, ReportsItsVersionWithoutLinking) {
  const outcome result = workspace().run("spoke++ -v");
  EXPECT_TRUE(result.succeeded);
  EXPECT_THAT(result.output, HasSubstr("clang version 22"));
}

TEST(driver, RefusesByNameAFlagOfDpcppThatItCannotHonour) {
  for (const std::string flag :
       {"-fsycl-device-only", "-fsycl-link", "-fsycl-host-compiler=g++", "-fsycl-pstl-offload=gpu",
        "-fsycl-default-sub-group-size=7", "-fp-model=extended", "-Xsycl-target-frontend -DONLY"}) {
    const outcome result = workspace().run("spoke++ " + flag + " -fsyntax-only -x c++ /dev/null");
    EXPECT_FALSE(result.succeeded) << flag;
    EXPECT_THAT(result.output, HasSubstr("cannot take DPC++'s " + flag));
  }
}

TEST(driver, TheLastFloatingPointModelWins) {
  const auto macros = [](const std::string& flags) {
    return workspace().run("spoke++ -E -dM -x c++ /dev/null " + flags).output;
  };
  EXPECT_THAT(macros("-ffast-math -fp-model=precise"),
              AllOf(HasSubstr("__clang__"), Not(HasSubstr("__FAST_MATH__"))));
  EXPECT_THAT(workspace().run("spoke++ -### -fp-model fast -c -x c++ /dev/null").output,
              HasSubstr("-mreassociate"));
}

TEST(driver, TheDefaultSubGroupSizeReachesTheUsersOwnWorkGroupsOnly) {
  const workspace here;
  here.write("sizes.cpp", R"(#include <sycl/sycl.hpp>
void run(sycl::queue& q, int* sum) {
  q.parallel_for<class plain>(sycl::nd_range<1>(32, 32), [](sycl::nd_item<1>) {});
  q.parallel_for<class own>(sycl::nd_range<1>(32, 32), [](sycl::nd_item<1>) [[intel::sub_group_size(4)]] {});
  q.parallel_for<class planned>(32, sycl::reduction(sum, sycl::plus<>()), [](auto, auto&) {});
})");
  here.run_quietly("spoke++ -c sizes.cpp -fsycl-default-sub-group-size=32");
  EXPECT_EQ(here.run("spoke inspect sizes.o | grep -E '^kernel|sub-group' | grep -A1 -E "
                     "'plain$|own$|planned$' | grep -v '^--' | xargs")
                .output,
            "kernel plain sub-group size 32 kernel own sub-group size 4 kernel planned\n");
}

TEST(driver, ReadsItsOwnFlagsAndQuotedNamesFromNestedResponseFiles) {
  const workspace here(SPOKE_TEST_INPUTS);
  here.write("outer", "@inner\r\n\r\n-o 'odd $name\\\\ \"x\"'\r\n");
  here.write("inner", "\"--spoke-targets=X86-64, x86-64-V3\"\nlibrary.cpp -shared -fPIC\n");
  here.run_quietly("spoke++ @outer");
  EXPECT_THAT(here.run("spoke inspect 'odd $name\\ \"x\"'").output, HasSubstr("Targets: x86-64-v3 x86-64 "));
}

TEST(driver, ObjectsForLinkTimeOptimisationCanBeInspected) {
  const workspace here(SPOKE_TEST_INPUTS);
  here.run_quietly("spoke++ -c -flto=thin described.cpp && ar rcS all.a described.o");
  for (const std::string file : {"described.o", "all.a"})
    EXPECT_THAT(here.run("spoke inspect " + file).output, HasSubstr("kernel three_sizes"));
}

}  // namespace
}  // namespace spoke::test
