#include "format/finished_code.hpp"

#include "format/stored_format.hpp"

namespace spoke::format {
namespace {

constexpr stored_format finished{{'S', 'P', 'O', 'K', 'E', 'A', 'O', 'T'}, finished_code_version};

}  // namespace

std::string encode_finished_code(const finished_code& code) { return encode(finished, code); }

finished_code decode_finished_code(std::string_view bytes) {
  reader in(bytes);
  const std::uint32_t version = finished.expect_in(in);
  auto code = decode<finished_code>(in.rest());
  code.version = version;
  return code;
}

}  // namespace spoke::format
