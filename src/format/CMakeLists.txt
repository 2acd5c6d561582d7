add_library(spoke_format STATIC digest.cpp finished_code.cpp footprint.cpp image.cpp job.cpp link.cpp)
target_link_libraries(spoke_format PUBLIC spoke_internal)
set_target_properties(spoke_format PROPERTIES CXX_VISIBILITY_PRESET hidden)
