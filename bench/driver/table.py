"""The results as Markdown tables."""

import statistics

from .results import TITLES, Results


def spell(value: float, unit: str) -> str:
    if unit == "B":
        return f"{value / 1e6:.1f} MB"
    for scale, suffix in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")):
        if value >= scale:
            return f"{value / scale:.2f} {suffix}"
    return f"{value * 1e9:.0f} ns"


def _amount(results: Results, implementation: str, name: str) -> str:
    best, spread = results.best(implementation, name), results.spread(implementation, name)
    if best is None:
        return "WRONG" if results.is_wrong(implementation, name) else "-"
    return spell(best, results.first[name].unit) + ("" if spread is None else f" +{spread:.0%}")


def _rates(results: Results, name: str) -> list[str]:
    """Spoke's rates, and its speed as a share of what the tighter of the two limits allows."""
    seconds, work, limits = results.best("spoke", name), results.first[name], results.limits()
    if not seconds:
        return ["-"] * 3
    share = "-"
    if limits:
        least, limit = max((work.bytes / limits[0], "bandwidth"), (work.flops / limits[1], "arithmetic"))
        share = f"{least / seconds:.0%} of {limit}"
    return [f"{work.bytes / seconds / 1e9:.1f}", f"{work.flops / seconds / 1e9:.1f}", share]


def _table(results: Results, kind: str) -> list[str]:
    rows = [[kind, "Spoke"]]
    for other in results.others:
        rows[0] += [TITLES.get(other, other), "ratio"]
    for name in results.names(kind):
        rows.append([name, _amount(results, "spoke", name)])
        for other in results.others:
            ratio = results.ratio(other, name)
            rows[-1] += [_amount(results, other, name), f"{ratio:.2f}" if ratio else "-"]
        if kind == "workload":
            rows[-1] += _rates(results, name)
    if len(rows) == 1:
        return []
    if kind == "workload":
        rows[0] += ["GB/s", "GFLOP/s", "share of the limit"]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]])
    aligned = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return ["", *(f"| {' | '.join(row)} |" for row in aligned)]


def describe(results: Results, device: str) -> str:
    lines = [f"Device: {device}", "Each figure is the best round's, then how much worse the worst round was."]
    if limits := results.limits():
        lines.append(f"Limits: {limits[0] / 1e9:.1f} GB/s, {limits[1] / 1e9:.1f} GFLOP/s")
    lines += _table(results, "workload")
    for other in results.others:
        if ratios := results.workload_ratios(other).values():
            lines += [
                "",
                f"Against {TITLES.get(other, other)}, Spoke's speed is {results.mean_ratio(other):.3f} (geometric "
                f"mean of {len(ratios)} of {len(results.names('workload'))} workloads). The median is "
                f"{statistics.median(ratios):.2f}, and the lowest {min(ratios):.2f}.",
            ]
    return "\n".join(lines + _table(results, "overhead") + _table(results, "growth"))
