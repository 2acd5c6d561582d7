# Clang's own LLVM provides every symbol when it loads the plugin: a second copy would collide with it.
add_library(spoke-plugin MODULE)
target_link_libraries(spoke-plugin PRIVATE spoke_plugin_layers spoke_formats)
set_target_properties(spoke-plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${SPOKE_PRIVATE_DIR}")

# The plugin and codegen spend their time inside LLVM, so optimising them further would only slow Spoke's build.
target_compile_options(spoke.ir PUBLIC -O1)
