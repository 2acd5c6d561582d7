add_library(spoke_format STATIC digest.cpp image.cpp job.cpp)
target_link_libraries(spoke_format PUBLIC spoke_internal)
set_target_properties(spoke_format PROPERTIES CXX_VISIBILITY_PRESET hidden)
