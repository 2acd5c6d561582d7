#!/bin/bash
# Runs a program on Intel's real driver in its capture mode, which needs no GPU. The driver checks every call and
# compiles every module, but runs no kernel.
# usage: as_intel_gpu.sh tgllp|dg2|pvc PROGRAM [ARGUMENT]...
set -euo pipefail
[ -e /etc/OpenCL/vendors/intel.icd ] || { echo "Intel's driver (intel-opencl-icd) is not installed"; exit 77; }
declare -A layouts=([tgllp]=1x6x16 [dg2]=8x4x16 [pvc]=8x4x8)
export NEOReadDebugKeys=1 SetCommandStreamReceiver=1 AUBDumpCaptureFileName=/dev/null
export ProductFamilyOverride=$1 HardwareInfoOverride=${layouts[$1]} OCL_ICD_VENDORS=/etc/OpenCL/vendors/intel.icd
exec "${@:2}"
