// Runs the programs of subject.cpp under a tool, as a user would.
#include <kokkos/impl/Kokkos_Profiling.hpp>

#include "support/workspace.hpp"
#include "tools/lines.hpp"

#include <gmock/gmock.h>

#include <set>
#include <vector>

namespace {

using spoke::test::workspace;
using namespace testing;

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

}  // namespace
