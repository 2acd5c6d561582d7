# Each folder of src/ that is a layer becomes an object library, named like spoke.runtime.devices.
#
#   spoke_layer(FOLDER [ON LOWER_FOLDER...])
#
# Code includes "FOLDER/file.hpp", but src/ itself is on no layer's include path. Each layer has a folder in the
# build tree that holds only a link to its own, and it sees those of the layers that it is ON, and of theirs. So
# an include against the order is not found.
function(spoke_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" ON)
  string(REPLACE / . target "spoke/${folder}")
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp")
  add_library(${target} OBJECT ${sources})

  set(view "${PROJECT_BINARY_DIR}/layers/${target}/src")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${view}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${folder}" "${view}/${folder}" SYMBOLIC)
  target_include_directories(${target} PUBLIC "${view}")

  list(TRANSFORM given_ON REPLACE / .)
  list(TRANSFORM given_ON PREPEND spoke.)
  target_link_libraries(${target} PUBLIC spoke_public_headers ${given_ON})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  set(spoke_layers ${spoke_layers} ${target} PARENT_SCOPE)
endfunction()

# The layers made since the last call share precompiled headers, and become one target to link to. That shows the
# headers of them all.
function(spoke_join_layers name)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE ${spoke_layers})
  list(GET spoke_layers 0 lowest)
  target_precompile_headers(${lowest} PRIVATE ${ARGN})
  foreach(layer IN LISTS spoke_layers)
    target_sources(${name} INTERFACE $<TARGET_OBJECTS:${layer}>)
    if(NOT layer STREQUAL lowest)
      target_precompile_headers(${layer} REUSE_FROM ${lowest})
    endif()
  endforeach()
  set_target_properties(${name} PROPERTIES SPOKE_LAYERS "${spoke_layers}")
  set(spoke_layers "" PARENT_SCOPE)
endfunction()
