#include "driver/dpcpp_flags.hpp"

#include "format/typed_text.hpp"

#include <algorithm>
#include <optional>
#include <sstream>
#include <stdexcept>

namespace spoke::driver {
namespace {

using words = std::vector<std::string>;

/// What may follow `-fsycl-` or `-fno-sycl-` and be dropped. These say how DPC++ splits, links, optimises or
/// packs device code, or allow what Spoke's plugin either accepts or refuses by name.
constexpr std::string_view harmless_options[] = {"allow-all-features-in-constexpr",
                                                 "allow-device-dependencies",
                                                 "allow-device-image-dependencies",
                                                 "allow-func-ptr",
                                                 "allow-variadic-func",
                                                 "allow-virtual-functions",
                                                 "dead-args-optimization",
                                                 "decompose-functor",
                                                 "device-code-split",
                                                 "device-code-split-esimd",
                                                 "device-lib",
                                                 "device-lib-jit-link",
                                                 "disable-range-rounding",
                                                 "early-optimizations",
                                                 "embed-ir",
                                                 "enable-function-pointers",
                                                 "esimd-force-stateless-mem",
                                                 "exp-range-rounding",
                                                 "explicit-simd",
                                                 "force-inline-kernel-lambda",
                                                 "force-target",
                                                 "fp32-prec-sqrt",
                                                 "fp64-conv-emu",
                                                 "id-queries-fit-in-int",
                                                 "id-queries-range",
                                                 "instrument-device-code",
                                                 "libspirv",
                                                 "libspirv-path",
                                                 "link-huge-device-code",
                                                 "max-parallel-link-jobs",
                                                 "optimize-non-user-code",
                                                 "range-rounding",
                                                 "rdc",
                                                 "remove-unused-external-funcs",
                                                 "std",
                                                 "targets",
                                                 "unnamed-lambda",
                                                 "use-bitcode",
                                                 "use-footer",
                                                 "use-main-file-name",
                                                 "use-spirv-backend-for-spirv-gen"};

/// The same for whole flags. Division and square roots are precise already.
constexpr std::string_view harmless_flags[] = {"-fno-sycl", "-foffload-fp32-prec-div",
                                               "-foffload-fp32-prec-sqrt", "-fno-offload-fp32-prec-div",
                                               "-fno-offload-fp32-prec-sqrt"};

/// What may follow -x, and Clang's name for it.
constexpr std::pair<std::string_view, std::string_view> processors[] = {{"host", "native"},
                                                                        {"sse2", "x86-64"},
                                                                        {"sse3", "nocona"},
                                                                        {"ssse3", "core2"},
                                                                        {"sse4.1", "penryn"},
                                                                        {"sse4.2", "x86-64-v2"},
                                                                        {"avx", "sandybridge"},
                                                                        {"core-avx-i", "ivybridge"},
                                                                        {"core-avx2", "x86-64-v3"},
                                                                        {"core-avx512", "x86-64-v4"},
                                                                        {"common-avx512", "x86-64-v4"},
                                                                        {"haswell", "haswell"},
                                                                        {"broadwell", "broadwell"},
                                                                        {"skylake", "skylake"},
                                                                        {"skylake-avx512", "skylake-avx512"},
                                                                        {"cascadelake", "cascadelake"},
                                                                        {"icelake-server", "icelake-server"},
                                                                        {"sapphirerapids", "sapphirerapids"},
                                                                        {"emeraldrapids", "emeraldrapids"},
                                                                        {"graniterapids", "graniterapids"}};

[[noreturn]] void refuse(const std::string& flag, const std::string& why) {
  throw std::runtime_error("cannot take DPC++'s " + flag + ": " + why);
}

words sycl_option(const std::string& flag) {
  const std::size_t start = flag.find("sycl-") + std::size("sycl-") - 1;
  const std::size_t equals = std::min(flag.find('='), flag.size());
  const std::string name = flag.substr(start, equals - start);
  if (std::ranges::count(harmless_options, name) != 0 || flag == "-fno-sycl-pstl-offload") return {};
  if (name == "default-sub-group-size") {
    const std::string size = format::plain_words(flag.substr(std::min(equals + 1, flag.size())));
    if (size == "auto" || size == "automatic" || size == "primary")
      return {"-fplugin-arg-spoke-sub-group-size=0"};
    for (const char* possible : {"1", "2", "4", "8", "16", "32"}) {
      if (size == possible) return {"-fplugin-arg-spoke-sub-group-size=" + size};
    }
    refuse(flag, "give a power of two up to 32, automatic or primary");
  }
  if (name.starts_with("host-compiler"))
    refuse(flag, "Clang compiles the host's code too. Drop it, and give that compiler's options to spoke++");
  if (name.starts_with("link") || name == "device-only" || name == "device-obj" || name == "add-targets")
    refuse(flag, "kernels stay in the host's objects, and need no step of their own. Drop that step");
  refuse(flag, "Spoke has nothing that does the same. Drop it if the program is right without it");
}

words floating_point_model(const std::string& given) {
  const std::string model = format::plain_words(given);
  if (model == "fast" || model == "fast=1" || model == "fast=2") return {"-ffp-model=fast"};
  if (model == "precise" || model == "strict") return {"-ffp-model=" + model};
  if (model == "source") return {"-ffp-model=precise"};
  if (model == "consistent") return {"-ffp-model=precise", "-ffp-contract=off"};
  refuse("-fp-model=" + given, "give fast, precise, source, consistent or strict");
}

/// The flags of Intel's own compiler for processors, link-time optimisation and its libraries.
std::optional<words> intel_option(const std::string& flag) {
  const std::string name = flag.substr(0, flag.find('='));
  const auto library = [](const char* option) -> words {
    return {"--start-no-unused-arguments", option, "--end-no-unused-arguments"};
  };
  if (name == "-qmkl" || name == "-qmkl-ilp64") return library("-lonemath");
  if (name == "-qtbb" || name == "-tbb") return library("-ltbb");
  if (name == "-ipo" || name == "-no-ipo") return words{name == "-ipo" ? "-flto" : "-fno-lto"};
  if (name == "--cuda-gpu-arch" || name == "-ftarget-register-alloc-mode" || name == "-ftarget-compile-fast")
    return words();
  // Code for other processors than the first is only an optimisation.
  const bool is_extra = flag.starts_with("-ax");
  if (!is_extra && !flag.starts_with("-x")) return std::nullopt;
  const std::string processor = format::plain_words(flag.substr(is_extra ? 3 : 2));
  for (const auto& [intel, clang] : processors) {
    if (processor.substr(0, processor.find(',')) == intel)
      return is_extra ? words() : words{"-march=" + std::string(clang)};
  }
  return std::nullopt;
}

/// The device pass has the host's flags.
void check_front_end_options(const std::string& flag, const std::string& options) {
  std::istringstream each(options);
  for (std::string option; each >> option;) {
    if (option.starts_with("-O") || option.starts_with("-g") || option.starts_with("-W")) continue;
    refuse(std::string(flag).append(" ").append(option),
           "host code and kernels have the same flags. Give " + option + " to spoke++ itself");
  }
}

}  // namespace

words translate_dpcpp_flags(const words& given) {
  words translated;
  const auto add = [&](const words& more) { translated.insert(translated.end(), more.begin(), more.end()); };
  for (auto word = given.begin(); word != given.end(); ++word) {
    const std::string& flag = *word;
    const auto value = [&]() -> const std::string& {
      if (++word == given.end()) refuse(flag, "a value must follow it");
      return *word;
    };
    if (flag == "-fsycl") {
      add({"-fplugin-arg-spoke-as-dpcpp"});
    } else if (flag.starts_with("-fsycl-") || flag.starts_with("-fno-sycl-")) {
      add(sycl_option(flag));
    } else if (flag.starts_with("-Xsycl-target-frontend")) {
      check_front_end_options(flag, value());
    } else if (flag.starts_with("-Xsycl-target-") || flag == "-Xs") {
      // These choose devices and tune their compilers. Some allow rougher maths, which is then not used.
      value();
    } else if (flag == "-fp-model" || flag.starts_with("-fp-model=")) {
      add(floating_point_model(flag == "-fp-model" ? value() : flag.substr(flag.find('=') + 1)));
      add({"-Wno-overriding-option"});
    } else if (flag == "-qopenmp" || flag == "-fiopenmp") {
      add({"-fopenmp"});
    } else if (flag == "-qopenmp-simd" || flag == "-fiopenmp-simd") {
      add({"-fopenmp-simd"});
    } else if (const std::optional<words> own = intel_option(flag)) {
      add(*own);
    } else if (std::ranges::count(harmless_flags, flag) == 0) {
      add({flag});
    }
  }
  return translated;
}

}  // namespace spoke::driver
