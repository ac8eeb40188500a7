"""Runs the executable that the environment variable GCLAB names."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

GCLAB = os.environ["GCLAB"]
ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
# Fits every workload, and still gives young collections.
SMALL = ("--scale", "0.02", "-Xms32m", "-Xmx32m", "-Xmn4m")
WIDTHS = ("-XX:+UseCompressedOops", "-XX:-UseCompressedOops")
VERIFY = ("-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC")
WORKLOADS = json.loads((ROOT / "bench" / "workloads" / "workloads.json").read_text())
IS_SAMPLED = bool(os.environ.get("GCLAB_TEST_SAMPLE"))


def sampled(cases):
    """Every fifth of many like cases where GCLAB_TEST_SAMPLE is set, as it is under the sanitizers."""
    return list(cases)[::5 if IS_SAMPLED else 1]


def plugin(name):
    """The option that loads one of examples/ or tests/plugins/, from the same build."""
    return "--plugin", str(Path(GCLAB).parents[1] / "lib" / f"lib{name}.so")


def hotspot_script(name):
    """A module of scripts/hotspot."""
    sys.path.append(str(ROOT / "scripts" / "hotspot"))
    return importlib.import_module(name)


def checksum_of(workload, scale, mutators, work=1):
    """As its Java twin gives it, with seed 1."""
    return next(known["checksum"] for known in WORKLOADS[workload]["checksums"]
                if (known["scale"], known["mutators"], known["seed"]) == (scale, mutators, 1)
                and known.get("work", 1) == work)


def gclab(*arguments, **options):
    """The finished process. `options` are those of subprocess.run."""
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
    return subprocess.run([GCLAB, *arguments], timeout=300, check=False, **(defaults | options))


def await_result(probe):
    """The first true value that it gives."""
    for _ in range(20_000):
        if value := probe():
            return value
        time.sleep(0.01)
    raise AssertionError("waited in vain")


def stat_of(pid):
    """A process's state and its parent, or None if it is gone."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return None
    return None if state == "Z" else (state, int(parent))


def children_of(process):
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return [pid for pid in pids if (stat := stat_of(pid)) and stat[1] == process.pid]


def child_of(process):
    return await_result(lambda: children_of(process))[0]


def parse_json(text):
    """As json.loads, which by itself would let NaN and Infinity pass."""
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")
    return json.loads(text, parse_constant=refuse)


class CliTest(unittest.TestCase):
    def succeed(self, *arguments, status=0, **options):
        """The finished process, which must have exited with `status`."""
        done = gclab(*arguments, **options)
        self.assertEqual(done.returncode, status, f"{arguments}\n{done.stderr}")
        return done

    def json_of(self, *arguments, status=0, **options):
        return parse_json(self.succeed(*arguments, "--json", "-", status=status, **options).stdout)

    def assert_refused(self, arguments, *phrases):
        """Exit 2, nothing on standard output, and each phrase on standard error."""
        done = self.succeed(*arguments, status=2)
        self.assertEqual(done.stdout, "")
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)

    def assert_shape(self, dump, facts):
        """`gclab shape` gives the facts that the oracle printed."""
        shape = self.json_of("shape", str(dump), "--unreachable=drop")
        for key in ("objects", "instances", "object_arrays", "primitive_arrays", "classes", "roots",
                    "reachable_objects", "reachable_references", "dangling_references", "depth"):
            self.assertEqual(shape[key], facts[key], key)
        self.assertEqual(list(shape["utilization"]), list(facts["utilization"]))
        for workers, utilization in facts["utilization"].items():
            self.assertAlmostEqual(shape["utilization"][workers], utilization, delta=1.001e-6)

    def collectors(self):
        names = [entry["name"] for entry in self.json_of("collectors")["collectors"]]
        self.assertTrue(names)
        return names

    def hotspots_collectors(self):
        return [entry["name"] for entry in self.json_of("collectors")["collectors"]
                if entry["young"] and entry["name"] != "shenandoah"]

    def scratch(self):
        """A folder that lasts as long as the test."""
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def saved(self, name, content):
        """The path of a new file that holds the text or the bytes, in a folder of its own."""
        path = self.scratch() / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)
