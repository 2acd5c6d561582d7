# A project that knows only Intel's compiler.
cmake_minimum_required(VERSION 3.20)
project(UsesDpcpp CXX)
find_package(IntelSYCL REQUIRED)
find_library(runtime sycl REQUIRED)
message(STATUS "The compiler is ${CMAKE_CXX_COMPILER_ID}")

add_executable(program ../sycl_program.cpp ../external.cpp version.cpp ../plain.cpp)
target_compile_options(program PRIVATE -xSSE4.2 -axCORE-AVX2 -fsycl-targets=spir64 -Werror)
target_link_libraries(program PRIVATE IntelSYCL::SYCL_CXX "${runtime}")
