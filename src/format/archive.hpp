// Turns plain structs into bytes and back. A struct lists its members once, in a `fields` function.
//
// Numbers are little-endian and of their own size. A string or vector is a 64-bit count, then its elements. A
// struct is a record: the 32-bit count of its bytes, then its fields. So a record can gain fields at its end.
// A reader skips those that it does not know, and leaves those that are missing at their defaults.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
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

/// The layout above. A struct that declares `never_grows` is its fields alone.
struct current_layout {
  template <typename T>
  static void visit(T& value, auto& archive) {
    if constexpr (requires { T::never_grows; }) {
      T::fields(value, archive);
    } else {
      archive.record([&] { T::fields(value, archive); });
    }
  }
};

template <typename Layout>
class basic_writer {
public:
  template <typename... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }
  void record(const auto& put_fields) {
    put(std::uint32_t{0});
    const std::size_t start = bytes_.size();
    put_fields();
    if (bytes_.size() - start > UINT32_MAX)
      throw std::length_error("a record of more than 4 GiB cannot be written");
    const std::uint32_t size = bytes_.size() - start;
    std::memcpy(&bytes_[start - sizeof size], &size, sizeof size);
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
      Layout::visit(value, *this);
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
template <typename Layout>
class basic_reader {
public:
  explicit basic_reader(std::string_view bytes) : rest_(bytes) {}

  template <typename... T>
  void operator()(T&... values) {
    // A record that an earlier Spoke wrote ends before the fields that came later.
    ((is_in_record_ && rest_.empty() ? void() : get(values)), ...);
  }

  void record(const auto& get_fields) {
    std::uint32_t size = 0;
    get(size);
    const std::string_view fields = take(size);
    const std::string_view after = std::exchange(rest_, fields);
    const bool was_in_record = std::exchange(is_in_record_, true);
    get_fields();
    rest_ = after;
    is_in_record_ = was_in_record;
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
      Layout::visit(value, *this);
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
  bool is_in_record_ = false;
};

using writer = basic_writer<current_layout>;
using reader = basic_reader<current_layout>;

template <typename... T>
std::string encode(const T&... values) {
  writer out;
  out(values...);
  return out.take();
}

/// Throws `malformed` unless `bytes` is exactly one T.
template <typename T, typename Layout = current_layout>
T decode(std::string_view bytes) {
  basic_reader<Layout> in(bytes);
  T value{};
  in(value);
  if (!in.rest().empty()) throw malformed("it has bytes left over");
  return value;
}

}  // namespace spoke::format
