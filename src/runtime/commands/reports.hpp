// Describes queues and commands to tools, in the words of the Kokkos Tools interface.
#pragma once

#include "runtime/commands/command.hpp"
#include "runtime/commands/timeline.hpp"

#include <functional>

namespace spoke::reports {

void queue_created(const timeline& line);

/// Sets the command's watch. Call it on the thread that submits the command, and only while tools::active().
void submitted(command& work, const timeline& line);

/// `action` runs a watched host task, or issues any other watched command.
void run(const command& work, const timeline& line, const std::function<void()>& action);

}  // namespace spoke::reports
