target_sources(spoke-codegen PRIVATE
  address_spaces.cpp aggregates.cpp compile.cpp instructions.cpp integers.cpp kernel_function.cpp messages.cpp
  operations.cpp synchronisation.cpp)
