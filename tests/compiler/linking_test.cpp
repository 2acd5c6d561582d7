// A kernel calls the function that the host's code would call in its place.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

namespace spoke::test {
namespace {

class linking : public testing::Test, protected workspace {
protected:
  /// The program prints what `call` gives in a kernel, then on the host.
  void write_program(const std::string& declarations, const std::string& call) const {
    write("program.cpp", "#include <sycl/queue.hpp>\n#include <cstdio>\n" + declarations +
                             "\nint main() {\n"
                             "  sycl::queue().single_task([] { printf(\"%d \", " +
                             call +
                             "); }).wait();\n"
                             "  printf(\"%d\", " +
                             call + ");\n}");
  }
  void write_unit(const std::string& name, const std::string& code) const {
    write(name, "#include <spoke/builtins.hpp>\n" + code);
  }
};

TEST_F(linking, EachLibraryKeepsItsOwnHiddenFunctionEvenWithinOneKernel) {
  write_unit("model.cpp", "SPOKE_EXTERNAL int model() { return VALUE; }");
  write_unit("face.cpp",
             "SPOKE_EXTERNAL int model();\n"
             "__attribute__((visibility(\"default\"))) SPOKE_EXTERNAL int FACE() { return model(); }");
  write_program("SPOKE_EXTERNAL int first(); SPOKE_EXTERNAL int second(); SPOKE_EXTERNAL int model();",
                "100 * first() + 10 * second() + model()");
  const std::string library = "spoke++ -shared -fPIC -fvisibility=hidden model.cpp face.cpp ";
  run_quietly(library + "-DVALUE=1 -DFACE=first -o libfirst.so && " + library +
              "-DVALUE=2 -DFACE=second -o libsecond.so && "
              "spoke++ -DVALUE=3 program.cpp model.cpp -L. -lfirst -lsecond '-Wl,-rpath,$ORIGIN' -o program");
  EXPECT_EQ(run("./program").output, "123 123");
}

TEST_F(linking, AKokkosFunctionServesOtherFilesUnlessNoDeviceCanRunIt) {
  const std::string declarations =
      "#include <Kokkos_Macros.hpp>\nKOKKOS_FUNCTION int model(); KOKKOS_FUNCTION int* only_on_host();\n";
  write("model.cpp", declarations + "int model() { return 7; }\nint* only_on_host() { return new int(8); }");
  write_program(declarations, "model()");
  EXPECT_EQ(run("spoke++ program.cpp model.cpp -o program && ./program").output, "7 7");
  write_program(declarations, "*only_on_host()");
  EXPECT_THAT(run("spoke++ program.cpp model.cpp -o program && ./program").output,
              testing::HasSubstr("only_on_hostv, but nothing defines it for devices"));
}

TEST_F(linking, TheFirstLibraryInTheLoadersOrderWins) {
  write_unit("model.cpp", "SPOKE_EXTERNAL int model() { return VALUE; }");
  write_program("SPOKE_EXTERNAL int model();", "model()");
  run_quietly(
      "for n in 1 2; do spoke++ -shared -fPIC model.cpp -DVALUE=$n -o lib$n.so; done && spoke++ -c "
      "program.cpp");
  const std::string link = "spoke++ program.o -L. '-Wl,-rpath,$ORIGIN' -o program ";
  EXPECT_EQ(run(link + "-l1 -l2 && ./program").output, "1 1");
  EXPECT_EQ(run(link + "-l2 -l1 && ./program").output, "2 2");
}

TEST_F(linking, AStrongDefinitionOverridesAWeakOneInTheKernelsOwnFile) {
  write_unit("strong.cpp", "SPOKE_EXTERNAL int model() { return 2; }");
  write_program("__attribute__((weak)) SPOKE_EXTERNAL int model() { return 1; }", "model()");
  run_quietly("spoke++ -c program.cpp strong.cpp");
  EXPECT_EQ(run("spoke++ program.o -o program && ./program").output, "1 1");
  EXPECT_EQ(run("spoke++ program.o strong.o -o program && ./program").output, "2 2");
  EXPECT_EQ(run("spoke++ --spoke-targets=x86-64 program.o strong.o -o program && ./program").output, "2 2");
}

TEST_F(linking, FinishedCodeTakesAWeakDefinitionFromAnotherFile) {
  write_unit("weak.cpp", "__attribute__((weak)) SPOKE_EXTERNAL int model() { return 1; }");
  write_program("SPOKE_EXTERNAL int model();", "model()");
  EXPECT_EQ(run("spoke++ --spoke-targets=x86-64 program.cpp weak.cpp -o program && ./program").output, "1 1");
}

TEST_F(linking, TwoHiddenVariablesOfOneNameAreNotMerged) {
  write_unit("face.cpp",
             "#include <sycl/ext/oneapi/device_global.hpp>\n"
             "sycl::ext::oneapi::experimental::device_global<int> state;\n"
             "__attribute__((visibility(\"default\"))) SPOKE_EXTERNAL int FACE() { return ++state.get(); }");
  write_program("SPOKE_EXTERNAL int first(); SPOKE_EXTERNAL int second();", "first() + second()");
  run_quietly(
      "for f in first second; do spoke++ -shared -fPIC -fvisibility=hidden face.cpp -DFACE=$f -o lib$f.so; "
      "done && "
      "spoke++ program.cpp -L. -lfirst -lsecond '-Wl,-rpath,$ORIGIN' -o program");
  EXPECT_THAT(run("./program").output, testing::HasSubstr("their own variable state"));
}

}  // namespace
}  // namespace spoke::test
