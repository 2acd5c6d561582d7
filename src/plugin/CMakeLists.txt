# Clang's own LLVM provides every symbol when it loads the plugin: a second copy would collide with it.
add_library(spoke_plugin MODULE
  annotations.cpp
  attribute_tokens.cpp
  captures.cpp
  closure_layout.cpp
  descriptions.cpp
  device_module.cpp
  device_pass.cpp
  device_pass_module.cpp
  faults.cpp
  front_end.cpp
  host_module.cpp
  kernel_matching.cpp
  manifest.cpp
  plugin.cpp
  simplify.cpp)
target_link_libraries(spoke_plugin PRIVATE spoke_format spoke_llvm_headers)
# Its time is spent inside LLVM, so optimising it further would only slow Spoke's build.
target_compile_options(spoke_plugin PRIVATE -O1)
target_precompile_headers(spoke_plugin PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/Module.h>)
set_target_properties(spoke_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME spoke-plugin LIBRARY_OUTPUT_DIRECTORY "${SPOKE_PRIVATE_DIR}"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
