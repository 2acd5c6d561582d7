#include "format/job.hpp"

#include "format/archive.hpp"

namespace spoke::format {
namespace {

/// Removes a T, whose encoding has the size of T itself, from the end of `bytes`.
template <typename T>
T take_last(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) throw malformed("it ends early");
  const T value = decode<T>(bytes.substr(bytes.size() - sizeof(T)));
  bytes.remove_suffix(sizeof(T));
  return value;
}

}  // namespace

std::string seal(const kernel_binary& binary) {
  writer facts;
  facts(binary.facts);
  kernel_facts::later_fields(binary.facts, facts);
  const std::string body = binary.code + facts.take() + encode(std::uint64_t{binary.code.size()});
  return body + encode(digest::of(body));
}

kernel_binary unseal(std::string_view bytes) {
  const auto checksum = take_last<digest>(bytes);
  if (checksum != digest::of(bytes)) throw malformed("its checksum is wrong");
  const auto code_size = take_last<std::uint64_t>(bytes);
  if (code_size > bytes.size()) throw malformed("it ends early");
  kernel_binary binary{std::string(bytes.substr(0, code_size)), {}};
  reader facts(bytes.substr(code_size));
  facts(binary.facts);
  if (!facts.rest().empty()) kernel_facts::later_fields(binary.facts, facts);
  if (!facts.rest().empty()) throw malformed("it has bytes left over");
  return binary;
}

int architecture_number(const target& which) {
  if (which.kind == target_kind::ptx) return std::stoi(which.processor.substr(std::size("sm_") - 1));
  return which.kind == target_kind::spirv ? 0 : 1;
}

}  // namespace spoke::format
