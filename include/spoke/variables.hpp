// A class with a member of one of these types tells the plugin where kernels find its variables. The member
// comes last, so that the value starts at the variable's address.
#pragma once

namespace spoke {

/// A constant whose value each launch may replace. The kernel is compiled for that value.
struct specialised_variable {
  char unused;
};

/// A variable with one copy on each device, which starts as a copy of the host's.
struct device_variable {
  char unused;
};

/// A variable with one copy in each work-group, which starts uninitialised.
struct work_group_variable {
  char unused;
};

}  // namespace spoke
