// Runs the programs of subject.cpp under a tool and under `spoke profile`, as a user would.
#include <kokkos/impl/Kokkos_Profiling.hpp>

#include "support/workspace.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include <set>
#include <vector>

namespace {

using nlohmann::json;
using spoke::test::workspace;
using namespace testing;

std::vector<std::string> lines_of(const std::string& text, const std::string& start = "") {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(start)) lines.push_back(line);
  }
  return lines;
}

class Tool : public Test {
protected:
  std::string run(const std::string& program, const std::string& variables = "") const {
    const auto result =
        here.run(variables + " KOKKOS_TOOLS_LIBS=\"$TESTS/printing_tool.so\" tools_subject " + program);
    EXPECT_TRUE(result.succeeded) << result.output;
    return result.output;
  }

  /// The identifiers are those of the first queue, and of its whole device.
  static std::string queue_id(const std::string& output) {
    return lines_of(output, "for ").at(0).substr(4, 8);
  }
  static std::string device_id(const std::string& output) { return queue_id(output).substr(0, 7) + '0'; }

  workspace here;
};

TEST_F(Tool, SeesEachKernelOfAGraphEachTimeThatItRuns) {
  const std::vector<std::string> kernels = lines_of(run("graph", "SPOKE_FUSE=eager"), "for ");
  EXPECT_THAT(kernels, AllOf(SizeIs(6), Each(EndsWith(" increment"))));
}

TEST_F(Tool, SeesEveryStepOfAPlainSyclProgramOnceAndInOrder) {
  const std::string output = run("usm", "KOKKOS_TOOLS_ARGS='one  two'");
  const std::string queue = queue_id(output);
  EXPECT_THAT(queue, MatchesRegex("07...001"));
  EXPECT_THAT(lines_of(output), ElementsAreArray<std::string>({
                                    "init 0 20240906 0 0",
                                    "settings 1 1",
                                    "interface 1",
                                    "arguments [one] [two]",
                                    "allocate 4096 SYCLDeviceUSM:sycl::malloc_device",
                                    "copy 4096 SYCLDeviceUSM:sycl::malloc_device <- Host:Scalar",
                                    "end copy",
                                    "for " + queue + " increment",
                                    "end for",
                                    "for " + queue + " increment",
                                    "end for",
                                    "fence " + queue + " sycl::event::wait at usm.cpp:100",
                                    "end fence",
                                    "copy 4096 Host:host memory <- SYCLDeviceUSM:sycl::malloc_device",
                                    "end copy",
                                    "fence " + queue + " sycl::queue::wait at usm.cpp:102",
                                    "end fence",
                                    "fence " + queue + " sycl::queue::wait at usm.cpp:103",
                                    "end fence",
                                    "fence " + device_id(output) + " sycl::free at usm.cpp:104",
                                    "end fence",
                                    "deallocate 4096 SYCLDeviceUSM:sycl::malloc_device",
                                    "result 3",
                                    "finalize",
                                }));
}

TEST_F(Tool, SeesAModelsLabelsInPlaceOfTheRuntimesAndNothingAfterItIsFinalised) {
  const std::vector<std::string> lines = lines_of(run("model"));
  EXPECT_THAT(
      std::vector(lines.begin() + 3, lines.end()),
      ElementsAre("arguments [app] [from] [the] [flag]", "allocate 4096 SYCLDeviceUSM:field", "region step",
                  "copy 4096 SYCLDeviceUSM:field <- Host:mirror", "end copy",
                  MatchesRegex("reduce 07...001 two passes"), "end reduce", "for 00000001 on the host",
                  "end for", "end region", MatchesRegex("fence 07...001 all done"),
                  "deallocate 4096 SYCLDeviceUSM:field", "end fence", "finalize"));
}

TEST_F(Tool, IsNotAskedToParseAnEmptyListOfArguments) {
  EXPECT_THAT(lines_of(run("usm", "KOKKOS_TOOLS_ARGS=' '"), "arguments"), IsEmpty());
}

TEST_F(Tool, SeesASyclReductionAsAReduction) {
  const std::string output = run("reduction");
  EXPECT_THAT(lines_of(output, "reduce "), ElementsAre(EndsWith(" total")));
  EXPECT_THAT(lines_of(output, "result"), ElementsAre("result 1024"));
  EXPECT_EQ(lines_of(output, "allocate").size(), lines_of(output, "deallocate").size());
}

TEST_F(Tool, GetsAFenceOnEachSideOfAKernelUnlessItDeclines) {
  const std::string fence =
      "fence 07000000 Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence\nend fence\n";
  const std::string output = run("usm", "TOOL_NEEDS_FENCES=1");
  EXPECT_THAT(output, HasSubstr(fence + "for " + queue_id(output) + " increment\n" + fence + "end for\n"));
  EXPECT_THAT(run("usm"), Not(HasSubstr("Tool Fence")));
}

TEST_F(Tool, MayFenceWhileTheProgramHoldsAHostAccessor) {
  const std::string output = run("held_buffer", "TOOL_NEEDS_FENCES=1 TOOL_FENCES_ITSELF=1");
  EXPECT_THAT(lines_of(output),
              IsSupersetOf<Matcher<std::string>>({EndsWith(" sycl::host_accessor at held.cpp:201"),
                                                  EndsWith(" sycl::buffer: destructor at held.cpp:200"),
                                                  EndsWith("tool_invoked_fence: Tool Requested Fence"),
                                                  EndsWith(" through_buffer"), "result 42"}));
}

TEST_F(Tool, SeesOneKernelAtATimeFromManyThreadsWithAnInstanceForEachQueue) {
  const std::string output = run("threads", "TOOL_FENCES_ITSELF=1");
  const std::vector<std::string> kernels = lines_of(output, "for ");
  EXPECT_THAT(kernels, AllOf(SizeIs(200), Each(EndsWith(" increment"))));
  EXPECT_EQ(std::set(kernels.begin(), kernels.end()).size(), 4);
  EXPECT_EQ(lines_of(output, "fence ").size(), lines_of(output, "end fence").size());
}

TEST_F(Tool, ThatCannotBeLoadedIsNamedAndTheProgramGoesOn) {
  EXPECT_THAT(here.run("KOKKOS_TOOLS_LIBS='./absent.so;second.so' tools_subject usm").output,
              AllOf(HasSubstr("without the tool \"./absent.so\""), HasSubstr("result 3")));
}

TEST_F(Tool, MayBeNamedByTheOldVariableButNotDifferentlyByBoth) {
  EXPECT_THAT(here.run("KOKKOS_PROFILE_LIBRARY=\"$TESTS/printing_tool.so\" tools_subject usm").output,
              EndsWith("finalize\n"));
  const auto both = here.run("KOKKOS_PROFILE_LIBRARY=a.so KOKKOS_TOOLS_LIBS=b.so tools_subject usm; exit $?");
  EXPECT_FALSE(both.succeeded);
  EXPECT_THAT(both.output, HasSubstr("Unset KOKKOS_PROFILE_LIBRARY"));
}

namespace kokkos_tools = Kokkos::Tools::Experimental;

TEST(Callbacks, CanBePausedAndKeepTheirOwnSectionNumbers) {
  static std::vector<std::uint32_t> started;
  kokkos_tools::set_create_profile_section_callback([](const char*, std::uint32_t* number) { *number = 77; });
  kokkos_tools::set_start_profile_section_callback([](std::uint32_t number) { started.push_back(number); });
  Kokkos::Profiling::ProfilingSection section("solve");
  section.start();
  kokkos_tools::pause_tools();
  kokkos_tools::pause_tools();
  EXPECT_FALSE(Kokkos::Tools::profileLibraryLoaded());
  section.start();
  kokkos_tools::resume_tools();
  section.start();
  kokkos_tools::set_callbacks({});
  EXPECT_THAT(started, ElementsAre(77, 77));
  EXPECT_FALSE(Kokkos::Tools::profileLibraryLoaded());
}

TEST(Identifier, KeepsEachPartToItsOwnBits) {
  using spoke::tools::identifier;
  EXPECT_EQ((identifier{7, 3, 5}.pack()), 0x07060005);
  EXPECT_EQ((identifier{1, 128, 0x20000}.pack()), 0x01000000);
  const auto parts = kokkos_tools::identifier_from_devid(0xffffffff);
  EXPECT_EQ(parts.type, kokkos_tools::DeviceType::Unknown);
  EXPECT_EQ(parts.device_id, 127);
  EXPECT_EQ(parts.instance_id, 0x1ffff);
}

TEST_F(Tool, IsLeftToUpstreamKokkosWhereAProgramHasThat) {
  EXPECT_THAT(lines_of(here.run("KOKKOS_TOOLS_LIBS=\"$TESTS/printing_tool.so\" upstream_subject").output),
              ElementsAre("allocate 32 SYCLDeviceUSM:density", "for 07000005 advance", "end for",
                          "fence 07000005 end of step", "end fence"));
}

TEST(UpstreamKokkos, GetsTheWidestSubGroupThatItIsToldOf) {
  EXPECT_EQ(workspace().run("upstream_subject").output, "the widest");
}

class Profiler : public Test {
protected:
  /// Ends with the exit status.
  std::string run(const std::string& command) const { return here.run(command + "; echo status $?").output; }
  std::string profile(const std::string& program) const {
    return run("spoke profile --trace trace.json -- tools_subject " + program);
  }

  /// The rows of the table whose title starts so, with single blanks between their cells.
  static std::vector<std::string> table(const std::string& report, const std::string& title) {
    const std::size_t start = report.find('\n' + title);
    std::vector<std::string> rows;
    if (start == std::string::npos) return rows;
    for (std::string row : lines_of(report.substr(start, report.find("\n\n", start) - start), " ")) {
      row.erase(std::ranges::unique(row, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
                row.end());
      rows.push_back(row.substr(1));
    }
    rows.erase(rows.begin());
    return rows;
  }

  std::vector<json> events(const std::string& key, const std::string& value) const {
    std::vector<json> found;
    const json trace = json::parse(here.read("trace.json"));
    for (const json& event : trace.at("traceEvents")) {
      if (event.value(key, "") == value) found.push_back(event);
    }
    return found;
  }

  std::vector<std::string> texts(const std::string& key, const std::string& value, const char* path) const {
    std::vector<std::string> found;
    for (const json& event : events(key, value)) found.push_back(event.at(json::json_pointer(path)));
    return found;
  }
  std::vector<std::string> processes() const { return texts("name", "process_name", "/args/name"); }

  workspace here;
};

TEST_F(Profiler, AndTheCheckerShowTheLabelsOfUpstreamKokkos) {
  const std::string report = run("spoke profile --trace trace.json -- upstream_subject");
  EXPECT_THAT(table(report, "Kernels"), ElementsAre(EndsWith(" advance")));
  EXPECT_THAT(table(report, "Copies"), ElementsAre(HasSubstr("density (SYCLDeviceUSM) ->")));
  EXPECT_THAT(table(report, "Fences where"), Contains(EndsWith(" end of step")));
  EXPECT_THAT(here.read("trace.json"), HasSubstr("\"kokkos_device_id\":" + std::to_string(0x07000005)));
  EXPECT_THAT(run("spoke check -- upstream_subject overrun"),
              AllOf(HasSubstr("'advance'"), HasSubstr("'density'")));
}

TEST_F(Profiler, ReportsKernelsCopiesMemoryAndFencesAndPassesOnTheStatus) {
  const std::string report = profile("usm 3");
  EXPECT_THAT(report,
              AllOf(StartsWith("result 3\n"), EndsWith("status 3\n"), Not(HasSubstr("Not seen to finish"))));
  EXPECT_THAT(table(report, "Kernels"),
              ElementsAre(MatchesRegex(".*s 100.0% 2 .*s [a-z_]+:[0-9] increment")));
  EXPECT_THAT(table(report, "Copies"), UnorderedElementsAre(ContainsRegex(" 1 4.00 KiB .* Scalar"),
                                                            ContainsRegex(" 1 4.00 KiB .*-> host memory")));
  EXPECT_THAT(table(report, "Peak memory"), ElementsAre(StartsWith("4.00 KiB 0 B SYCLDeviceUSM on ")));
  EXPECT_THAT(table(report, "Fences where"),
              UnorderedElementsAre(EndsWith("usm.cpp:100"), EndsWith("usm.cpp:102")));
  EXPECT_THAT(table(report, "Fences that waited for nothing"),
              UnorderedElementsAre("1 1 sycl::queue::wait at usm.cpp:103", "1 1 sycl::free at usm.cpp:104"));
}

TEST_F(Profiler, TellsCompilingFromLoadingCachedCode) {
  const std::string command = "SPOKE_CACHE_DIR=cache spoke profile -- tools_subject usm";
  EXPECT_THAT(table(run(command), "First launches, compiling"), ElementsAre(EndsWith(" increment")));
  const std::string again = run(command);
  EXPECT_THAT(table(again, "First launches, compiling"), IsEmpty());
  EXPECT_THAT(table(again, "First launches, loading"), ElementsAre(EndsWith(" increment")));
}

TEST_F(Profiler, AddsNoFence) {
  const std::string tool = "KOKKOS_TOOLS_LIBS=\"$TESTS/printing_tool.so\" ";
  EXPECT_EQ(run(tool + "spoke profile --save logs -- tools_subject usm"), run(tool + "tools_subject usm"));
}

TEST_F(Profiler, CountsAModelsCallOnceUnderItsLabel) {
  const std::string report = profile("model");
  EXPECT_THAT(table(report, "Kernels"), UnorderedElementsAre(ContainsRegex("% 1 .*:[0-9] two passes$"),
                                                             ContainsRegex("% 1 .* host on the host$")));
  EXPECT_THAT(table(report, "Copies"), ElementsAre(ContainsRegex(" 1 4.00 KiB .* mirror .* field")));
  EXPECT_THAT(table(report, "Regions"), ElementsAre(MatchesRegex("[0-9.]+ .?s [1-9][0-9.]* .?s 1 step")));
}

TEST_F(Profiler, GivesEachQueueATrackOnWhichCommandsNeverOverlap) {
  profile("threads");
  EXPECT_THAT(texts("name", "thread_name", "/args/name"),
              Contains(ContainsRegex(":[0-9] queue [1-4]$")).Times(4));
  EXPECT_THAT(events("cat", "host_task"), SizeIs(4));
  std::map<int, double> busy_until;
  const std::vector<json> kernels = events("cat", "kernel");
  for (const json& kernel : kernels) {
    double& until = busy_until[kernel.at("tid")];
    EXPECT_GE(kernel.at("ts").get<double>(), until - 1e-4);
    until = kernel.at("ts").get<double>() + kernel.at("dur").get<double>();
  }
  EXPECT_THAT(kernels, SizeIs(200));
  EXPECT_THAT(busy_until, SizeIs(4));
}

TEST_F(Profiler, KeepsAnyLabelAsText) {
  const std::string report = profile("labels");
  EXPECT_THAT(texts("cat", "region", "/name"), ElementsAre("say \"hi\" \\ there", "two\nlines\x1b[2J",
                                                           "\u00e9t\u00e9 \U0001f31e", "bad \ufffd byte"));
  EXPECT_THAT(texts("cat", "mark", "/name"), ElementsAre(SizeIs(1'000'000)));
  EXPECT_THAT(texts("ph", "e", "/name"), ElementsAre("first", "second"));
  EXPECT_THAT(table(report, "Regions"), AllOf(SizeIs(6), Contains(EndsWith(R"(two\nlines\u001b[2J)"))));
}

TEST_F(Profiler, ReportsWhatAKilledProgramHadDone) {
  const std::string report = profile("killed");
  EXPECT_THAT(report, AllOf(HasSubstr("ended with signal 9"), EndsWith("status 137\n")));
  EXPECT_THAT(table(report, "Not seen to finish"), ElementsAre("1 never left"));
  EXPECT_THAT(events("cat", "kernel"),
              AllOf(SizeIs(2), Each(Truly([](const json& k) { return k.contains("dur"); }))));
}

TEST_F(Profiler, PassesOnARequestToStopAndStillReports) {
  EXPECT_THAT(run("spoke profile -- sh -c 'tools_subject usm; kill $PPID; exec sleep 60'"),
              AllOf(HasSubstr("increment"), EndsWith("status 143\n")));
}

TEST_F(Profiler, KeepsAForkedChildApartFromItsParent) {
  EXPECT_THAT(lines_of(profile("forks"), "Profile of"), SizeIs(2));
  std::map<int, int> kernels_by_process;
  for (const json& kernel : events("cat", "kernel")) ++kernels_by_process[kernel.at("pid")];
  EXPECT_THAT(kernels_by_process, ElementsAre(Pair(1, 2), Pair(2, 2)));
}

TEST_F(Profiler, MergesRanksWhetherItStartsTheLauncherOrTheLauncherStartsIt) {
  const auto ranks =
      ElementsAre(StartsWith("rank 0: tools_subject"), StartsWith("rank 1: "), StartsWith("rank 2: "));
  here.run_quietly(R"(echo 'for r in 2 0 1; do PMI_RANK=$r PMI_SIZE=3 "$@" & done; wait' > launcher)");
  run("spoke profile --trace trace.json -- sh launcher tools_subject usm");
  EXPECT_THAT(processes(), ranks);
  // What a killed job of eight ranks might leave.
  run("spoke profile --save trace.json.ranks/7 -- tools_subject usm");
  run("rm trace.json; sh launcher spoke profile --trace trace.json -- tools_subject usm");
  EXPECT_THAT(processes(), ranks);
  EXPECT_THAT(events("cat", "kernel"), SizeIs(6));
  EXPECT_EQ(run("ls -d trace*"), "trace.json\nstatus 0\n");
}

TEST_F(Profiler, ReadsSavedLogsAsFarAsTheyAreWholeAndNamesOneThatItCannot) {
  run("spoke profile --save logs -- tools_subject usm");
  EXPECT_THAT(run("spoke profile --load logs --rows 1"),
              AllOf(HasSubstr("increment"), HasSubstr("and 1 more")));
  EXPECT_THAT(run("truncate -s 50000 logs/*; spoke profile --load logs"),
              AllOf(Not(HasSubstr("cut")), EndsWith("status 0\n")));
  EXPECT_THAT(run("truncate -s 1440 logs/*; spoke profile --load logs"),
              AllOf(HasSubstr("increment"), ContainsRegex("cut short.*logs/"), EndsWith("status 1\n")));
  EXPECT_THAT(run("for size in $(seq 1430 -70 200); do truncate -s $size logs/*; "
                  "spoke profile --load logs --trace trace.json 2>&1 | grep -q 'cut short' || exit; done"),
              "status 0\n");
  EXPECT_THAT(run("printf '\\2' | dd of=$(echo logs/*) bs=1 seek=8 conv=notrunc; spoke profile --load logs"),
              AllOf(ContainsRegex("logs/.*format version 2"), EndsWith("status 1\n")));
}

TEST_F(Profiler, KeepsAnEarlierTraceWhenTheFolderToLoadHasNoLogs) {
  here.write("trace.json", "earlier");
  EXPECT_THAT(run("mkdir wrong; spoke profile --load wrong --trace trace.json"),
              AllOf(HasSubstr("wrong has no logs"), EndsWith("status 1\n")));
  EXPECT_EQ(here.read("trace.json"), "earlier");
}

TEST_F(Profiler, RefusesBeforeRunningWhatItCouldNotFinish) {
  EXPECT_THAT(
      run("spoke profile --trace absent/trace.json -- tools_subject usm"),
      AllOf(HasSubstr("cannot write absent/trace.json"), Not(HasSubstr("result")), EndsWith("status 1\n")));
  EXPECT_THAT(run("spoke profile -- ./absent"),
              AllOf(HasSubstr("cannot run ./absent"), EndsWith("status 1\n")));
  EXPECT_THAT(run("spoke profile -- true"),
              AllOf(HasSubstr("no process used Spoke"), EndsWith("status 0\n")));
}

TEST_F(Profiler, PassesOnArgumentsAsTheyAre) {
  EXPECT_THAT(run("spoke profile -- printf '<%s>' '[a,b]' '' --trace -- cache"),
              StartsWith("<[a,b]><><--trace><--><cache>"));
}

TEST_F(Profiler, LetsTheProgramGoOnWhenItsLogCannotBeWritten) {
  EXPECT_THAT(lines_of(run("SPOKE_PROFILE_DIR=absent tools_subject usm")),
              ElementsAre(HasSubstr("the profile stops here"), "result 3", "status 0"));
}

}  // namespace
