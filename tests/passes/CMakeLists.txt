# Each file is IR for one pass or a few. Its first line has the options for spoke-codegen, and FileCheck compares
# what the steps leave with its CHECK lines.
find_program(SPOKE_FILECHECK FileCheck HINTS "${LLVM_TOOLS_BINARY_DIR}" "${LLVM_TOOLS_BINARY_DIR}/../libexec/llvm" REQUIRED)

file(GLOB cases CONFIGURE_DEPENDS *.ll)
foreach(case IN LISTS cases)
  cmake_path(GET case STEM name)
  add_test(NAME pass.${name} COMMAND sh -c [["$0" "$2" $(sed -n '1s/^; //p' "$2") | "$1" "$2"]]
    $<TARGET_FILE:spoke-codegen> "${SPOKE_FILECHECK}" "${case}")
  set_tests_properties(pass.${name} PROPERTIES ENVIRONMENT SPOKE_CODEGEN_VERIFY=1)
endforeach()
