# Links LLVM and LLD into spoke-codegen statically and at a fixed address: relocating libLLVM.so would take
# longer than compiling a small kernel.

set(used_targets ${LLVM_NATIVE_ARCH} NVPTX SPIRV)

# LLVM's own CMake targets would bring in libLLVM.so, Z3 and Polly, so the archives are named directly.
spoke_llvm_config(archives --libnames ${used_targets} passes lto dtlto option)
list(FILTER archives EXCLUDE REGEX Polly)
list(PREPEND archives liblldELF.a liblldCommon.a)
list(TRANSFORM archives PREPEND "${LLVM_LIBRARY_DIR}/")
target_link_libraries(spoke-codegen PRIVATE ${archives} ZLIB::ZLIB zstd::libzstd_shared)

# LLD registers every target that LLVM was built with, and its LTO, which never runs here, asks for Polly.
set(absent _Z18getPollyPluginInfov)
foreach(target IN LISTS LLVM_TARGETS_TO_BUILD)
  if(NOT target IN_LIST used_targets)
    foreach(part IN ITEMS Target TargetInfo TargetMC AsmPrinter AsmParser)
      list(APPEND absent LLVMInitialize${target}${part})
    endforeach()
  endif()
endforeach()
list(TRANSFORM absent REPLACE "(.+)" "LINKER:--defsym=\\1=spoke_absent_llvm_part")
target_link_options(spoke-codegen PRIVATE -no-pie LINKER:--gc-sections ${absent})
