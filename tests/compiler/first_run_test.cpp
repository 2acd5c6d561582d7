// What a program pays for when its kernels are not in the cache.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

#include <sched.h>

namespace spoke::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class first_run : public testing::Test, protected workspace {
protected:
  /// Three kernels add up a result. `between` runs after the first.
  void build(const std::string& top, int second_step, const std::string& between = "",
             const std::string& flags = "") const {
    write("program.cpp",
          top +
              "#include <sycl/queue.hpp>\n#include <sycl/usm.hpp>\n#include <sys/wait.h>\n#include <cstdio>\n"
              "int main() {\n  sycl::queue q;\n  int* sum = sycl::malloc_shared<int>(1, q);\n"
              "  q.single_task([=] { *sum = 1; }).wait();\n" +
              between + "\n  q.single_task([=] { *sum += " + std::to_string(second_step) +
              "; }).wait();\n  q.single_task([=] { *sum *= 2; }).wait();\n  printf(\"sum %d\\n\", *sum);\n}");
    run_quietly("spoke++ program.cpp -o program " + flags);
  }

  std::string launch(const std::string& command) const {
    return run(R"(export SPOKE_CACHE_DIR="$PWD/cache" SPOKE_DEVICE=cpu; )" + command).output;
  }

  /// The program's result, and how many kernels it compiled.
  std::string counted_run() const {
    return launch("SPOKE_CODEGEN_TIME=1 ./program 2> steps; grep -c 'ms  emit' steps");
  }
};

TEST_F(first_run, AfterAnEditCompilesOnlyTheKernelThatChanged) {
  build("", 10);
  EXPECT_EQ(counted_run(), "sum 22\n3\n");
  build("// Every kernel moves down, and a string comes before.\nconst char* unrelated = \"text\";\n", 20);
  EXPECT_EQ(counted_run(), "sum 42\n1\n");
  EXPECT_EQ(counted_run(), "sum 42\n0\n");
}

TEST_F(first_run, WithDebugInformationReusesKernelsWhoseLinesStay) {
  build("", 10, "", "-g");
  EXPECT_EQ(counted_run(), "sum 22\n3\n");
  build("", 20, "", "-g");
  EXPECT_EQ(counted_run(), "sum 42\n1\n");
}

TEST_F(first_run, CompilesLaterKernelsBeforeTheyAreLaunched) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  if (CPU_COUNT(&cores) < 2) GTEST_SKIP() << "there is no idle core";
  build(
      "", 10,
      R"(if (system("timeout $WAIT sh -c 'until [ $(ls cache/*.kernel | wc -l) = 3 ]; do sleep 0.05; done'")) return 1;)");
  EXPECT_EQ(launch("WAIT=1 SPOKE_LOOK_AHEAD=off ./program; ls cache/*.kernel | wc -l; rm -r cache"), "1\n");
  EXPECT_EQ(launch("WAIT=60 ./program"), "sum 22\n");
}

TEST_F(first_run, ThatQueuesAllItsLaunchesAtOnceLeavesSpecialisedCodeForALaterOne) {
  build("", 10, R"(
    unsigned* data = sycl::malloc_device<unsigned>(1 << 16, q);
    sycl::event last = q.fill(data, 1U, 1 << 16);
    const unsigned steps = *sum * 2000;
    for (int launch = 0; launch < 8; ++launch) {
      last = q.parallel_for(1 << 16, last, [=](sycl::id<1> i) {
        for (unsigned k = 0; k < steps; ++k) data[i] = data[i] * data[i] % steps + k;
      });
    }
    last.wait();)");
  // On a busy machine, one exit may not wait long enough.
  EXPECT_THAT(
      launch("for run in $(seq 10); do SPOKE_REPORT=1 ./program 2>&1 | grep 'the value' && break; done"),
      HasSubstr("specialised for the value 2000"));
}

TEST_F(first_run, GivesTheProgramNoChildToWaitForAndLeavesNothingRunning) {
  build("", 10, R"(printf("wait %d\n", wait(nullptr));)");
  EXPECT_EQ(launch(R"sh(MARK="$PWD" timeout 60 ./program; grep -lsz "^MARK=$PWD" /proc/*/environ)sh"),
            "wait -1\nsum 22\n");
}

TEST_F(first_run, StartsAnotherCompilerIfTheFirstIsKilled) {
  build("", 10, R"sh(system("for p in $(grep -lsz ^MARK=$PWD /proc/*/environ | cut -d/ -f3); do "
                        "grep -qs spoke-codegen /proc/$p/comm && kill -9 $p && echo killed; done | uniq");)sh",
        "-w");
  EXPECT_EQ(launch(R"(MARK="$PWD" SPOKE_LOOK_AHEAD=off ./program)"), "killed\nsum 22\n");
}

TEST_F(first_run, SaysWhatALongWaitIsForOnlyOnATerminal) {
  build("", 10);
  // Holding the cache's locks stands in for a slow compiler.
  write("slowly.py",
        "import fcntl, os, pty, sys, threading\n"
        "os.makedirs('cache', 0o700)\n"
        "lock = open('cache/lock', 'w')\n"
        "fcntl.lockf(lock, fcntl.LOCK_EX)\n"
        "threading.Timer(5, lock.close).start()\n"
        "pty.spawn(sys.argv[1:])\n");
  EXPECT_THAT(launch("python3 slowly.py ./program < /dev/null"),
              HasSubstr("still compiling kernel 'lambda in main"));
  EXPECT_THAT(launch("rm -r cache; python3 slowly.py sh -c './program 2> errors' < /dev/null; cat errors"),
              AllOf(HasSubstr("sum 22"), Not(HasSubstr("compiling"))));
}

}  // namespace
}  // namespace spoke::test
