// Turns plain structs into bytes and back. A struct lists its members once, in a `fields` function.
//
// Numbers are little-endian and of their own size. A string or vector is a 64-bit count, then its elements.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace spoke::format {

/// Bytes that are not what they claim to be.
class malformed : public std::runtime_error {
public:
  using runtime_error::runtime_error;
};

template <typename T>
concept number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept text = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;

class writer {
public:
  template <typename... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }
  std::string take() { return std::move(bytes_); }

private:
  template <typename T>
  void put(const T& value) {
    if constexpr (number<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (text<T>) {
      put(std::uint64_t{value.size()});
      bytes_ += value;
    } else {
      T::fields(value, *this);
    }
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    put(std::uint64_t{values.size()});
    for (const T& value : values) put(value);
  }
  template <typename T, std::size_t N>
  void put(const std::array<T, N>& values) {
    for (const T& value : values) put(value);
  }

  std::string bytes_;
};

/// A `std::string_view` that it fills points into the bytes being read.
class reader {
public:
  explicit reader(std::string_view bytes) : rest_(bytes) {}

  template <typename... T>
  void operator()(T&... values) {
    (get(values), ...);
  }
  std::string_view rest() const { return rest_; }

private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw malformed("it ends early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::uint64_t take_count() {
    std::uint64_t count = 0;
    get(count);
    return count;
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = take(1)[0] != 0;
    } else if constexpr (number<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);  // NOLINT(*-stringview-data-usage)
    } else if constexpr (text<T>) {
      value = take(take_count());
    } else {
      T::fields(value, *this);
    }
  }
  template <typename T>
  void get(std::vector<T>& values) {
    // Grows as it reads, so that an absurd count runs out of bytes before it runs out of memory.
    values.clear();
    for (std::uint64_t left = take_count(); left > 0; --left) get(values.emplace_back());
  }
  template <typename T, std::size_t N>
  void get(std::array<T, N>& values) {
    for (T& value : values) get(value);
  }

  std::string_view rest_;
};

template <typename... T>
std::string encode(const T&... values) {
  writer out;
  out(values...);
  return out.take();
}

/// Throws `malformed` unless `bytes` is exactly one T.
template <typename T>
T decode(std::string_view bytes) {
  reader in(bytes);
  T value{};
  in(value);
  if (!in.rest().empty()) throw malformed("it has bytes left over");
  return value;
}

}  // namespace spoke::format
