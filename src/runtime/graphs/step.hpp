// Commands that are kept, to be run many times.
#pragma once

#include "runtime/commands/command.hpp"
#include "runtime/kernels/constant_values.hpp"

#include <memory>
#include <string>
#include <vector>

namespace spoke {

/// A command that points only into itself, and follows nothing.
class recorded_command {
public:
  explicit recorded_command(const command& given);
  recorded_command(const recorded_command&) = delete;
  recorded_command& operator=(const recorded_command&) = delete;

  /// A copy of it points into this object.
  const command& get() const { return work_; }

private:
  std::string label_;
  constant_values constants_;
  command work_;
};

/// One of a list, in which it comes later than all that it follows.
struct step {
  /// Null if it only orders others.
  std::shared_ptr<const recorded_command> work;
  /// Positions in the list.
  std::vector<std::uint32_t> after = {};

  template <typename Action>
  const Action* as() const {
    return work ? std::get_if<Action>(&work->get().action) : nullptr;
  }
};

/// Checks a command as submitting it would, compiles its kernel, and keeps it.
std::shared_ptr<const recorded_command> keep(command& work, device& target);

void sort_without_repeats(std::vector<std::uint32_t>& positions);

}  // namespace spoke
