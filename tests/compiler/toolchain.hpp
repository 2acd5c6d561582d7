#pragma once

#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace spoke::test {

/// Holds a copy of the files in inputs/.
struct input_folder : workspace {
  input_folder() : workspace(SPOKE_TEST_INPUTS) {}
};

}  // namespace spoke::test
