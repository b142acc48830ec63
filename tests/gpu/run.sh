#!/bin/bash
# Runs the GPU tests, then those under compute-sanitizer, the example and the benchmark, on this machine's GPU.
# Usage: tests/gpu/run.sh [BUILD], where BUILD is a build tree with the tests, which may come from another machine.
set -euo pipefail

if ! nvidia-smi --list-gpus 2>/dev/null | grep GPU; then
  echo "Skipped: this machine has no NVIDIA GPU" >&2
  exit 0
fi
build=$(realpath "${1:-$(dirname "$0")/../../build/native}")
export LD_LIBRARY_PATH=$build/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
cd "$build/bin"

run() {
  echo "=== WEFT_CUDA_IPC=$WEFT_CUDA_IPC mpiexec $*"
  ./mpiexec --timeout 300 "$@"
}

export WEFT_CUDA_IPC=on
for options in "-n 1" "-n 2" "-n 3" "-n 2 --device tcp" "-n 3 --net ib-edr"; do
  read -ra words <<<"$options"
  run "${words[@]}" ./gpu_tests --gtest_brief=1
done
WEFT_CUDA_IPC=off run -n 2 ./gpu_tests --gtest_brief=1
for ipc in on off; do
  WEFT_CUDA_IPC=$ipc run -n 2 compute-sanitizer --error-exitcode 1 ./gpu_tests --gtest_brief=1
done
run -n 3 ./heat_gpu

run -n 2 ./gpu_bench
WEFT_CUDA_IPC=off run -n 2 ./gpu_bench
run -n 2 --device tcp ./gpu_bench
