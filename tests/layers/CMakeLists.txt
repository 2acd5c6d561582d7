# Each line includes a header in a file of one layer, which must not find it, after one that it must.
foreach(case IN ITEMS
    "kokkos;runtime/commands/queue.hpp;backends/cpu/stream.hpp"
    "backends.check;backends/cpu/kernel.hpp;runtime/commands/queue.hpp"
    "runtime.commands;runtime/kernels/kernel.hpp;runtime/buffers/buffer.hpp"
    "codegen.ptx;codegen/gpu/entry.hpp;codegen/host/machine.hpp"
    "codegen.cpu.planning;codegen/cpu/lanes/patterns.hpp;codegen/cpu/emission/walk.hpp")
  list(POP_FRONT case layer below above)
  add_test(NAME layer.${layer} COMMAND_EXPAND_LISTS COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -xc++ -M /dev/null
    "-I$<JOIN:$<TARGET_PROPERTY:spoke.${layer},INCLUDE_DIRECTORIES>,;-I>" -include ${below} -include ${above})
  set_tests_properties(layer.${layer} PROPERTIES
    PASS_REGULAR_EXPRESSION "'${above}' file not found" FAIL_REGULAR_EXPRESSION "'${below}' file not found")
endforeach()
