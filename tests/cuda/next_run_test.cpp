// What a run on a GPU does with the cache that an earlier one left, or with none.
#include "support/workspace.hpp"

#include <gmock/gmock.h>
#include <sched.h>

namespace spoke::test {
namespace {

class next_run : public testing::Test, protected workspace {
protected:
  void SetUp() override {
    EXPECT_EQ(launch("SPOKE_CUDA_ASSEMBLER=driver SPOKE_SPECIALISE=eager two_kernels"), "4 loaded\n");
  }

  std::string launch(const std::string& command) const {
    return run(R"(SPOKE_CACHE_DIR="$PWD/cache" SPOKE_DEVICE=cuda SPOKE_LOOK_AHEAD=off timeout 30 env )" +
               command)
        .output;
  }

  /// It does so once there is a file called `stall`.
  void install_assembler_that_stalls() const {
    run_quietly(
        R"(mkdir bin; printf '#!/bin/sh\n[ -e stall ] && exec sleep 100\necho code\n' > bin/ptxas; chmod +x bin/ptxas)");
  }
};

TEST_F(next_run, LoadsEachVariantOnceAndBeforeItIsLaunched) {
  EXPECT_EQ(launch("SPOKE_CUDA_ASSEMBLER=driver two_kernels"), "4 loaded\n");
  EXPECT_EQ(launch("SPOKE_CUDA_ASSEMBLER=driver two_kernels 4"), "4 loaded\n");
}

TEST_F(next_run, DoesNotWaitForTheAssemblerToFinishAnOptimisation) {
  // It never finishes a specialised variant, which is one that it has not seen before.
  install_assembler_that_stalls();
  EXPECT_EQ(launch(R"(CUDA_HOME="$PWD" SPOKE_SPECIALISE=off two_kernels)"), "2 loaded\n");
  write("stall", "");
  EXPECT_EQ(launch(R"(CUDA_HOME="$PWD" two_kernels)"), "2 loaded\n");
}

TEST_F(next_run, StartsNoAssemblerForAStaticObjectsDestructor) {
  install_assembler_that_stalls();
  EXPECT_EQ(launch(R"(CUDA_HOME="$PWD" late_kernel)"), "2 loaded\n");
}

TEST_F(next_run, GetsTheCodeForAWorkGroupSizeThatTheFirstRunDidNotWaitFor) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  if (CPU_COUNT(&cores) < 2) GTEST_SKIP() << "there is no idle core";
  const std::string program = "SPOKE_LOOK_AHEAD=on SPOKE_CUDA_ASSEMBLER=driver SPOKE_REPORT=1 first_group";
  const std::string shaped = "work-group size of 32";
  run_quietly("rm -r cache");
  EXPECT_THAT(launch(program),
              testing::AllOf(testing::EndsWith("1 loaded\n"), testing::Not(testing::HasSubstr(shaped))));
  EXPECT_THAT(launch(program), testing::HasSubstr(shaped));
}

}  // namespace
}  // namespace spoke::test
