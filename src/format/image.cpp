#include "format/image.hpp"

#include "format/stored_format.hpp"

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
  header.expect_in(in);
  image unit;
  in(unit);
  bytes = in.rest();
  return unit;
}

std::vector<image> decode_images(std::string_view section) {
  std::vector<image> units;
  while (!section.empty()) units.push_back(decode_image(section));
  return units;
}

}  // namespace spoke::format
