#!/bin/bash
# Lowers the kernels of programs to PTX and has NVIDIA's assembler accept them.
# usage: assemble_ptx.sh CODEGEN PTXAS ARCHITECTURE PTX_VERSION PROGRAM...
set -euo pipefail
codegen=$1 ptxas=$2 architecture=$3 version=$4
shift 4
[ -x "$ptxas" ] || { echo "ptxas was not found when Spoke was configured"; exit 77; }

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for program in "$@"; do
  "$codegen" --target ptx --processor "$architecture" --isa-version "$version" --small-range \
    -o "$folder/${program##*/}-" "$program" > /dev/null
done
# PTX for an older GPU is valid for a newer one, and newer assemblers know only newer GPUs.
find "$folder" -name '*.ptx' -print0 | xargs -0 -n 1 "$ptxas" -O0 -arch sm_90 -o /dev/null
echo "assembled $(find "$folder" -name '*.ptx' | wc -l) kernels"
