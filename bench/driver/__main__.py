"""The command line of ./dev bench."""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from . import chart, measure, peers, results, table
from .measure import Contestant
from .results import BenchError, Sample


def _positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("it needs a positive number")
    return int(text)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="SPOKE_DEVICE chooses the device. The peer is DPC++ (icpx on PATH) for a CPU, and CUDA (nvcc) "
        "for a GPU.",
    )
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help="a measurement, or a kind: workload, overhead, limit, start_up, growth or compile",
    )
    add("--kokkos", action="store_true", help="run the Kokkos workloads, against the Kokkos at Kokkos_ROOT")
    add("--list", action="store_true", help="show the measurements")
    add("--small", action="store_true", help="use tiny sizes, which test the workloads but say nothing of speed")
    add("--rounds", type=_positive, metavar="N", help="let the implementations take N turns (default: 3)")
    add("--alone", action="store_true", help="leave the peer out")
    add("--baseline", type=Path, metavar="PATH", help="also compare with a saved CSV file, or another build folder")
    add("--checked", action="store_true", help="also compare with the checking device; this implies --small")
    add("--build-only", action="store_true", help="build for every installed peer (CUDA_ARCH=sm_90 names a GPU)")
    add("--prebuilt", type=Path, metavar="DIR", help="build nothing, and use bench and lib from a build folder")
    add("--out", metavar="PREFIX", help="write PREFIX.csv and PREFIX.svg (default: bench/results in that folder)")
    return parser.parse_intermixed_args()


def _peer_of(spoke: Contestant, peer: str, is_prebuilt: bool, scratch: Path) -> list[Contestant]:
    found = replace(spoke, name=peer, maker=peer)
    if not (found.program(found.suite).exists() if is_prebuilt else peers.is_installed(peer)):
        print(f"bench: comparing with {peer} needs {peers.NEEDS[peer]} when building", file=sys.stderr)
        return []
    if not is_prebuilt:
        peers.build(peer, spoke.folder / "bench", scratch)
    return [replace(found, environment={"ONEAPI_DEVICE_SELECTOR": "*:cpu"} if peer == "dpcpp" else {})]


def _take_turns(field: list[Contestant], names: list[str], rounds: int, small: bool) -> tuple[list[Sample], bool]:
    samples: list[Sample] = []
    succeeded = True
    for name in names:
        for who in field * rounds:
            try:
                samples += measure.one_round(who, name, small)
            except (BenchError, subprocess.CalledProcessError) as error:
                print(f"bench: '{name}' failed on {who.name}: {error}", file=sys.stderr)
                succeeded = False
    return samples, succeeded


def _run(given: argparse.Namespace, scratch: Path) -> bool:
    folder = (given.prebuilt or peers.SOURCES.parent / "build").resolve()
    spoke = Contestant("spoke", "spoke", folder, "kokkos-bench" if given.kokkos else "bench")
    peer_for = dict.fromkeys(("cpu", "gpu"), "kokkos") if given.kokkos else {"cpu": "dpcpp", "gpu": "cuda"}
    saved = results.load(given.baseline) if given.baseline and not given.baseline.is_dir() else []
    if not given.prebuilt:
        peers.run_aside("cmake", "--build", folder, "--target", spoke.suite)
    if given.build_only:
        for each in filter(peers.is_installed, set(peer_for.values())):
            peers.build(each, folder / "bench", scratch)
        return True
    asked = spoke.run(spoke.program(spoke.suite), "--list" if given.list else "--device")
    asked.check_returncode()
    if given.list:
        print(asked.stdout, end="")
        return True

    kind, device = asked.stdout.strip().split(" ", 1)
    peer = [] if given.alone else _peer_of(spoke, peer_for[kind], given.prebuilt is not None, scratch)
    field = [spoke, *peer]
    if given.baseline and given.baseline.is_dir():
        field.append(replace(spoke, name="baseline", folder=given.baseline.resolve()))
    if given.checked:
        field.append(replace(spoke, name="check", environment={"SPOKE_DEVICE": "check"}))
    every = ["workload", "overhead", *([] if given.kokkos else ["limit", "start_up", "growth"]), "compile"]
    small = given.small or given.checked
    samples, succeeded = _take_turns(field, given.names or every, given.rounds or (1 if small else 3), small)
    samples += [replace(sample, implementation="baseline") for sample in saved if sample.implementation == "spoke"]

    found = results.Results(samples)
    print(table.describe(found, device))
    out = given.out or folder / "bench/results"
    results.save(samples, Path(f"{out}.csv"))
    print(f"\nFigures: {out}.csv")
    for who in peer:
        Path(f"{out}.svg").write_text(chart.draw(found, who.name, device), encoding="utf-8")
        print(f"Chart: {out}.svg")
    return succeeded


def main() -> int:
    given = _parse()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return 0 if _run(given, Path(scratch)) else 1
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1


sys.exit(main())
