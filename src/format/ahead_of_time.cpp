#include "format/ahead_of_time.hpp"

#include "format/stored_format.hpp"
#include "format/version_1.hpp"

namespace spoke::format {
namespace {

constexpr stored_format header{{'S', 'P', 'O', 'K', 'E', 'A', 'O', 'T'}, ahead_of_time_code_version};

}  // namespace

kernel_binary ahead_of_time_code::binary_of(const ahead_of_time_kernel& kernel) const {
  if (version > 1) return unseal(kernel.sealed);
  const auto [code, facts] = open_seal(kernel.sealed);
  kernel_binary binary{std::string(code), decode<kernel_facts, version_1_layout>(facts)};
  binary.facts.ptx.starts_early = code.find("\tgriddepcontrol.wait;") != code.npos;
  return binary;
}

std::string encode_ahead_of_time_code(const ahead_of_time_code& code) { return encode(header, code); }

ahead_of_time_code decode_ahead_of_time_code(std::string_view bytes) {
  reader in(bytes);
  const std::uint32_t version = header.expect_in(in);
  auto code = version == 1 ? decode<ahead_of_time_code, version_1_layout>(in.rest())
                           : decode<ahead_of_time_code>(in.rest());
  code.version = version;
  return code;
}

}  // namespace spoke::format
