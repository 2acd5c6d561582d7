"""Programs whose kernels grow, to show what a first run costs. Each prints its seconds cold, then warm."""

import random
from collections.abc import Callable

_SPECIES = 50

_FRAME = """#include <sycl/sycl.hpp>
#include <chrono>
#include <cstdio>
{functions}
int main() {{
  constexpr int n = 4096;
  sycl::queue queue{{sycl::property::queue::in_order()}};
  double* out = sycl::malloc_shared<double>(n, queue);
  double best = 1e9;
  for (int turn = 0; turn < 4; ++turn) {{
    queue.fill(out, 0.0, n).wait();
    const auto start = std::chrono::steady_clock::now();
{launches}
    queue.wait();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (turn == 0) std::printf("%g\\n", seconds);
    best = sycl::fmin(best, seconds);
  }}
  std::printf("%g\\n", best);
  return sycl::fabs(out[n - 1] - {expected}) < 1e-6 ? 0 : 1;
}}
"""

_ONE_LAUNCH = "queue.parallel_for(n, [=](sycl::id<1> i) { out[i] = model(1.0 + i[0] * 1e-3); });"


def _network(statements: int, has_branches: bool) -> str:
    """Reactions move matter between species, so their changes must add up to nothing."""
    dice = random.Random(statements)
    lines = [
        "inline double model(double heat) {",
        f"double amount[{_SPECIES}], change[{_SPECIES}] = {{}}, rate, total = 0;",
        f"for (int s = 0; s < {_SPECIES}; ++s) amount[s] = heat / (s + 5);",
    ]
    for _ in range(statements // 5):
        a, b, c, d = dice.sample(range(_SPECIES), 4)
        lines.append(f"rate = amount[{a}] * amount[{b}] * sycl::exp(-{dice.uniform(0, 9):.4f} / heat);")
        if has_branches:
            lines.append(f"if (amount[{c}] > {dice.uniform(0, 0.3):.4f}) rate /= 1 + sycl::log(1 + rate);")
        lines.append(f"change[{a}] -= rate; change[{b}] -= rate; change[{c}] += rate; change[{d}] += rate;")
    lines += [f"for (int s = 0; s < {_SPECIES}; ++s) total += change[s];", "return 1 + total; }"]
    return _FRAME.format(functions="\n".join(lines), launches=_ONE_LAUNCH, expected=1)


def _calls(depth: int) -> str:
    """Each level calls the next twice, and the last draws its argument towards 2."""
    lines = ["[[gnu::noinline]] static double level0(double x) { return x / 2 + 1; }"]
    lines += [
        f"[[gnu::noinline]] static double level{k + 1}(double x) {{ return level{k}(level{k}(x)); }}"
        for k in range(depth)
    ]
    lines.append(f"inline double model(double x) {{ return level{depth}(x); }}")
    return _FRAME.format(functions="\n".join(lines), launches=_ONE_LAUNCH, expected=2)


def _kernels(count: int) -> str:
    launches = [f"queue.parallel_for(n, [=](sycl::id<1> i) {{ out[i] += {k + 1}; }});" for k in range(count)]
    return _FRAME.format(functions="", launches="\n".join(launches), expected=count * (count + 1) // 2)


_KINDS: list[tuple[str, Callable[[int], str], tuple[int, ...]]] = [
    ("chemistry", lambda size: _network(size, has_branches=False), (200, 2000, 20000)),
    ("branches", lambda size: _network(size, has_branches=True), (200, 2000)),
    ("calls", _calls, (8, 16)),
    ("kernels", _kernels, (100, 1000)),
]


def programs(small: bool) -> dict[str, str]:
    """The source of each, by name."""
    return {f"{kind}_{size}": write(size) for kind, write, sizes in _KINDS for size in sizes[: 1 if small else None]}
