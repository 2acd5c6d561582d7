"""Takes the measurements of one implementation."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import growth, peers
from .results import BenchError, Sample

#: In seconds. A slower program is left out of the table.
_LONGEST_FIRST_RUN = 60
_TIMED_OUT = 124


@dataclass(frozen=True)
class Contestant:
    #: What the results call it, and the end of its programs' names.
    name: str
    maker: str
    #: A build folder, or a copy of its bench and lib.
    folder: Path
    suite: str
    environment: dict[str, str] = field(default_factory=dict)

    def program(self, stem: str) -> Path:
        return self.folder / "bench" / f"{stem}-{self.maker}"

    def run(self, *command: str | Path, cache: Path | None = None) -> subprocess.CompletedProcess[str]:
        environment = os.environ | self.environment
        if cache:
            environment |= dict.fromkeys(("SPOKE_CACHE_DIR", "SYCL_CACHE_DIR", "CUDA_CACHE_PATH"), str(cache))
            environment["SYCL_CACHE_PERSISTENT"] = "1"
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)

    def timed(self, *command: str | Path, cache: Path | None = None) -> list[float]:
        """The numbers that the command prints, then its seconds and its peak memory."""
        done = self.run(self.folder / "bench/stopwatch", *command, cache=cache)
        done.check_returncode()
        return [float(word) for word in done.stdout.split()]

    def compiler(self) -> list[str]:
        """Empty if it has none here."""
        if self.maker == "dpcpp":
            return peers.DPCPP if peers.is_installed("dpcpp") else []
        own = self.folder / "bin/spoke++"
        return [str(own), "-fsycl", "-O3"] if self.maker == "spoke" and own.exists() else []


def _start_up(who: Contestant, scratch: Path) -> Iterator[Sample]:
    if not (program := who.program("one-kernel")).exists():
        return
    first_launch, cold, _ = who.timed(program, cache=scratch)
    yield Sample(who.name, "overhead", "first_launch", first_launch)
    yield Sample(who.name, "overhead", "start_up_cold", cold)
    for _ in range(2):
        _, warm, memory = who.timed(program, cache=scratch)
        yield Sample(who.name, "overhead", "start_up_warm", warm)
        yield Sample(who.name, "overhead", "peak_memory_warm", memory, "B")


def _compile(who: Contestant, scratch: Path) -> Iterator[Sample]:
    compiler = who.compiler()
    if who.suite == "bench" and compiler:
        seconds = who.timed(*compiler, peers.SOURCES / "one_kernel.cpp", "-o", scratch / "program")[0]
    elif who.maker == "kokkos" and peers.is_installed("kokkos"):
        seconds = peers.build_kokkos_workloads(scratch)
    elif compiler:
        options = f"-DKokkos_ROOT={who.folder}", f"-DCMAKE_CXX_COMPILER={compiler[0]}"
        seconds = peers.build_kokkos_workloads(scratch, *options)
    else:
        return
    yield Sample(who.name, "overhead", "compile", seconds)


def _growth(who: Contestant, small: bool, scratch: Path) -> Iterator[Sample]:
    for name, text in growth.programs(small).items():
        program = who.program(f"growth-{name}")
        if compiler := who.compiler():
            peers.build_text(compiler, text, program, scratch)
        if not program.exists():
            continue
        done = who.run("timeout", str(_LONGEST_FIRST_RUN), program, cache=scratch / name)
        if done.returncode == _TIMED_OUT:
            continue
        done.check_returncode()
        cold, warm = map(float, done.stdout.split())
        yield Sample(who.name, "growth", f"{name}_first", cold)
        yield Sample(who.name, "growth", f"{name}_run", warm)


def _in_harness(who: Contestant, name: str, small: bool) -> Iterator[Sample]:
    # A small run is not repeated to warm up, so a second in the same process leaves out getting its code.
    done = who.run(who.program(who.suite), *(["--small", name] if small else []), name)
    for line in done.stdout.splitlines():
        yield Sample.parse([who.name, *line.split(",")])
    if done.returncode != 0:
        raise BenchError(f"it ended with status {done.returncode}")


def one_round(who: Contestant, name: str, small: bool) -> Iterator[Sample]:
    with tempfile.TemporaryDirectory() as scratch:
        if name == "start_up":
            yield from _start_up(who, Path(scratch))
        elif name == "compile":
            yield from _compile(who, Path(scratch))
        elif name == "growth":
            yield from _growth(who, small, Path(scratch))
        else:
            yield from _in_harness(who, name, small)
