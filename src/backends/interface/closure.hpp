#pragma once

#include "format/job.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace spoke {

/// The value of a field that codegen has named, zero-extended.
inline std::uint64_t read_field(std::span<const std::byte> closure, const format::closure_field& field) {
  std::uint64_t value = 0;
  // Constant sizes make the usual cases single loads.
  switch (field.bytes) {
    case 8: std::memcpy(&value, &closure[field.offset], 8); break;
    case 4: std::memcpy(&value, &closure[field.offset], 4); break;
    default: std::memcpy(&value, &closure[field.offset], field.bytes);
  }
  return value;
}

}  // namespace spoke
