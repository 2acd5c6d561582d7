#pragma once

#include <spoke/api.hpp>
#include <spoke/ref.hpp>

#include <cstddef>
#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace sycl {

class context;

enum class errc : int {
  success = 0,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch,
};

SPOKE_API const std::error_category& sycl_category() noexcept;

inline std::error_code make_error_code(errc code) noexcept {
  return {static_cast<int>(code), sycl_category()};
}

}  // namespace sycl

template <>
struct std::is_error_code_enum<sycl::errc> : std::true_type {};

namespace sycl {

class SPOKE_API exception : public virtual std::exception {
public:
  exception(std::error_code code, const std::string& what) : code_(code), what_(what) {}
  exception(std::error_code code, const char* what) : code_(code), what_(what) {}
  exception(std::error_code code) : code_(code), what_(code.message()) {}
  exception(int code, const std::error_category& category, const std::string& what)
      : exception(std::error_code(code, category), what) {}
  exception(int code, const std::error_category& category, const char* what)
      : exception(std::error_code(code, category), what) {}
  exception(int code, const std::error_category& category) : exception(std::error_code(code, category)) {}

  exception(context where, std::error_code code, const std::string& what);
  exception(context where, std::error_code code, const char* what);
  exception(context where, std::error_code code);
  exception(context where, int code, const std::error_category& category, const std::string& what);
  exception(context where, int code, const std::error_category& category, const char* what);
  exception(context where, int code, const std::error_category& category);

  const std::error_code& code() const noexcept { return code_; }
  const std::error_category& category() const noexcept { return code_.category(); }
  const char* what() const noexcept override;

  bool has_context() const noexcept { return static_cast<bool>(context_); }
  context get_context() const;

private:
  std::error_code code_;
  /// Holds the text, because copying it cannot throw.
  std::runtime_error what_;
  spoke::ref<spoke::context> context_;
};

class exception_list {
public:
  using value_type = std::exception_ptr;
  using reference = value_type&;
  using const_reference = const value_type&;
  using size_type = std::size_t;
  using iterator = std::vector<std::exception_ptr>::const_iterator;
  using const_iterator = iterator;

  exception_list() = default;
  explicit exception_list(std::vector<std::exception_ptr> errors) : errors_(std::move(errors)) {}

  size_type size() const { return errors_.size(); }
  iterator begin() const { return errors_.begin(); }
  iterator end() const { return errors_.end(); }

private:
  std::vector<std::exception_ptr> errors_;
};

using async_handler = std::function<void(exception_list)>;

}  // namespace sycl
