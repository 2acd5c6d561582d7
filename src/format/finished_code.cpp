#include "format/finished_code.hpp"

#include "format/stored_format.hpp"

namespace spoke::format {
namespace {

constexpr stored_format finished{{'S', 'P', 'O', 'K', 'E', 'A', 'O', 'T'}, finished_code_version};

}  // namespace

std::string encode_finished_code(const finished_code& code) { return encode(finished, code); }

finished_code decode_finished_code(std::string_view bytes) {
  reader in(bytes);
  finished.expect_in(in);
  return decode<finished_code>(in.rest());
}

}  // namespace spoke::format
