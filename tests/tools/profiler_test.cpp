// Runs the programs of subject.cpp under `spoke profile`, as a user would.
#include "support/workspace.hpp"
#include "tools/lines.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

namespace {

using nlohmann::json;
using spoke::test::workspace;
using namespace testing;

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

  /// One list of the first process in the JSON report.
  json figures(const std::string& arguments, const std::string& list) const {
    EXPECT_THAT(run("spoke profile --json report.json " + arguments), EndsWith("status 0\n"));
    return json::parse(here.read("report.json")).at("processes").at(0).at(list);
  }

  static std::map<std::string, json> by_label(const json& list) {
    std::map<std::string, json> found;
    for (const json& entry : list) found[entry.at("label")] = entry;
    return found;
  }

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
              ElementsAre(MatchesRegex(".*s 100.0% 2 .*s .*s .*s [a-z_]+:[0-9] increment")));
  EXPECT_THAT(table(report, "Copies"), UnorderedElementsAre(ContainsRegex(" 1 4.00 KiB .* Scalar"),
                                                            ContainsRegex(" 1 4.00 KiB .*-> host memory")));
  EXPECT_THAT(table(report, "Peak memory"), ElementsAre(StartsWith("4.00 KiB 0 B SYCLDeviceUSM on ")));
  EXPECT_THAT(table(report, "Fences where"),
              UnorderedElementsAre(EndsWith("usm.cpp:100"), EndsWith("usm.cpp:102")));
  EXPECT_THAT(table(report, "Fences that waited for nothing"),
              UnorderedElementsAre("1 1 sycl::queue::wait at usm.cpp:103", "1 1 sycl::free at usm.cpp:104"));
}

TEST_F(Profiler, TellsCompilingFromLoadingCachedCode) {
  const std::string command = "SPOKE_CACHE_DIR=cache SPOKE_LOOK_AHEAD=off spoke profile -- tools_subject usm";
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
  EXPECT_THAT(texts("cat", "region", "/name"),
              ElementsAre("say \"hi\" \\ there", "two\nlines\x1b[2J", "\u00e9t\u00e9 \U0001f31e",
                          "bad \ufffd byte", HasSubstr("<script>")));
  EXPECT_THAT(texts("cat", "mark", "/name"), ElementsAre(SizeIs(1'000'000)));
  EXPECT_THAT(texts("ph", "e", "/name"), ElementsAre("first", "second"));
  EXPECT_THAT(table(report, "Regions"), AllOf(SizeIs(7), Contains(EndsWith(R"(two\nlines\u001b[2J)"))));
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
  EXPECT_THAT(run("printf '\\3' | dd of=$(echo logs/*) bs=1 seek=8 conv=notrunc; spoke profile --load logs"),
              AllOf(ContainsRegex("logs/.*format version 3"), EndsWith("status 1\n")));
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

TEST_F(Profiler, KeepsApartTheKernelsThatOneWrapperLaunches) {
  EXPECT_THAT(
      by_label(figures("-- workloads wrapped", "kernels")),
      ElementsAre(Key("lambda in fill<char> (wrapped.cpp:4)"), Key("lambda in fill<int> (wrapped.cpp:4)"),
                  Key("lambda in wrapped (wrapped.cpp:11) through for_all (wrapped.cpp:1)"),
                  Key("lambda in wrapped (wrapped.cpp:12) through for_all (wrapped.cpp:1)"),
                  Key("lambda in wrapped (wrapped.cpp:13) through repeat<2>")));
}

TEST_F(Profiler, EstimatesBytesAndOperationsFromTheCode) {
  constexpr double n = 256 * 256;
  const auto kernels = by_label(figures("-- workloads counted", "kernels"));
  for (const auto& [name, bytes, singles, doubles] : {std::tuple{"triad", 12 * n, 2 * n, 0.0},
                                                      {"half_of_triad", 6 * n, n, 0.0},
                                                      {"stencil", 8 * n, 3 * n, 0.0},
                                                      {"product", 12 * n, 512 * n, 0.0},
                                                      {"triangle", 4 * n + 1024, 128 * n, 0.0},
                                                      {"grid_stride", 8 * n, n, 0.0},
                                                      {"gather", 12 * n, 0.0, 0.0}}) {
    const json& found = kernels.at(name).at("estimate");
    EXPECT_NEAR(found.at("bytes"), bytes, bytes * 0.05) << name;
    EXPECT_NEAR(found.at("float_operations"), singles, singles * 0.05) << name;
    EXPECT_EQ(found.at("double_operations"), doubles) << name;
    EXPECT_EQ(found.at("is_partial"), false) << name;
  }
  EXPECT_NEAR(kernels.at("dot").at("estimate").at("bytes"), 8 * n, n / 2);
  EXPECT_EQ(kernels.at("until_small").at("estimate").at("is_partial"), true);
}

TEST_F(Profiler, NamesTheLineThatHoldsAKernelBack) {
  const auto kernels = by_label(figures("-- workloads counted", "kernels"));
  const auto advice = [&](const char* name) -> std::string {
    return kernels.at(name).at("estimate").at("advice");
  };
  EXPECT_THAT(advice("turn"), StartsWith("counted.cpp:200: neighbouring work-items write 1024 bytes apart"));
  EXPECT_THAT(advice("gather"), StartsWith("counted.cpp:300: data decides where work-items read"));
  EXPECT_THAT(advice("triad"), Not(AnyOf(HasSubstr("apart"), HasSubstr("data decides"))));
}

TEST_F(Profiler, ShowsRegionsAsATreeWithoutTheTimeOfCompiling) {
  run("SPOKE_CACHE_DIR=cache SPOKE_LOOK_AHEAD=off spoke profile --save logs -- workloads nested");
  const json regions = figures("--load logs", "regions");
  std::vector<std::tuple<std::string, int, int>> found;
  for (const json& one : regions) found.emplace_back(one.at("label"), one.at("depth"), one.at("calls"));
  EXPECT_THAT(found, UnorderedElementsAre(FieldsAre("step", 0, 2), FieldsAre("solve", 1, 2),
                                          FieldsAre("inner", 2, 4), FieldsAre("solve", 0, 1)));
  // The trace has the regions' whole times.
  run("spoke profile --load logs --trace trace.json");
  double left = 0;
  for (const json& span : events("name", "step")) left += span.at("dur").get<double>();
  for (const char* kind : {"compile", "profiling"}) {
    ASSERT_THAT(events("cat", kind), Not(IsEmpty()));
    for (const json& span : events("cat", kind)) left -= span.at("dur").get<double>();
  }
  EXPECT_NEAR(by_label(regions).at("step").at("seconds"), left / 1e6, 1e-8);

  const json kernel = figures("--load logs", "kernels").at(0);
  std::vector<double> times;
  for (const json& launch : events("cat", "kernel")) times.push_back(launch.at("dur").get<double>() / 1e6);
  EXPECT_NEAR(kernel.at("least_seconds"), std::ranges::min(times), 1e-10);
  EXPECT_NEAR(kernel.at("greatest_seconds"), std::ranges::max(times), 1e-10);
}

TEST_F(Profiler, SaysWhichLabelsHeldTheMemoryAtItsPeak) {
  std::map<std::string, std::tuple<int, int, int>> found;
  for (const json& one : figures("-- workloads labelled_memory", "allocations"))
    found[one.at("label")] = {one.at("peak_bytes"), one.at("bytes_at_peak_of_space"), one.at("bytes_at_end")};
  EXPECT_THAT(found,
              ElementsAre(Pair("early", FieldsAre(3000, 0, 0)), Pair("halo", FieldsAre(4000, 4000, 2000)),
                          Pair("named later", FieldsAre(1000, 1000, 0))));
}

TEST_F(Profiler, ComparesRunsEvenIfLinesHaveMoved) {
  run("spoke profile --save old -- workloads before_edit; spoke profile --save new -- workloads after_edit");
  EXPECT_THAT(table(run("spoke profile --compare old new"), "Kernels"),
              UnorderedElementsAre(MatchesRegex(R"(.*s .*s [0-9.]+x 1 3 lambda in edited \(edited.cpp:10\))"),
                                   MatchesRegex("- .*s - 0 1 added")));
  EXPECT_THAT(run("mkdir none; spoke profile --compare old none"),
              AllOf(HasSubstr("none has no logs"), EndsWith("status 1\n")));
}

TEST_F(Profiler, RefusesToLetEachRankWriteTheSamePage) {
  EXPECT_THAT(run("PMI_RANK=0 PMI_SIZE=2 spoke profile --html page.html -- tools_subject usm"),
              AllOf(HasSubstr("--save FOLDER"), Not(HasSubstr("result")), EndsWith("status 1\n")));
}

TEST_F(Profiler, WritesAPageInWhichABrowserFindsLabelsOnlyAsText) {
  if (!here.run("command -v chromium").succeeded) GTEST_SKIP() << "This needs chromium.";
  const json kernels =
      figures("--html page.html -- sh -c 'workloads hostile; tools_subject labels'", "kernels");
  EXPECT_EQ(kernels.at(0).at("estimate").at("limit"), "bandwidth");
  const std::string page = run(
      "HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
      "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom page.html 2>/dev/null");
  EXPECT_THAT(page,
              AllOf(HasSubstr("<b>&lt;/title&gt;&lt;/svg&gt;&lt;img src=x&gt;&amp;amp;</b> takes 100%"),
                    HasSubstr("% of bandwidth"), HasSubstr("class=\"roof\""), HasSubstr("class=\"timeline\""),
                    HasSubstr("&lt;script&gt;"), HasSubstr("bad \ufffd byte")));
  EXPECT_THAT(page, Not(AnyOf(HasSubstr("<script"), HasSubstr("<img"))));
  EXPECT_LT(page.size(), 100'000);
}

}  // namespace
