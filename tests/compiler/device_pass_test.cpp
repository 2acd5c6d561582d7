// Files that test __SYCL_DEVICE_ONLY__.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

namespace spoke::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class device_pass : public testing::Test, protected workspace {
protected:
  device_pass() {
    write("device.hpp", "#define SIDE 2\n");
    write("common.hpp", R"(#pragma once
#include <sycl/queue.hpp>
#include <cstdio>
#ifdef __SYCL_DEVICE_ONLY__
#include "device.hpp"
#define ON_DEVICE(...) __VA_ARGS__
#define ON_HOST(...)
#else
#define SIDE 1
#define ON_DEVICE(...)
#define ON_HOST(...) __VA_ARGS__
#endif
)");
    write_program(R"(q.single_task([] { printf("%d ", SIDE); }).wait(); printf("%d", SIDE);)");
  }

  /// `declarations` is on line 2, and `body` starts on line 4.
  void write_program(const std::string& body, const std::string& declarations = "") const {
    write("program.cpp",
          "#include \"common.hpp\"\n" + declarations + "\nint main() { sycl::queue q;\n" + body + "\n}");
  }
  std::string output(const std::string& flags = "") const {
    return run("spoke++ program.cpp -o program " + flags + " && ./program").output;
  }
};

TEST_F(device_pass, KernelsSeeTheMacroAndTheHostDoesNot) { EXPECT_EQ(output("-O2 -g"), "2 1"); }

TEST_F(device_pass, KernelsKeepTheirBodiesWhenThePassesNumberLambdasDifferently) {
  write_program(R"(
    ON_HOST([] {}(); [] {}();)
    q.single_task([] { printf("first "); }).wait();
    ON_DEVICE([] {}();)
    q.single_task([] { printf("second "); }).wait();
    const auto launch = [&](auto value) { q.single_task([] { printf("%zu", sizeof value); }).wait(); };
    ON_HOST(if (false) launch(short());) ON_DEVICE(launch(long());)
    launch(char()); launch(short());)");
  EXPECT_EQ(output(), "first second 12");
}

TEST_F(device_pass, AKernelMayCaptureLessAndInAnotherOrder) {
  write_program(R"(
    char a = 1; long b = 2; int c = 3;
    const auto inner = [=] { ON_HOST(return a + b + c;) ON_DEVICE(return 10 * c + b;) };
    q.single_task([=] { ON_HOST((void)b, (void)a;) printf("%ld %d", inner(), a); }).wait();)");
  EXPECT_EQ(output(), "32 1");
}

TEST_F(device_pass, ACaptureThatOnlyTheDeviceMakesIsRefused) {
  write_program("int extra = 1; q.single_task([=] {\nON_DEVICE(printf(\"%d\", extra);) });");
  EXPECT_THAT(output(),
              AllOf(HasSubstr("program.cpp:4:"), HasSubstr("'extra' is not captured without the macro"),
                    HasSubstr("program.cpp:5")));
}

TEST_F(device_pass, AMemberThatChangesIsRefusedEvenBehindAPointer) {
  write_program("cell* all = nullptr; q.single_task([=] { all->mass = 1; });",
                "struct cell { ON_HOST(float) ON_DEVICE(int) mass; };");
  EXPECT_THAT(output(),
              HasSubstr("'all.mass' is of type 'float' without the macro, but of type 'int' with it"));
}

TEST_F(device_pass, AKernelThatOnlyTheHostHasIsRefused) {
  write_program("ON_HOST(q.single_task<class lonely>([] {});)");
  EXPECT_THAT(output(), HasSubstr("kernel 'lonely' does not exist when __SYCL_DEVICE_ONLY__ is defined"));
}

TEST_F(device_pass, AnErrorSaysWhichPassItCameFrom) {
  write_program("q.single_task([] { ON_DEVICE(undeclared();) });");
  EXPECT_THAT(output(), AllOf(HasSubstr("'undeclared'"), HasSubstr("compiling it with that macro defined")));
}

TEST_F(device_pass, AnotherFilesFunctionsAndVariablesComeFromItsDevicePass) {
  write("other.cpp", R"(#include "common.hpp"
#ifdef __SYCL_DEVICE_ONLY__
static sycl::ext::oneapi::experimental::device_global<int> calls;
SYCL_EXTERNAL int only_there() { return ++calls.get(); }
#endif
SYCL_EXTERNAL int side() { return SIDE; })");
  write_program(
      R"(for (int i : {0, 1}) q.single_task([] { printf("%d%d ", side(), 0 ON_DEVICE(+only_there())); }).wait();
                   printf("%d", side());)",
      "SYCL_EXTERNAL int side(); SYCL_EXTERNAL int only_there();");
  EXPECT_EQ(output("other.cpp"), "21 22 1");
}

TEST_F(device_pass, AFormatMayBeDeclaredConstantAsDpcppOnceNeeded) {
  write_program(R"(q.single_task([] {
    static const ON_DEVICE(__attribute__((opencl_constant))) char format[] = "side %d";
    sycl::ext::oneapi::experimental::printf(format, SIDE); }).wait();)",
                "#include <sycl/ext/oneapi/spellings.hpp>");
  EXPECT_EQ(output(), "side 2");
}

TEST_F(device_pass, KernelsAreToldThatTheyAreOptimised) {
  write_program(R"(q.single_task([] { ON_DEVICE(printf("%d", __OPTIMIZE__);) }).wait();)");
  EXPECT_EQ(output("-O0"), "1");
}

TEST_F(device_pass, DependencyFilesListTheHeadersOfBothPasses) {
  EXPECT_THAT(run("spoke++ -MMD -c program.cpp && cat program.d").output, HasSubstr("device.hpp"));
  EXPECT_THAT(run("spoke++ -MM program.cpp").output, HasSubstr("device.hpp"));
}

TEST_F(device_pass, PreprocessedTextHoldsBothPasses) {
  EXPECT_EQ(run("spoke++ -E program.cpp -o text.ii && spoke++ -w text.ii -o program && ./program").output,
            "2 1");
  EXPECT_THAT(output("-save-temps"), HasSubstr("would lose the code that is under __SYCL_DEVICE_ONLY__"));
}

TEST_F(device_pass, APrecompiledHeaderMayBeAllThatTestsTheMacro) {
  run_quietly("spoke++ -x c++-header common.hpp -o common.pch -w");
  EXPECT_EQ(output("-include-pch common.pch"), "2 1");
}

TEST_F(device_pass, OnlyAFileThatTestsTheMacroIsCompiledAgain) {
  const std::string kernel =
      "#include <sycl/sycl.hpp>\n#warning once\nvoid f(sycl::queue q) { q.single_task([] {}); }\n";
  const auto passes = [&](const std::string& more) {
    write("count.cpp", kernel + more);
    return run("spoke++ -c count.cpp 2>&1 | grep -c 'warning: once'").output;
  };
  EXPECT_EQ(passes("// __SYCL_DEVICE_ONLY__"), "1\n");
  EXPECT_EQ(passes("#if defined(__SPIR__)\n#endif"), "2\n");
}

}  // namespace
}  // namespace spoke::test
