target_sources(spoke-codegen PRIVATE
  barriers.cpp
  cost.cpp
  cpu.cpp
  item_space.cpp
  lane_builder.cpp
  memory_access.cpp
  operations.cpp
  plan.cpp
  prepare.cpp
  processor.cpp
  region.cpp
  schedule.cpp
  shapes.cpp
  strides.cpp
  vector_maths.cpp
  vectorise.cpp
  walk.cpp)
