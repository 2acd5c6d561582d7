// Runs the programs of fault_subject.cpp, and checks that each ends as docs/faults.md says.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <string>

namespace {

using namespace testing;

const std::string right = "result 42\nstatus 0\n";

bool on(std::string_view backend) {
  const char* const device = std::getenv("SPOKE_DEVICE");
  return device && std::string_view(device).starts_with(backend);
}
bool on_cpu() { return on("cpu"); }
bool on_spirv() { return on("opencl") || on("level_zero"); }

class Fault : public Test {
protected:
  /// Ends with the exit status, which is 124 after a hang.
  std::string run(const std::string& program, const std::string& variables = "") const {
    return shell(variables + " timeout 120 fault_subject " + program + "; echo status $?");
  }
  virtual std::string shell(const std::string& command) const {
    return here.run("ulimit -c 0; " + command).output;
  }

  spoke::test::workspace here;
};

/// Has a cache of its own, and a copy of the runtime whose code generator is a script.
class Installation : public Fault {
protected:
  Installation() {
    here.run_quietly(
        R"(mkdir -p lib/spoke tmp && cp "$TESTS"/../lib/libspoke.so.? lib && ln -s "$TESTS"/../lib/spoke/* lib/spoke)");
    set_codegen("");
  }

  /// The script runs `first`, and then does the real work.
  void set_codegen(const std::string& first) const {
    here.run_quietly(
        "cd lib/spoke && rm spoke-codegen && printf '%s\\n' '#!/bin/sh' '" + first +
        R"(' 'exec "$TESTS/../lib/spoke/spoke-codegen"' > spoke-codegen && chmod +x spoke-codegen)");
  }
  /// How many kernels a command compiles.
  int compilations(const std::string& command = "fault_subject compute") const {
    return std::stoi(shell("(export SPOKE_CODEGEN_TIME=1; " + command + ") 2>&1 | grep -c 'ms  emit'"));
  }

  std::string shell(const std::string& command) const override {
    return Fault::shell(R"(export LD_LIBRARY_PATH="$PWD/lib:$LD_LIBRARY_PATH" SPOKE_CACHE_DIR="$PWD/cache" )"
                        R"(TMPDIR="$PWD/tmp" SPOKE_SPECIALISE=off SPOKE_LOOK_AHEAD=off; )" +
                        command);
  }
};

using Cache = Installation;
using Codegen = Installation;

TEST_F(Cache, ThatIsColdCompilesEachKernelOnceForThirtyTwoProcesses) {
  EXPECT_EQ(compilations("for i in $(seq 32); do timeout 120 fault_subject compute >> results & done; wait"),
            3);
  EXPECT_EQ(shell("uniq -c results | xargs"), "32 result 42\n");
}

TEST_F(Cache, ReplacesEntriesThatAreTruncatedOrCorrupt) {
  ASSERT_EQ(run("compute"), right);
  for (const char* damage :
       {"truncate -s 0 $1; truncate -s -1 $2; truncate -s 300 $3",
        "printf xxxx | dd of=$1 bs=1 seek=100 conv=notrunc; echo >> $2; truncate -s 1T $3"}) {
    // A backend may keep its driver's binaries too.
    shell(std::string("set cache/*.kernel cache/*.kernel-code; while [ $# != 0 ]; do ") + damage +
          "; shift 3; done");
    EXPECT_EQ(compilations("fault_subject compute > result"), 3) << damage;
    EXPECT_EQ(here.read("result"), "result 42\n") << damage;
    EXPECT_EQ(compilations(), 0) << damage;
  }
}

TEST_F(Cache, CopesWithEntriesThatAreNotFiles) {
  ASSERT_EQ(run("compute"), right);
  ASSERT_EQ(shell("set cache/*.kernel; rm $* cache/lock; mkdir $1 cache/lock; mkfifo $2; ln -s absent $3"),
            "");
  EXPECT_THAT(run("compute"), EndsWith(right));
  EXPECT_EQ(shell("find cache tmp -name '*kernel.*'"), "");
}

TEST_F(Cache, ThatIsReadOnlyOrFullCostsOneWarningAndLeavesNoFiles) {
  for (const auto& [variable, cause] : {std::pair{"READ_ONLY_FOLDER", "Read-only file system"},
                                        std::pair{"FULL_FOLDER", "No space left on device"}}) {
    EXPECT_THAT(run("compute", variable + std::string("=\"$PWD/cache\"")),
                MatchesRegex("spoke: cannot add to the kernel cache[^\n]*" + std::string(cause) + "[^\n]*\n" +
                             right));
    EXPECT_EQ(shell("find cache tmp -name '*kernel*'"), "");
  }
}

TEST_F(Cache, ThatIsReadOnlyStillServesWhatItHas) {
  ASSERT_EQ(run("compute"), right);
  EXPECT_EQ(run("compute", "READ_ONLY_FOLDER=/"), right);
  EXPECT_EQ(compilations("READ_ONLY_FOLDER=/ fault_subject compute"), 0);
}

TEST_F(Cache, WithNoHomeAndNoTemporaryFolderCostsOnlyAWarning) {
  shell("touch file");
  EXPECT_THAT(run("compute", "SPOKE_CACHE_DIR= XDG_CACHE_HOME= HOME= TMPDIR=\"$PWD/file\""),
              AllOf(HasSubstr("not using the kernel cache in "), EndsWith(right)));
}

TEST_F(Cache, ThatIsColdServesSixtyFourProcessesWhileItsEntriesAreEmptiedAndRemoved) {
  EXPECT_EQ(shell("until [ -e done ]; do truncate -cs 0 cache/*.kernel; spoke cache clear; done > log 2>&1 & "
                  "(for i in $(seq 64); do timeout 120 fault_subject compute >> results & done; wait); "
                  "touch done; wait; uniq -c results | xargs"),
            "64 result 42\n");
}

TEST_F(Cache, MayBeOverwrittenUnderAProgramThatHasLoadedItsKernels) {
  EXPECT_EQ(run("compute_around_a_command", "COMMAND='truncate -s 0 cache/*.kernel'"), "result 42\n" + right);
}

TEST_F(Cache, IsNotLeftLockedByAProcessKilledWhileItCompiles) {
  set_codegen("kill -9 $PPID; exit");
  EXPECT_THAT(run("compute"), EndsWith("status 137\n"));
  set_codegen("");
  EXPECT_EQ(run("compute"), right);
}

TEST_F(Cache, DropsOldEntriesAndAbandonedFilesToKeepItsLimitAndTouchesNothingElse) {
  shell(
      "mkdir -m 700 cache; cd cache; for f in $(printf '%032d.kernel %032d.kernel.abcdef' 1 2) notes; do "
      "truncate -s 2M $f; touch -d yesterday $f; done");
  EXPECT_EQ(run("compute", "SPOKE_CACHE_LIMIT_MB=1"), right);
  EXPECT_EQ(shell("find cache -size +1M"), "cache/notes\n");
}

TEST_F(Cache, IsPrivateAndIsNotReadOnceOthersCanWriteToIt) {
  ASSERT_THAT(shell("umask 0; fault_subject compute; find cache -perm /077"), "result 42\n");
  shell("chmod o+w cache");
  EXPECT_THAT(run("compute"), AllOf(HasSubstr("others can write to it"), EndsWith(right)));
  EXPECT_EQ(compilations(), 3);
}

auto build_error(const std::string& words) {
  return AllOf(StartsWith("kernel build error: Cannot compile kernel 'first_kernel'"), HasSubstr(words),
               EndsWith("status 0\n"));
}

TEST_F(Codegen, ThatIsMissingIsAnExceptionUnlessTheCacheHasTheKernels) {
  ASSERT_EQ(run("compute"), right);
  shell("rm lib/spoke/spoke-codegen");
  EXPECT_EQ(run("compute"), right);
  shell("rm -r cache");
  EXPECT_THAT(run("compute"), build_error("spoke-codegen cannot be run: No such file"));
}

TEST_F(Codegen, ThatCrashesFailsOrAnswersNonsenseIsAnExceptionThatSaysSo) {
  for (const auto& [script, words] :
       {std::pair{"kill -SEGV $$", "ended with signal 11"}, std::pair{"kill -KILL $$", "ended with signal 9"},
        std::pair{"echo last words >&2; exit 3", "failed.\nlast words"},
        std::pair{"seq 100; exit", "ended without an answer"}}) {
    set_codegen(script);
    EXPECT_THAT(run("compute"), build_error(words));
  }
  EXPECT_EQ(shell("find cache -name '*kernel*'"), "");
}

TEST_F(Codegen, IsTriedAgainAtTheNextLaunchAfterItWasKilled) {
  set_codegen("test -e once || { touch once; kill -KILL $$; }");
  EXPECT_THAT(run("compute_twice"), AllOf(build_error("signal 9"), EndsWith(right)));
}

TEST_F(Codegen, WorksForAProgramThatIgnoresItsChildrenAndHasClosedItsStreams) {
  EXPECT_EQ(shell("env --ignore-signal=CHLD fault_subject compute <&- 2>&-"), "result 42\n");
}

TEST_F(Fault, RunningOutOfMemoryGivesNullOrAnExceptionAndTheQueueGoesOn) {
  EXPECT_THAT(
      run("out_of_memory"),
      AllOf(StartsWith("memory allocation error: Cannot allocate 70368744177664 bytes"), EndsWith(right)));
}

TEST_F(Fault, AMistakeInAVariableOfTheCpuIsNamedWhenAnotherDeviceNeedsTheHost) {
  const std::string output = run("compute", "SPOKE_DEVICE=check SPOKE_CPU_THREADS=0");
  EXPECT_THAT(output, HasSubstr("SPOKE_CPU_THREADS is \"0\""));
  EXPECT_THAT(output, Not(EndsWith("status 139\n")));
}

TEST_F(Fault, HostTasksShareTheThreadsThatThereAreWhenNoMoreCanStart) {
  if (!on_cpu()) GTEST_SKIP() << "other drivers need address space of their own";
  EXPECT_THAT(run("out_of_threads"), EndsWith("ran 50\nstatus 0\n"));
}

TEST_F(Fault, AFailedAssertionNamesItsConditionAndPlace) {
  const std::string output = run("failed_assertion");
  EXPECT_THAT(output, AllOf(HasSubstr("i != 700"), ContainsRegex("fault_subject.cpp:[0-9]+")));
  EXPECT_THAT(output,
              AnyOf(EndsWith("status 134\n"), AllOf(HasSubstr("kernel error: "), EndsWith("status 0\n"))));
}

TEST_F(Fault, AWildWriteIsASegmentationFaultOnTheCpuAndAnExceptionOnAGpu) {
  const auto exception = AllOf(HasSubstr("kernel error: "), EndsWith("status 0\n"));
  if (on_cpu()) {
    EXPECT_THAT(run("wild_write"), EndsWith("status 139\n"));
  } else if (on_spirv()) {
    // The device may be a CPU.
    EXPECT_THAT(run("wild_write"), AnyOf(EndsWith("status 139\n"), exception));
  } else {
    EXPECT_THAT(run("wild_write"), exception);
  }
}

TEST_F(Fault, AThrowingHostTaskReachesTheHandlerAndDoesNotStopTheNextCommand) {
  EXPECT_EQ(run("handled_host_task"), "the next one ran\nhandled out of cheese\nstatus 0\n");
}

TEST_F(Fault, AThrowingHostTaskWithNoHandlerEndsTheProgramWithItsMessage) {
  EXPECT_THAT(run("unhandled_host_task"),
              AllOf(HasSubstr("out of cheese"), HasSubstr("async_handler"), EndsWith("status 134\n")));
}

TEST_F(Installation, ServesStaticObjectsAtExitEvenWithKernelsNotYetCompiled) {
  if (on_spirv() && shell("spoke devices").find("Intel(R) OpenCL") != std::string::npos)
    GTEST_SKIP() << "Intel's CPU runtime has shut down by then: see docs/opencl.md";
  EXPECT_EQ(run("static_objects", R"(CUDA_CACHE_PATH="$PWD/driver")"), "written back 3\n" + right);
}

TEST_F(Fault, ExitFinishesQueuedWorkBeforeStaticObjectsGo) {
  EXPECT_EQ(run("exit_while_busy"), "task\nkernel 199\nstatic destructor\nstatus 0\n");
  EXPECT_EQ(run("exit_from_another_thread"), "task\nstatus 3\n");
  EXPECT_EQ(run("queue_from_a_static_destructor"), "task\nstatus 0\n");
}

TEST_F(Fault, ExitReportsAnErrorThatNobodyCollected) {
  EXPECT_THAT(run("exit_with_an_error"),
              MatchesRegex("spoke: the program ended with an error[^\n]*out of cheese\nstatus 0\n"));
}

TEST_F(Fault, ExitDoesNotWaitForWorkThatCanNeverStart) {
  EXPECT_EQ(run("exit_holding_a_buffer"), "status 0\n");
}

TEST_F(Fault, ExitGivesUpOnWorkThatWaitsForTheProgramAndSaysSo) {
  if (on_spirv()) GTEST_SKIP() << "the driver's own exit handler may wait for the kernel";
  // Together, since each takes some seconds.
  EXPECT_THAT(shell("for what in sleeping_task spinning_kernel; do (timeout 120 fault_subject "
                    "exit_from_a_$what; echo status $?) & done; wait"),
              AllOf(HasSubstr("ends with a host task unfinished"), HasSubstr("ends with a kernel unfinished"),
                    Not(ContainsRegex("status [1-9]"))));
}

TEST_F(Fault, ALibraryMayBeClosedWhileItsKernelsAreQueuedAndOpenedAgain) {
  EXPECT_EQ(run("closed_library", "LIBRARY=\"$TESTS/fault_library.so\""), "doubled to 8\nstatus 0\n");
}

TEST_F(Fault, BothSidesOfAForkBeforeFirstUseCanUseTheDevice) {
  EXPECT_EQ(run("fork_then_compute"), "result 42\nresult 42\nchild 0\nstatus 0\n");
}

TEST_F(Fault, BothSidesOfAForkAfterAWaitCanUseTheCpu) {
  if (!on_cpu()) GTEST_SKIP() << "other drivers do not survive a fork";
  EXPECT_EQ(run("compute_then_fork"), "result 42\nresult 42\nresult 42\nchild 0\nstatus 0\n");
}

}  // namespace
