// Checks and carries out copies and fills. The session is locked.
#pragma once

#include "backends/check/session.hpp"

namespace spoke::backend::check {

void run_checked(session& state, const activity& running, const copy_command& copy);
void run_checked(session& state, const activity& running, const fill_command& fill);

}  // namespace spoke::backend::check
