# The compiler, LLVM, common flags and the layout of the build tree, which mirrors an installed one.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "Spoke is built with Clang 22, not ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}: "
                      "run ./dev build, or pass -DCMAKE_CXX_COMPILER=clang++-22 to a fresh build folder.")
endif()

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "Spoke runs on x86-64 and aarch64, not on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

file(REAL_PATH "${CMAKE_CXX_COMPILER}" clang_path)
cmake_path(GET clang_path PARENT_PATH clang_folder)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS "${clang_folder}/..")
find_package(Threads REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# A project that includes Spoke and chooses no build type still wants a fast runtime.
add_compile_options($<$<CONFIG:>:-O2>)
add_compile_options(-Wall -Wextra $<$<BOOL:${SPOKE_WERROR}>:-Werror>)
add_link_options(-fuse-ld=lld)

set(SPOKE_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(SPOKE_LIB_DIR "${PROJECT_BINARY_DIR}/lib")
# Files that only Spoke's own programs open: the plugin, codegen and its libraries.
set(SPOKE_PRIVATE_DIR "${SPOKE_LIB_DIR}/spoke")

add_library(spoke_public_headers INTERFACE)
target_include_directories(spoke_public_headers INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(spoke_public_headers INTERFACE SPOKE_VERSION="${PROJECT_VERSION}")

# Every header, for what is above all layers: the commands and the tests.
add_library(spoke_internal INTERFACE)
target_include_directories(spoke_internal INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(spoke_internal INTERFACE spoke_public_headers)

add_library(spoke_llvm_headers INTERFACE)
target_include_directories(spoke_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# Sets `result` to the list that llvm-config gives for a static link.
function(spoke_llvm_config result)
  execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${LLVM_TOOLS_BINARY_DIR}/llvm-config" --link-static ${ARGN}
    OUTPUT_VARIABLE words COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${words}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()
