#pragma once

#include "backends/interface/backend.hpp"

#include <cstdint>
#include <vector>

namespace spoke::backend::cuda {

/// The addresses that some commands may read and write. It may cover more than they do, and never less.
class reach {
public:
  reach() = default;
  explicit reach(const launch& request);
  explicit reach(const copy_command& copy);
  explicit reach(const fill_command& fill);
  explicit reach(const prefetch_command& prefetch);

  /// Of a command that all others must keep their order with.
  static reach everything();

  /// Whether one may write what the other touches.
  bool conflicts_with(const reach& other) const;

  /// Leaves `other` empty.
  void take(reach& other);

private:
  /// Both ends are included.
  struct part {
    std::int64_t first;
    std::int64_t last;
    bool writes;
  };

  void add(part added);
  void add(const void* start, std::size_t bytes, bool writes);

  bool is_everything_ = false;
  std::vector<part> parts_;
};

}  // namespace spoke::backend::cuda
