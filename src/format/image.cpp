#include "format/image.hpp"

#include "format/archive.hpp"

namespace spoke::format {
namespace {

constexpr std::array<char, 8> magic{'S', 'P', 'O', 'K', 'E', 'I', 'M', 'G'};

}  // namespace

std::string encode_image(image unit) {
  unit.content = digest::of(unit.bitcode);
  return encode(magic, image_version, unit);
}

image decode_image(std::string_view& bytes) {
  reader in(bytes);
  std::array<char, 8> found{};
  std::uint32_t version = 0;
  in(found, version);
  if (found != magic) throw malformed("it is not a Spoke image");
  if (version != image_version) {
    throw malformed("it has format version " + std::to_string(version) + ", and this Spoke reads version " +
                    std::to_string(image_version) + "; use the Spoke that built the program, or a newer one");
  }
  image unit;
  in(unit);
  bytes = in.rest();
  return unit;
}

}  // namespace spoke::format
