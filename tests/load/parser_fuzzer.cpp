// libFuzzer targets for the parsers, of which FUZZED_PARSER chooses one. Any input must be refused as
// malformed or be read as something that can be written and read again, within the fuzzer's limits on time
// and memory.
#include <sycl/exception.hpp>

#include "format/archive.hpp"
#include "format/image.hpp"
#include "format/job.hpp"
#include "report/overview.hpp"
#include "runtime/devices/device_choice.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>

namespace {

using namespace spoke;

void require(bool holds) {
  if (!holds) std::abort();
}

/// The input as changes to a valid sample, so that small inputs reach deep into a parser. Its first byte says
/// how much of the result to keep.
std::string alter(std::string sample, std::string_view input) {
  if (input.empty()) return sample;
  sample.resize(std::max(sample.size(), input.size() - 1));
  for (std::size_t i = 1; i < input.size(); ++i) sample[i - 1] ^= input[i];
  const auto dropped = static_cast<unsigned char>(input[0]);
  sample.resize(sample.size() - sample.size() * dropped / 255);
  return sample;
}

void manifest(std::string_view input) {
  format::image sample;
  format::requirements& needs = sample.kernels.emplace_back().needs;
  needs.aspects = {sycl::aspect::fp64};
  needs.local_variables = {{"tile", 64}};
  needs.imports = {"imported"};
  sample.exports.emplace_back().symbol = "exported";
  sample.bitcode = "bitcode";
  const std::string bytes = alter(format::encode_image(sample), input);
  std::string_view rest = bytes;
  const format::image unit = format::decode_image(rest);
  const std::string written = format::encode_image(unit);
  rest = written;
  require(format::encode_image(format::decode_image(rest)) == written);
}

void cache_entry(std::string_view input) {
  format::kernel_binary sample{"code", {}};
  sample.facts.pointers.emplace_back();
  const std::string sealed = format::seal(sample);
  // With a true checksum the parser behind it is tested; without one, nothing altered may be accepted.
  const std::string body = alter(sealed.substr(0, sealed.size() - sizeof(format::digest)), input);
  const std::string written = format::seal(format::unseal(body + format::encode(format::digest::of(body))));
  require(format::seal(format::unseal(written)) == written);
  const std::string damaged = alter(sealed, input);
  format::unseal(damaged);
  require(damaged == sealed);
}

void device_selector(std::string_view input) {
  const auto choice = parse_device_choice(input);
  if (!choice) return;
  require(!choice->backend.empty() && input.starts_with(choice->backend));
  const std::string written = std::string(choice->backend) + ':' + std::to_string(choice->ordinal);
  require(parse_device_choice(written)->ordinal == choice->ordinal);
}

void device_filter_list(std::string_view input) {
  constexpr auto gpu = sycl::info::device_type::gpu;
  try {
    const device_filter filter(alter("opencl:cpu,1;!*:gpu", input));
    require(!filter.admits("opencl", gpu, 1) || filter.may_admit("opencl", gpu));
  } catch (const sycl::exception& refusal) {
    require(refusal.code() == sycl::errc::invalid);
  }
}

void profile(std::string_view input) {
  namespace log = tools::log;
  const struct {
    log::header header;
    log::record records[7];
  } sample{{},
           {{.what = log::event::name},
            {.what = log::event::begin, .kind = log::category::kernel},
            {.what = log::event::estimate},
            {.what = log::event::command, .kind = log::category::kernel, .started = 1, .ended = 2},
            {.what = log::event::end, .kind = log::category::kernel},
            {.what = log::event::allocation},
            {.what = log::event::label}}};
  const auto process =
      tools::report::read_log(alter({reinterpret_cast<const char*>(&sample), sizeof sample}, input));
  for (const auto& one : process.activities) require(one.name < process.names.size());
  require(tools::report::overview(process, {}).kernels.size() <= process.activities.size());
}

using target = void (*)(std::string_view);

target chosen_target() {
  const std::map<std::string, target> targets{{"manifest", manifest},
                                              {"cache_entry", cache_entry},
                                              {"device_selector", device_selector},
                                              {"device_filter", device_filter_list},
                                              {"profile", profile}};
  const char* const name = std::getenv("FUZZED_PARSER");
  if (name && targets.contains(name)) return targets.at(name);
  std::fputs("Set FUZZED_PARSER to manifest, cache_entry, device_selector, device_filter or profile.\n",
             stderr);
  std::exit(EXIT_FAILURE);
}

const target chosen = chosen_target();

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    chosen({bytes, size});
  } catch (const format::malformed& refusal) {
    require(*refusal.what() != '\0');
  }
  return 0;
}
