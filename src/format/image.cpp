#include "format/image.hpp"

#include "format/stored_format.hpp"
#include "format/version_1.hpp"

namespace spoke::format {
namespace {

constexpr stored_format header{{'S', 'P', 'O', 'K', 'E', 'I', 'M', 'G'}, image_version};

}  // namespace

std::string encode_image(image unit) {
  unit.content = digest::of(unit.bitcode);
  return encode(header, unit);
}

image decode_image(std::string_view& bytes) {
  reader in(bytes);
  const std::uint32_t version = header.expect_in(in);
  const auto read = [&](auto body) {
    image unit;
    body(unit);
    bytes = body.rest();
    return unit;
  };
  return version == 1 ? read(basic_reader<version_1_layout>(in.rest())) : read(in);
}

std::vector<image> decode_images(std::string_view section) {
  std::vector<image> units;
  while (!section.empty()) units.push_back(decode_image(section));
  return units;
}

}  // namespace spoke::format
