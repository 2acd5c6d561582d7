#!/bin/bash
# usage: same_on_any_ranks.sh MPIEXEC PROGRAM [ARGUMENT]...
# Succeeds if the program does, and prints the same on 1, 2 and 4 ranks.
set -euo pipefail
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

expected=$("$1" -n 1 "${@:2}")
echo "1 rank: $expected"
for ranks in 2 4; do
  found=$("$1" -n "$ranks" "${@:2}")
  echo "$ranks ranks: $found"
  [[ $found == "$expected" ]]
done
