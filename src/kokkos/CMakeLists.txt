target_sources(spoke_runtime PRIVATE
  copy.cpp
  host_threads.cpp
  initialize.cpp
  instance.cpp
  memory.cpp
  plans.cpp
  radix_sort.cpp
  settings.cpp
)
