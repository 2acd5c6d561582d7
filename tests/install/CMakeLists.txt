spoke_add_unit_test(install_test install_test.cpp)
target_compile_definitions(install_test PRIVATE
  SPOKE_PROJECT="${CMAKE_CURRENT_SOURCE_DIR}/project" SPOKE_BUILD="${PROJECT_BINARY_DIR}"
  SPOKE_CMAKE="${CMAKE_COMMAND}" SPOKE_CLANG="${CMAKE_CXX_COMPILER}"
  SPOKE_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored" SPOKE_FAKE_CUDA="$<TARGET_FILE_DIR:fake_cuda>")
add_dependencies(install_test fake_cuda)

# The functions and variables that each release exports, as `abidw` lists them. Types are compared too if both
# libraries are built with -g: see docs/contributing.md.
find_program(SPOKE_ABIDIFF abidiff)
foreach(release IN ITEMS release-1 release-2)
  add_test(NAME abi.${release}
    COMMAND "${SPOKE_ABIDIFF}" --no-added-syms "${CMAKE_CURRENT_SOURCE_DIR}/stored/${release}.abi" $<TARGET_FILE:spoke>)
  set_tests_properties(abi.${release} PROPERTIES DISABLED $<NOT:$<BOOL:${SPOKE_ABIDIFF}>>)
endforeach()
