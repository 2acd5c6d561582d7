// Runs the programs with mistakes under `spoke check`, as a user would.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include <sstream>
#include <string>
#include <vector>

namespace spoke::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr int findings_status = 66;

outcome check(const std::string& command) { return workspace().run("spoke check -- " + command); }

outcome check_on(int threads, const std::string& command) {
  return workspace().run("SPOKE_CPU_THREADS=" + std::to_string(threads) + " spoke check -- " + command);
}

struct mistake {
  std::string name;
  std::string kind;
  /// More that the report must say.
  std::vector<std::string> words;
  std::string source = "sycl_mistakes";

  friend void PrintTo(const mistake& one, std::ostream* out) { *out << one.name; }
};

/// `file:line` of each line that is marked with the mistake's name.
std::vector<std::string> marked_lines(const mistake& one) {
  const std::string file = one.source + ".cpp";
  std::istringstream text(read_file(std::filesystem::path(SPOKE_TEST_SOURCES) / file));
  std::vector<std::string> marked;
  int number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    if (line.ends_with("// BUG " + one.name)) marked.push_back(file + ":" + std::to_string(number));
  }
  return marked;
}

void expect_one_report(const mistake& one, const outcome& result) {
  EXPECT_NE(result.status, 0);
  EXPECT_THAT(result.output, AllOf(HasSubstr("spoke check: " + one.kind + "\n"), HasSubstr("1 problem")));
  for (const std::string& words : one.words) EXPECT_THAT(result.output, HasSubstr(words));

  const std::vector<std::string> lines = marked_lines(one);
  ASSERT_THAT(lines, Not(testing::IsEmpty()));
  for (const std::string& line : lines) EXPECT_THAT(result.output, testing::ContainsRegex(line + "[^0-9]"));
}

class Mistake : public testing::TestWithParam<mistake> {};

TEST_P(Mistake, IsReportedOnceAtItsLines) {
  expect_one_report(GetParam(), check(GetParam().source + " " + GetParam().name));
}

const std::string kokkos = "kokkos_mistakes";
const std::string bad_write = "out-of-bounds write";
const std::string bad_read = "out-of-bounds read";
const std::string unwritten = "read of uninitialised memory";
const std::string inside_group = "data race inside a work-group";

const mistake mistakes[] = {
    {"usm_overflow",
     bad_write,
     {"ramp", "work-item 100 (local 36, group 1)", "offset 400 of device USM (400 bytes)", "84 times",
      "went on"}},
    {"usm_underflow", bad_read, {"work-item {0, 0}", "offset -4"}},
    {"accessor_row_overflow", bad_write, {"index 4 in dimension 1, whose extent is 4", "a buffer"}},
    {"ranged_accessor_overflow", bad_write, {"work-item 10", "index 10"}},
    {"local_pointer_overflow", bad_write, {"offset 256 of local accessor 2"}},
    {"scratch_overflow", bad_write, {"work-item 16", "scratch memory (64 bytes)"}},
    {"private_array_overflow", bad_write, {"offset 16", "private"}},
    {"captured_array_overflow", bad_read, {"index 3 in an array of 3"}},
    {"constant_index_beyond_private_array", bad_read, {"offset 8", "private"}},
    {"copy_overflow", bad_write, {"a copy", "516 bytes", "(512 bytes)"}},
    {"use_after_free", "use after free", {"freed at"}},
    {"double_free", "double free", {"went on"}},
    {"free_in_use", "free of memory in use", {"Wait for the command"}},
    {"host_heap_pointer", "host pointer in a kernel", {"malloc_shared", "128 times"}},
    {"host_stack_pointer", "host pointer in a kernel", {}},
    {"null_pointer", "null pointer in a kernel", {"0 bytes"}},
    {"unwritten_device_memory", unwritten, {"work-item 127", "once"}},
    {"unwritten_shared_counter", unwritten, {"shared USM", "atomic"}},
    {"unwritten_buffer", unwritten, {"offset 12 of a buffer"}},
    {"local_memory_of_the_last_group", unwritten, {"group 1", "local accessor 2"}},
    {"missing_first_barrier", inside_group, {"work-item 0 ", "work-item 1 ", "barrier"}},
    {"missing_second_barrier", inside_group, {}},
    {"barrier_of_the_sub_group_only", inside_group, {"work-item 32"}},
    {"plain_sum", "data race between work-items", {"atomic"}},
    {"one_slot_for_every_group", "data race between work-groups", {"group 0", "group 1"}},
    {"barrier_across_groups", "data race between work-groups", {"work-item 63", "work-item 64"}},
    {"narrow_atomic_scope", "data race between work-groups", {"work_group scope", "memory scope"}},
    {"relaxed_flag", "data race between work-items", {}},
    {"racing_read_that_is_used", "data race between work-items", {}},
    {"missing_dependency", "data race between commands", {"depend on"}},
    {"copy_on_another_queue", "data race between commands", {"read by a copy"}},
    {"barrier_in_a_branch", "divergent barrier", {"work-item 6 ", "instead", "whole work-group"}},
    {"return_before_a_barrier", "divergent barrier", {"work-item 100 (local 36, group 1) has returned"}},
    {"collective_in_a_branch", "divergent collective", {"whole sub-group"}},
    {"view_indices_swapped", bad_write, {"'temperature'", "'heat step'", "index 4 in dimension 0"}, kokkos},
    {"host_view_in_a_kernel", "host pointer in a kernel", {"'weights'"}, kokkos},
    {"view_without_initializing", unwritten, {"'bins'"}, kokkos},
    {"view_outlived_by_its_pointer", "use after free", {"'short-lived'"}, kokkos},
    {"kokkos_double_free", "double free", {"'raw'"}, kokkos},
    {"missing_team_barrier", "data race inside a team", {"scratch", "team_barrier()"}, kokkos},
    {"threads_share_a_sum",
     "data race inside a team",
     {"by thread 1 of team 0", "nested parallel_reduce"},
     kokkos},
    {"lanes_share_a_sum",
     "data race between lanes",
     {"by lane 1 of thread 0 of team 0", "PerThread"},
     kokkos},
    {"teams_share_a_sum", "data race between teams", {"by thread 0 of team 1"}, kokkos},
    {"iterations_share_a_sum", "data race between iterations", {"by iteration 1", "ScatterView"}, kokkos},
    {"instances_without_a_fence", "data race between commands", {"'both'"}, kokkos},
};

INSTANTIATE_TEST_SUITE_P(Each, Mistake, testing::ValuesIn(mistakes), testing::PrintToStringParamName());

class MistakeInALargeLaunch : public testing::TestWithParam<mistake> {};

TEST_P(MistakeInALargeLaunch, IsReportedOnOneThreadAndOnEight) {
  for (const int threads : {1, 8}) {
    SCOPED_TRACE(threads);
    expect_one_report(GetParam(), check_on(threads, GetParam().source + " " + GetParam().name));
  }
}

const std::string threaded = "threaded_mistakes";
const std::string between_items = "data race between work-items";

const mistake large_mistakes[] = {
    {"distant_writes", between_items, {"work-item 4096", "work-item 12288", "once"}, threaded},
    {"write_to_what_all_read", between_items, {"work-item 16383"}, threaded},
    {"read_of_what_all_add_to", between_items, {"work-item 12288"}, threaded},
    {"one_store_differs", between_items, {"work-item 12288"}, threaded},
    {"read_of_what_all_store", between_items, {"work-item 12288"}, threaded},
    {"byte_of_a_distant_word", between_items, {"work-item 4096", "work-item 12288", "once"}, threaded},
    {"third_reader_does_not_release", between_items, {"work-item 2\n", "once"}, threaded},
    {"copy_beside_a_kernel", "data race between commands", {"read by a copy", "once"}, threaded},
};

INSTANTIATE_TEST_SUITE_P(Each, MistakeInALargeLaunch, testing::ValuesIn(large_mistakes),
                         testing::PrintToStringParamName());

TEST(SpokeCheck, MistakesInsideGroupsReadTheSameOnAnyNumberOfThreads) {
  const std::string command = threaded + " mistakes_of_single_items";
  const std::string expected = check_on(1, command).output;
  EXPECT_THAT(expected, AllOf(HasSubstr("3 problems"), HasSubstr("work-item 4101 "),
                              HasSubstr("work-item 8193 "), HasSubstr("work-item 12288 ")));
  for (const int threads : {3, 8}) EXPECT_EQ(check_on(threads, command).output, expected) << threads;
}

TEST(SpokeCheck, RunsALargeLaunchOnSeveralThreads) {
  EXPECT_EQ(check_on(2, "timeout 60 " + threaded + " wait_for_a_later_item").output,
            "spoke check: no problems found\n");
}

TEST(SpokeCheck, ReportsAMistakeWhileItsLaunchStillRuns) {
  const outcome result =
      workspace().run("mkfifo report; SPOKE_CPU_THREADS=8 SPOKE_DEVICE=check timeout 60 " + threaded +
                      " mistake_and_then_a_hang 2> report & head -n 1 report; kill $!");
  EXPECT_THAT(result.output, HasSubstr("spoke check: " + bad_write));
}

TEST(SpokeCheck, AnySelectorFindsTheCheckingDeviceAndACorrectProgramPasses) {
  const outcome result = check("sycl_mistakes nothing_wrong");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.output,
              AllOf(HasSubstr("checking device (as a GPU)"), HasSubstr("checking device (as a CPU)"),
                    HasSubstr("system allocations: 0"), HasSubstr("no problems")));
}

TEST(SpokeCheck, VectorLanesMayDivergeFromOtherThreadsAndAllStoreTheSameResult) {
  const outcome result = check(kokkos + " lanes_store_their_threads_result");
  EXPECT_EQ(result.output, "spoke check: no problems found\n");
}

TEST(SpokeCheck, ARaceThatCannotChangeAResultIsOnlyANote) {
  for (const auto& [name, note] :
       {std::pair{"same_value_from_two_places", "note: two stores of the same value"},
        {"racing_read_that_is_not_used", "note: racing read of a value that is never used"}}) {
    const outcome result = check(std::string("sycl_mistakes ") + name);
    EXPECT_EQ(result.status, 0) << result.output;
    EXPECT_THAT(result.output, AllOf(HasSubstr(note), HasSubstr("no problems")));
  }
}

TEST(SpokeCheck, ASuppressionGoesByTheKindAndByALineAFileOrAKernel) {
  const mistake race{"iterations_share_a_sum", "", {}, kokkos};
  const std::string line = marked_lines(race).at(0);
  const workspace here;
  const auto run_with = [&](const std::string& rules) {
    here.write("known", rules);
    return here.run("spoke check --suppress known -- sh -c 'cd / && kokkos_mistakes iterations_share_a_sum'");
  };
  for (const std::string& rules : std::vector<std::string>{
           "data race: " + line,
           "\xef\xbb\xbf# known\r\n\r\n  Data  Race Between iterations :\tkokkos_mistakes.cpp \r\n",
           "*: add [all]", "data race: add*"}) {
    EXPECT_EQ(run_with(rules).output, "spoke check: 1 suppressed\nspoke check: no problems found\n") << rules;
  }
  for (const std::string& rules : {"use after free: " + line, "data race: " + line.substr(0, line.size() - 1),
                                   std::string("data race: mistakes.cpp")}) {
    const outcome result = run_with(rules);
    EXPECT_EQ(result.status, findings_status) << rules;
    EXPECT_THAT(result.output, HasSubstr("known:1 suppressed nothing"));
  }
  EXPECT_THAT(run_with("\ndata race").output,
              AllOf(HasSubstr("known:2: a suppression is"), Not(HasSubstr("spoke check:"))));
  EXPECT_THAT(here.run("spoke check --suppress absent -- true").output,
              HasSubstr("Cannot read the suppressions in absent"));
}

TEST(SpokeCheck, WritesEachFindingOnceAsSarifWithPathsFromTheCurrentFolder) {
  const workspace here;
  here.run("out=$PWD/found.sarif; cd '" SPOKE_TEST_SOURCES
           "/..' && spoke check --sarif \"$out\" -- sh -c "
           "'kokkos_mistakes iterations_share_a_sum; kokkos_mistakes iterations_share_a_sum; sycl_mistakes "
           "same_value_from_two_places'");
  const auto results = nlohmann::json::parse(here.read("found.sarif")).at("runs").at(0).at("results");
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(results[0].at("ruleId"), "data-race-between-iterations");
  EXPECT_EQ(results[0].at("level"), "error");
  EXPECT_THAT(results[0].at("message").at("text").get<std::string>(), HasSubstr(R"('add \[all\]')"));
  const auto& place = results[0].at("locations").at(0).at("physicalLocation");
  EXPECT_EQ(place.at("artifactLocation").at("uri").get<std::string>() + ':' +
                place.at("region").at("startLine").dump(),
            "check/" + marked_lines({"iterations_share_a_sum", "", {}, kokkos}).at(0));
  EXPECT_EQ(results[1].at("level"), "note");
  EXPECT_EQ(results[1].at("relatedLocations").size(), 1);
}

TEST(SpokeCheck, TheVariableAloneFailsTheProgramAndKeepsItsOutput) {
  const outcome result = workspace().run("SPOKE_DEVICE=check sycl_mistakes usm_overflow");
  EXPECT_EQ(result.status, findings_status);
  EXPECT_THAT(result.output, AllOf(HasSubstr("went on"), HasSubstr("found 1 problem")));
}

TEST(SpokeCheck, AScriptCannotHideAFinding) {
  EXPECT_EQ(check("sh -c 'sycl_mistakes plain_sum; true'").status, findings_status);
}

TEST(SpokeCheck, HearsFromAProgramThatLeavesTheFolderWhereTmpdirIsRelative) {
  EXPECT_EQ(workspace().run("TMPDIR=. spoke check -- sh -c 'cd / && sycl_mistakes plain_sum; true'").status,
            findings_status);
}

TEST(SpokeCheck, SaysWhenNothingWasCheckedAndPassesOnTheStatus) {
  const outcome result = check("sh -c 'exit 3'");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.output, AllOf(HasSubstr("nothing was checked"), HasSubstr("spoke++")));
}

TEST(SpokeCheck, SaysWhatToDoWhenAddressSpaceIsLimited) {
  const outcome result = workspace().run("ulimit -v 4000000; spoke check -- sycl_mistakes plain_sum");
  EXPECT_FALSE(result.succeeded);
  EXPECT_THAT(result.output, HasSubstr("ulimit -v"));
}

}  // namespace
}  // namespace spoke::test
