#pragma once

#include "runtime/kernels/kernel.hpp"

namespace spoke {

/// A kernel that runs several others in turn, on one device and for one kind of launch. It is never
/// destroyed, and any thread may use it.
class fused_kernel {
public:
  struct part {
    const kernel* source;
    /// Offsets in its closure, with numbers. Pointers of any parts that have one number are equal.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pointers = {};

    friend auto operator<=>(const part&, const part&) = default;
  };

  /// `promises` are those of the parts' own first variants.
  static fused_kernel& of(const std::vector<part>& parts, const format::variant& promises, device& target);

  kernel& source() { return source_; }
  std::vector<std::byte> closure_of(std::span<const std::span<const std::byte>> parts) const;

  /// Whether a launch would need no compiler. Unless it `waits`, the first call starts one in the background.
  bool has_code(bool waits);

private:
  fused_kernel(const std::vector<part>& parts, format::variant promises, device& target);

  kernel source_;
  const format::variant promises_;
  device& target_;
  std::once_flag started_;
  std::atomic<bool> has_code_{false};
};

}  // namespace spoke
