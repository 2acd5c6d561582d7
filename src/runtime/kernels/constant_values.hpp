#pragma once

#include <cstddef>
#include <cstring>
#include <map>
#include <memory>
#include <new>
#include <string_view>

namespace spoke {

/// The values given to specialisation constants, each known by the address of its variable.
class constant_values {
public:
  bool empty() const { return values_.empty(); }

  void set(const void* id, const void* value, std::size_t size) {
    // Aligned for any type that a kernel can hold.
    constexpr std::align_val_t alignment{128};
    const std::shared_ptr<char> copy(static_cast<char*>(operator new(size, alignment)),
                                     [](char* bytes) { operator delete(bytes, alignment); });
    std::memcpy(copy.get(), value, size);
    values_[id] = {copy, size};
  }

  /// Null and empty for a constant that has not been set.
  std::string_view find(const void* id) const {
    const auto found = values_.find(id);
    return found == values_.end() ? std::string_view()
                                  : std::string_view(found->second.bytes.get(), found->second.size);
  }

  /// Takes the values of the constants that have none here.
  void add(const constant_values& others) { values_.insert(others.values_.begin(), others.values_.end()); }

private:
  struct value {
    std::shared_ptr<const char> bytes;
    std::size_t size = 0;
  };

  std::map<const void*, value> values_;
};

}  // namespace spoke
