"""The benchmark's driver, on made-up figures and on a stand-in for the benchmark's program."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from driver import chart, results, table
from driver.results import Results, Sample


def workload(implementation, name, *values, verdict="ok"):
    return [Sample(implementation, "workload", name, value, verdict=verdict) for value in values]


class DriverTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build_folder(self, name, seconds, verdict="ok"):
        program = self.folder / name / "bench/bench-spoke"
        program.parent.mkdir(parents=True)
        program.write_text(
            f'#!/bin/sh\n[ "$1" = --device ] && echo cpu Abacus && exit\n'
            f"echo workload,triad,{seconds},s,8,2,{verdict}; [ {verdict} = ok ]\n"
        )
        program.chmod(0o755)
        return self.folder / name

    def bench(self, *words):
        command = [sys.executable, "-m", "driver", "--alone", "workload", *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_the_best_rounds_are_compared_and_the_spread_is_shown(self):
        found = Results(
            workload("spoke", "a", 3, 2)
            + workload("cuda", "a", 16, 20)
            + workload("spoke", "b", 4)
            + workload("cuda", "b", 2)
        )
        self.assertAlmostEqual(found.mean_ratio("cuda"), 2)
        self.assertRegex(table.describe(found, ""), r"\| a +\| 2.00 s \+50% \| 16.00 s \+25% \| +8.00 \|")

    def test_one_wrong_round_leaves_a_workload_out_of_the_mean(self):
        found = Results(
            workload("spoke", "a", 1) + workload("spoke", "a", 9, verdict="wrong") + workload("cuda", "a", 2)
        )
        self.assertIsNone(found.mean_ratio("cuda"))
        self.assertIn("WRONG", table.describe(found, ""))

    def test_names_stay_text_in_the_chart_and_the_file(self):
        name = '<a>, "b" & c'
        samples = workload("spoke", name, 1) + workload("cuda", name, 5)
        self.assertIn(name, ElementTree.fromstring(chart.draw(Results(samples), "cuda", "<gpu>")).itertext())
        results.save(samples, self.folder / "saved.csv")
        self.assertEqual(results.load(self.folder / "saved.csv"), samples)

    def test_a_baseline_is_another_build_or_its_saved_figures(self):
        old, new = self.build_folder("old", 3), self.build_folder("new", 2)
        self.bench("--prebuilt", old)
        saved = old / "bench/results.csv"
        saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes() + b"\r\n\r\n")
        for baseline in (old, saved):
            self.assertIn(
                "Against baseline, Spoke's speed is 1.500", self.bench("--prebuilt", new, "--baseline", baseline).stdout
            )

    def test_a_wrong_result_or_a_bad_baseline_fails_the_run_and_says_why(self):
        wrong = self.bench("--prebuilt", self.build_folder("new", 2, "wrong"))
        self.assertEqual((wrong.returncode, "WRONG" in wrong.stdout), (1, True))
        (self.folder / "other.csv").write_text("a,b\n1,2\n")
        self.assertIn("Give a file that --out wrote", self.bench("--baseline", self.folder / "other.csv").stderr)
