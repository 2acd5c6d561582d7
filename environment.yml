# All that Spoke's build needs, for machines where you are not root: see docs/getting-started.md.
name: spoke
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev=22
  - clangxx=22
  - compiler-rt=22
  - lld=22
  - llvmdev=22
  - llvm-tools=22
  - cli11
  - cmake>=3.25
  - elfutils
  - libboost-devel
  - libhwloc
  - ninja
  - nlohmann_json
  - opencl-headers
  - pkg-config
  - python>=3.11
  - sleef
  - xxhash
  - zlib
  - zstd
variables:
  # CMake would otherwise take the system's compiler, whose C++ library may be too old for what is built here.
  CXX: clang++
