#pragma once

#include <exception>

namespace spoke {

/// For work on a kernel that no launch has asked for yet. A launch will meet any error, if one comes.
void try_ahead_of_launch(const auto& work) noexcept {
  try {
    work();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace spoke
