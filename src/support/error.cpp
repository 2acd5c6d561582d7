#include "support/error.hpp"

#include "support/immortal.hpp"

#include <array>
#include <cstdio>

namespace spoke {

void warn(const std::string& message) noexcept { std::fprintf(stderr, "spoke: %s\n", message.c_str()); }

std::string describe(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

namespace {

class error_category final : public std::error_category {
public:
  const char* name() const noexcept override { return "sycl"; }
  std::string message(int code) const override {
    static constexpr std::array meanings{
        "success",
        "runtime error",
        "kernel error",
        "accessor error",
        "invalid nd_range",
        "event error",
        "invalid kernel argument",
        "kernel build error",
        "invalid use of the API",
        "memory allocation error",
        "platform error",
        "profiling error",
        "feature not supported",
        "kernel not supported by the device",
        "objects from different backends",
    };
    return static_cast<std::size_t>(code) < meanings.size() ? meanings[code] : "unknown SYCL error";
  }
};

}  // namespace
}  // namespace spoke

const std::error_category& sycl::sycl_category() noexcept { return spoke::immortal<spoke::error_category>(); }

const char* sycl::exception::what() const noexcept { return what_.what(); }
