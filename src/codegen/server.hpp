#pragma once

namespace spoke::codegen {

/// Serves the program that started this process: see format/service.hpp. Returns the exit status.
int serve();

}  // namespace spoke::codegen
