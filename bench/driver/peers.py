"""Builds the benchmark with the peers' own compilers."""

import os
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent
DPCPP = ["icpx", "-fsycl", "-std=c++17", "-O3", "-fp-model=precise"]
NVCC = ["nvcc", "-std=c++17", "-O3", "-arch=" + os.environ.get("CUDA_ARCH", "native")]

NEEDS = {"dpcpp": "icpx", "cuda": "nvcc", "kokkos": "Kokkos_ROOT"}


def run_aside(*command: str | Path) -> None:
    """Its output stays out of the tables."""
    subprocess.run(command, stdout=sys.stderr, check=True)


def is_installed(peer: str) -> bool:
    return NEEDS[peer] in os.environ if peer == "kokkos" else shutil.which(NEEDS[peer]) is not None


def _build_program(compiler: list[str], sources: list[Path], program: Path, scratch: Path) -> None:
    inputs = [*sources, *SOURCES.rglob("*.hpp"), *SOURCES.rglob("*.cuh")]
    if program.exists() and program.stat().st_mtime > max(path.stat().st_mtime for path in inputs):
        return
    objects = [scratch / f"{program.name}-{source.stem}.o" for source in sources]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda source, made: run_aside(*compiler, "-c", source, "-o", made), sources, objects))
    run_aside(*compiler, *objects, "-o", program)


def build_text(compiler: list[str], text: str, program: Path, scratch: Path) -> None:
    """Builds again only if the text or the compiler has changed."""
    source = program.with_suffix(".cpp")
    if not source.exists() or source.read_text(encoding="utf-8") != text:
        source.write_text(text, encoding="utf-8")
    if program.exists() and program.stat().st_mtime < Path(shutil.which(compiler[0]) or compiler[0]).stat().st_mtime:
        program.unlink()
    _build_program(compiler, [source], program, scratch)


def build_kokkos_workloads(folder: Path, *options: str) -> float:
    """Builds bench/kokkos as a project of its own. Returns the processor seconds that its sources took."""
    run_aside("cmake", "-S", SOURCES / "kokkos", "-B", folder, "-DCMAKE_BUILD_TYPE=Release", *options)
    run_aside("cmake", "--build", folder, "--target", "harness")
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    run_aside("cmake", "--build", folder)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def build(peer: str, programs: Path, scratch: Path) -> None:
    harness = SOURCES / "harness.cpp"
    if peer == "dpcpp":
        _build_program(DPCPP, [harness, *SOURCES.glob("sycl/*.cpp")], programs / "bench-dpcpp", scratch)
        _build_program(DPCPP, [SOURCES / "one_kernel.cpp"], programs / "one-kernel-dpcpp", scratch)
    elif peer == "cuda":
        _build_program(NVCC, [harness, *SOURCES.glob("cuda/*.cu")], programs / "bench-cuda", scratch)
    else:
        build_kokkos_workloads(scratch / "peer")
        shutil.copy(scratch / "peer/workloads", programs / "kokkos-bench-kokkos")
