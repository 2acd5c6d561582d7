#include "format/image.hpp"
#include "support/workspace.hpp"

#include <gmock/gmock.h>

#include <map>
#include <regex>
#include <sstream>

namespace spoke::test {
namespace {

using sizes = std::array<std::uint32_t, 3>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// For each line of `text` that holds `mark`, the rest of it, under the number that `number_of` gives the
/// line.
std::multimap<int, std::string> marked_lines(const std::string& text, std::string_view mark, auto number_of) {
  std::multimap<int, std::string> found;
  std::istringstream lines(text);
  int position = 0;
  for (std::string line; std::getline(lines, line);) {
    ++position;
    if (const auto at = line.find(mark); at != std::string::npos) {
      found.emplace(number_of(line, position), line.substr(at + mark.size()));
    }
  }
  return found;
}

/// Each line of `source` that is marked as refused has one error with the mark's words, and no other has any.
void expect_errors(const outcome& result, const std::string& file, const std::string& source) {
  EXPECT_FALSE(result.succeeded);
  const auto expected = marked_lines(source, "// refused: ", [](auto&, int position) { return position; });
  const auto errors = marked_lines(result.output, "error: ", [&](const std::string& line, int) {
    return line.starts_with(file + ':') ? std::stoi(line.substr(line.find(':') + 1)) : 0;
  });
  EXPECT_EQ(errors.size(), expected.size()) << result.output;
  for (const auto& [line, words] : expected) {
    ASSERT_EQ(errors.count(line), 1) << "line " << line << '\n' << result.output;
    EXPECT_THAT(errors.find(line)->second, HasSubstr(words));
  }
}

class refusal : public testing::TestWithParam<std::string> {};

TEST_P(refusal, NamesTheLineTheReasonAndTheCallChain) {
  const workspace here(SPOKE_TEST_INPUTS);
  const outcome result = here.run("spoke++ -c -w -ferror-limit=0 refused.cpp " + GetParam());
  expect_errors(result, "refused.cpp", here.read("refused.cpp"));
  EXPECT_THAT(result.output, testing::ContainsRegex("in 'physics::checked' at refused.cpp:[0-9]+\n"
                                                    " +called from 'physics::step' at refused.cpp:[0-9]+\n"
                                                    " +called from 'kernels::lambda' at refused.cpp:[0-9]+\n"
                                                    " +which is kernel 'stepper'"));
}

INSTANTIATE_TEST_SUITE_P(flags, refusal, testing::Values("-O0", "-O2 -g -std=c++20"));

class acceptance : public testing::TestWithParam<std::string> {};

TEST_P(acceptance, LookAlikesGiveValidDeviceCode) {
  const workspace here(SPOKE_TEST_INPUTS);
  here.run_quietly("spoke++ -c -Wall -Wextra accepted.cpp " + GetParam());
  const outcome lowered =
      here.run("SPOKE_CODEGEN_VERIFY=1 '" SPOKE_CODEGEN "' accepted.o --target reference");
  EXPECT_TRUE(lowered.succeeded) << lowered.output;
}

INSTANTIATE_TEST_SUITE_P(
    flags, acceptance,
    testing::Values("-O0 -g -fprofile-generate -finstrument-functions",
                    "-O1 -fsanitize=address,undefined -fstack-protector-all --coverage",
                    "-O2 -std=c++20 -fPIC -fopenmp -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS",
                    "-O3 -ffast-math -march=native -fprofile-instr-generate -fcoverage-mapping",
                    "-Os -fno-rtti -save-temps"));

/// The parameter builds `program` from program.cpp and library.cpp.
class whole_program : public testing::TestWithParam<std::string> {};

TEST_P(whole_program, UnitsShareKernelsFunctionsAndVariablesAndKeepTheirOwnApart) {
  const workspace here(SPOKE_TEST_INPUTS);
  here.run_quietly(GetParam());
  EXPECT_EQ(here.run("./program").output, "{11, 21, 45, 2} from 5 kernels");
}

INSTANTIATE_TEST_SUITE_P(
    builds, whole_program,
    testing::Values("spoke++ -O0 -g -std=c++17 -Wall -Wextra -pedantic --no-system-header-prefix=sycl/ "
                    "program.cpp library.cpp -o program",
                    "spoke++ -O1 -std=c++20 -c library.cpp && ar rc libown.a library.o && "
                    "spoke++ -O1 -std=c++20 program.cpp -L. -lown -Wl,--gc-sections -o program",
                    "spoke++ -O2 -g -shared -fPIC library.cpp -o libown.so && "
                    "spoke++ -O2 program.cpp -L. -lown '-Wl,-rpath,$ORIGIN' -o program",
                    "spoke++ -O3 -x c++-header library.hpp -o library.pch -Wno-pragma-once-outside-header && "
                    "spoke++ -O3 -flto -include-pch library.pch program.cpp library.cpp -o program"));

TEST(imports, AUnitThatIsCalledBackKeepsOneCopyOfItsInternalVariables) {
  const workspace here;
  here.write("middle.cpp", R"(#include <spoke/builtins.hpp>
SPOKE_EXTERNAL int inner();
SPOKE_EXTERNAL int middle() { return inner(); })");
  here.write("ends.cpp", R"(#include <sycl/sycl.hpp>
static sycl::ext::oneapi::experimental::device_global<int> total;
SYCL_EXTERNAL int middle();
SYCL_EXTERNAL int inner() { return total += 2; }
int main() {
  sycl::queue().single_task([] {
    total = 40;
    printf("%d", middle());
  }).wait();
})");
  here.run_quietly("spoke++ ends.cpp middle.cpp -o program");
  EXPECT_EQ(here.run("./program").output, "42");
}

TEST(contraction, IsDecidedByTheFilesFlagsAndNeverLeftToADriver) {
  const workspace here(SPOKE_TEST_INPUTS);
  here.write("fuse.cpp", R"(#include "launch.hpp"
void run(float* x) { launch([=] { const float first = x[4] * x[5]; x[0] = x[1] * x[2] + (first + x[3]); }); })");
  for (const auto& [mode, fused] : {std::pair{"off", "0\n"}, {"on", "1\n"}, {"fast", "2\n"}}) {
    here.run_quietly(std::string("spoke++ -c fuse.cpp -ffp-contract=") + mode);
    EXPECT_TRUE(
        here.run("for t in spirv ptx; do '" SPOKE_CODEGEN "' fuse.o --target $t -o kernel; done").succeeded);
    EXPECT_THAT(here.run("spirv-dis kernel1.spv").output, HasSubstr("ContractionOff"));
    EXPECT_EQ(here.run("spirv-dis kernel1.spv | grep -c ' fma '").output, fused);
    EXPECT_EQ(here.run("grep -c fma.rn kernel1.ptx").output, fused);
    // Without a rounding mode, ptxas would fuse these.
    EXPECT_THAT(here.read("kernel1.ptx"), Not(testing::ContainsRegex("(mul|add)\\.f32")));
  }
}

TEST(debug_information, VectorisedCodeKeepsTheLinesOfTheUsersOwnFile) {
  const workspace here;
  here.write("lines.cpp", R"(#include <sycl/sycl.hpp>
void run(sycl::queue& q, float* x) {
  q.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    const float own = sycl::exp(x[item.get_global_id(0)]);
    sycl::group_barrier(item.get_group());
    x[63 - item.get_global_id(0)] = own;
  });
})");
  here.run_quietly("spoke++ -c -g lines.cpp");
  ASSERT_TRUE(
      here.run("SPOKE_CODEGEN_VERIFY=1 '" SPOKE_CODEGEN "' lines.o --target cpu -o kernel").succeeded);
  EXPECT_THAT(here.run("readelf --debug-dump=decodedline kernel1.so").output,
              testing::AllOf(testing::ContainsRegex("lines.cpp +4 "), testing::ContainsRegex("lines.cpp +6 "),
                             testing::Not(HasSubstr(".hpp"))));
}

TEST(misuse, ACaptureThatADeviceCannotReadIsNamedOnceWithTheWayOut) {
  const workspace here(SPOKE_TEST_INPUTS);
  const std::string command = "spoke++ -fsyntax-only -w -ferror-limit=0 captures.cpp";
  const outcome as_dpcpp = here.run(command + " -fsycl");
  expect_errors(as_dpcpp, "captures.cpp", here.read("captures.cpp"));
  EXPECT_THAT(as_dpcpp.output, HasSubstr("specialise sycl::is_device_copyable"));
  const std::string source =
      std::regex_replace(here.read("captures.cpp"), std::regex(" unless as DPC\\+\\+"), "");
  expect_errors(here.run(command), "captures.cpp", source);
}

TEST(misuse, AKokkosFunctorMayHoldAnythingAndItsLambdaGetsWarnings) {
  const workspace here;
  here.write("loose.cpp", R"(#include <Kokkos_Core.hpp>
struct functor { std::string name; void operator()(int) const {} };
void run(int* p, int n, const std::vector<int>& table) {
  Kokkos::parallel_for(1, functor());
  Kokkos::parallel_for(1, [p, &n](int) { *p = n; });
  Kokkos::parallel_for(1, [=](int) { *p = table.size(); });
})");
  const outcome result = here.run("spoke++ -fsyntax-only loose.cpp");
  EXPECT_TRUE(result.succeeded);
  EXPECT_THAT(result.output, testing::ContainsRegex("loose.cpp:5:.*captures 'n' by reference"));
  EXPECT_THAT(result.output, testing::ContainsRegex("loose.cpp:6:.*captures 'table', whose elements stay"));
  EXPECT_THAT(result.output, HasSubstr("2 warnings"));
}

TEST(misuse, TheHeadersExplainWhatTheyRefuse) {
  const outcome result = workspace(SPOKE_TEST_INPUTS).run("spoke++ -fsyntax-only misused.cpp");
  EXPECT_FALSE(result.succeeded);
  EXPECT_THAT(result.output, HasSubstr("not a mutable lambda"));
  EXPECT_THAT(result.output, HasSubstr("an accessor, or plain bytes"));
  EXPECT_THAT(result.output, HasSubstr("An marray may have any number"));
  EXPECT_THAT(result.output, HasSubstr("A buffer is aligned to at most 128 bytes"));
  EXPECT_THAT(result.output, HasSubstr("bfloat16 or precision::tf32 into float"));
}

/// described.cpp, compiled once.
class manifest : public testing::Test {
protected:
  static const std::string& object() {
    static const std::string bytes = [] {
      const workspace here(SPOKE_TEST_INPUTS);
      here.run_quietly("spoke++ -c -Wall -Wextra described.cpp");
      return here.read("described.o");
    }();
    return bytes;
  }

  static format::image image() {
    std::string_view bytes = std::string_view(object()).substr(object().find("SPOKEIMG"));
    return format::decode_image(bytes);
  }

  static format::kernel_description kernel(const std::string& name) {
    for (const format::kernel_description& candidate : image().kernels) {
      if (candidate.name == name) return candidate;
    }
    ADD_FAILURE() << "no kernel is called " << name;
    return {};
  }
};

TEST_F(manifest, AnUnnamedLambdaIsNamedAfterItsFunctionAndLine) {
  const format::kernel_description first = image().kernels.front();
  EXPECT_THAT(first.location, testing::MatchesRegex("described.cpp:[0-9]+"));
  EXPECT_EQ(first.name, "lambda in solve (" + first.location + ")");
}

TEST_F(manifest, GroupSizesAreListedFastestAxisFirst) {
  EXPECT_EQ(kernel("three_sizes").required_group_size, (sizes{8, 4, 2}));
  EXPECT_EQ(kernel("enormous").required_group_size, (sizes{UINT32_MAX, 1, 1}));
  EXPECT_EQ(kernel("hinted").group_size_hint, (sizes{32, 1, 1}));
  EXPECT_EQ(kernel("hinted").required_group_size, sizes{});
}

TEST_F(manifest, EverySpellingAndPositionOfAnAttributeIsRead) {
  EXPECT_EQ(kernel("older").required_group_size, (sizes{4, 4, 1}));
  EXPECT_EQ(kernel("gnu").required_group_size, (sizes{64, 1, 1}));
  EXPECT_EQ(kernel("prefixed").required_sub_group_size, 16);
  EXPECT_EQ(kernel("read_ahead").required_sub_group_size, 32);
  EXPECT_EQ(kernel("among_kokkos").required_sub_group_size, 8);
  EXPECT_EQ(kernel("declared_apart").required_sub_group_size, 4);
  EXPECT_THAT(kernel("aspects").needs.aspects, ElementsAre(sycl::aspect::gpu, sycl::aspect::fp16));
}

TEST_F(manifest, AttributesMayDependOnTemplateArguments) {
  EXPECT_EQ(kernel("functor<16>").required_group_size, (sizes{2, 16, 1}));
  EXPECT_EQ(kernel("dependent_name").required_group_size, (sizes{16, 1, 1}));
  EXPECT_EQ(kernel("dependent_name").required_sub_group_size, 8);
}

TEST_F(manifest, AKernelNeedsWhatItReachesAndNothingElse) {
  EXPECT_THAT(kernel("uses_double").needs.aspects, ElementsAre(sycl::aspect::fp64));
  EXPECT_THAT(kernel("uses_atomic64").needs.aspects, ElementsAre(sycl::aspect::atomic64));
  EXPECT_TRUE(kernel("uses_scratch").needs.uses_scratch);
  EXPECT_THAT(kernel("uses_import").needs.imports, ElementsAre("_Z8importedi"));

  const format::requirements local = kernel("uses_local").needs;
  ASSERT_EQ(local.local_variables.size(), 1);
  EXPECT_EQ(local.local_variables.front().bytes, 10 * sizeof(int));
  EXPECT_THAT(local.aspects, IsEmpty());
  EXPECT_THAT(local.imports, IsEmpty());
  EXPECT_FALSE(local.uses_scratch);
}

TEST_F(manifest, AnExportedFunctionCarriesItsNeeds) {
  const auto exports = image().exports;
  ASSERT_EQ(exports.size(), 1);
  EXPECT_EQ(exports.front().symbol, "_Z8exportedv");
  EXPECT_TRUE(exports.front().needs.uses_scratch);
}

TEST_F(manifest, BuildingInAnotherFolderGivesTheSameObject) {
  const workspace elsewhere(SPOKE_TEST_INPUTS);
  elsewhere.run_quietly("spoke++ -c described.cpp");
  EXPECT_TRUE(elsewhere.read("described.o") == object());
}

TEST(host_code, HoldsNoKernelsAndNoUnrequestedDebugInformation) {
  const workspace here(SPOKE_TEST_INPUTS);
  here.run_quietly("spoke++ -O0 -S -emit-llvm described.cpp && grep -v spoke.images described.ll > host.ll");
  const std::string host = here.read("host.ll");
  EXPECT_THAT(host, HasSubstr("@_Z5solve"));
  EXPECT_THAT(host, Not(HasSubstr("only_for_kernels")));
  EXPECT_THAT(host, Not(HasSubstr("DILocation")));
}

TEST(attributes, BadArgumentsAndUnknownNamesAreReportedAtTheAttribute) {
  const outcome result = workspace(SPOKE_TEST_INPUTS).run("spoke++ -c bad_attributes.cpp");
  EXPECT_FALSE(result.succeeded);
  EXPECT_THAT(result.output,
              testing::ContainsRegex("bad_attributes.cpp:4:.*work-group sizes must be positive"));
  EXPECT_THAT(result.output, testing::ContainsRegex("bad_attributes.cpp:5:.*takes values of sycl::aspect"));
  EXPECT_THAT(result.output, testing::ContainsRegex("bad_attributes.cpp:6:.*no attribute 'reqd_group_size'"));
}

TEST(headers, MayFollowTheUsersNamesForPrecisionAndMaths) {
  const workspace here(SPOKE_TEST_INPUTS);
  here.run_quietly("spoke++ -fsyntax-only own_names.cpp");
  here.run_quietly("spoke++ -fsyntax-only -Dreal=float -include sycl/sycl.hpp -x c++ /dev/null");
}

}  // namespace
}  // namespace spoke::test
