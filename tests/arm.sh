#!/bin/bash
# Cross-builds Spoke for aarch64 into build-arm/, and runs tests there under qemu-user. `./dev arm` calls it.
# usage: arm.sh RANDOM_KERNELS TEST_PROGRAM...
set -euo pipefail
cd "$(dirname "$0")/.."
here=$PWD/build-arm root=$PWD/build-arm/root

# Debian's packages for two architectures exclude each other, so these are only unpacked.
unpack_packages() {
  local options=(-qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oDir::State::status=/dev/null
    "-oDir::State::Lists=$here/lists" "-oDir::Cache=$here/packages" -oAPT::Sandbox::User="$(id -un)")
  mkdir -p "$here/lists/partial" "$here/packages/archives/partial" "$root"
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install -y --download-only --no-install-recommends libstdc++-12-dev llvm-22-dev \
    libclang-22-dev liblld-22-dev libclang-rt-22-dev libomp-22-dev libsleef-dev libboost-context-dev libxxhash-dev libzstd-dev \
    zlib1g-dev libelf-dev libhwloc-dev libcli11-dev nlohmann-json3-dev libgmock-dev libstb-dev ocl-icd-opencl-dev
  find "$here/packages" -name '*.deb' -print0 | xargs -0 -P "$(nproc)" -I {} dpkg-deb -x {} "$root"
  find "$root" -type l -lname '/*' -exec sh -c 'ln -sfn "$1$(readlink "$0")" "$0"' {} "$root" \;
  rm -r "$here/lists" "$here/packages"
}

configure() {
  local language
  for language in clang clang++; do
    printf '#!/bin/sh\nexec %s-22 --target=aarch64-linux-gnu --sysroot="%s" -resource-dir="%s" "$@"\n' \
      "$language" "$root" "$root/usr/lib/llvm-22/lib/clang/22" >"$here/$language"
    chmod +x "$here/$language"
  done
  PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig:$root/usr/share/pkgconfig \
    cmake --preset default -B "$here" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER="$here/clang" -DCMAKE_CXX_COMPILER="$here/clang++" -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld \
    -DCMAKE_SYSROOT="$root" -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
    -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;$root" \
    -DLLVM_DIR="$root/usr/lib/llvm-22/lib/cmake/llvm" -DSPOKE_NATIVE_BUILD="$PWD/build" -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
}

# Without binfmt_misc, an emulated program cannot start another, or itself as a death test does. But it can start a script.
# So the tests run in a copy of the build in which a script stands for each program.
wrap_programs() {
  local file
  rm -rf "$here/run" && mkdir "$here/run"
  (cd "$here" && find bin lib libexec tests -maxdepth 2 ! -type d -exec cp -lP --parents -t run {} +)
  find "$here/run" -type f -executable ! -name '*.so*' | while read -r file; do
    readelf -h "$file" 2>/dev/null | grep -q AArch64 || continue
    mv "$file" "$file.aarch64"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nexec qemu-aarch64 -0 "$0" "%s" "$@"\n' "$file.aarch64" >"$file"
    chmod +x "$file"
  done
}

[[ -f $here/build.ninja ]] || { unpack_packages && configure; }
cmake --build "$here" --parallel "$(nproc)" --target spoke random_kernels "${@:2}"
wrap_programs

export QEMU_LD_PREFIX=$root QEMU_CPU=neoverse-n1 LD_LIBRARY_PATH=$here/run/lib
export SPOKE_DEVICE=cpu SPOKE_CACHE_DIR=$here/test-cache
"$here/run/libexec/spoke-random-kernels" --count "$1" --jobs "$(nproc)" --reduce 0

beyond_the_emulator=(
  # Its posix_spawn does not say why a program could not start.
  Codegen.ThatIsMissingIsAnExceptionUnlessTheCacheHasTheKernels Profiler.RefusesBeforeRunningWhatItCouldNotFinish
  # It fails an assertion when a forked child starts threads.
  Fault.BothSidesOfAForkAfterAWaitCanUseTheCpu
  # /proc shows the host's numbers for system calls.
  Fault.ExitGivesUpOnWorkThatWaitsForTheProgramAndSaysSo
  # Debian 12's keeps a record of each page that the checking device reserves, and runs out of memory.
  Profiler.AndTheCheckerShowTheLabelsOfUpstreamKokkos
)
for program in "${@:2}"; do
  "$here/run/tests/$program" --gtest_brief=1 --gtest_filter="-$(IFS=: && echo "${beyond_the_emulator[*]}")"
done
