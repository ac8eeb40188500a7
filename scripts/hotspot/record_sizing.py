#!/usr/bin/env python3
"""Records heap-sizing cases from a real JDK 7 or JDK 8 (64-bit Linux); see docs/internals/testing.md.

  record_sizing.py --java-home DIR --cpus 8 -- -XX:MaxRAM=16g -XX:+UseSerialGC -Xmx1g
  record_sizing.py --java-home DIR --cases sizing.jsonl            # record again, to stdout
  record_sizing.py --java-home DIR --cases sizing.jsonl --check    # compare; exit 1 on a difference

A line of --cases needs "cpus" and "flags". Lines of the other dialect are skipped.
"""
import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Case = dict[str, Any]

COLLECTORS = {
    "Copy": "DefNew", "PCopy": "ParNew", "PSScavenge": "PSScavenge", "MSC": "Tenured", "CMS": "CMS",
    "PSMarkSweep": "PSMarkSweep", "PSParallelCompact": "ParallelCompact",
    "G1 incremental collections": "G1", "G1 stop-the-world full collections": "G1",
}
FINAL_FLAGS = ("InitialHeapSize", "MaxHeapSize", "NewSize", "MaxNewSize", "OldSize")
# Warnings about the JDK's own future or about the recording host.
DROPPED_WARNING = re.compile(r"deprecated|ThreadPriorityPolicy|[Cc]annot open (log )?file|NUMA")
# Failures of the host or of Java's own start-up, not refusals of the flags.
NOT_A_REFUSAL = re.compile(
    r"GC triggered before VM initialization|java\.lang\.OutOfMemoryError|insufficient memory|"
    r"Could not reserve|maximum representable size|Unable to allocate|commit_memory|"
    r"fatal error has been detected|Exception in thread")
BANNER = re.compile(r"Error occurred during initialization of VM|Error: Could not create the Java|"
                    r"Error: A fatal exception|Picked up |.* VM warning: ")


class Unrecordable(Exception):
    """The outcome depends on the recording host, or the probe cannot run."""


class Recorder:
    def __init__(self, java_home: str, workdir: str) -> None:
        self.java = str(Path(java_home).resolve() / "bin" / "java")
        self.workdir = workdir
        self.env = {k: v for k, v in os.environ.items() if k not in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")}
        version = subprocess.run([self.java, "-version"], capture_output=True, text=True, env=self.env).stderr
        match = re.search(r'version "1\.([78])\.', version)
        if not match:
            sys.exit("need JDK 7 or JDK 8, found: " + version.partition("\n")[0])
        self.dialect = "jdk" + match.group(1)
        probe = str(Path(__file__).resolve().with_name("Sizes.java"))
        javac = [self.java + "c", "-XDignore.symbol.file", "-d", workdir, probe]
        subprocess.run(javac, check=True, env=self.env)

    def record(self, cpus: int, flags: list[str]) -> Case:
        """Returns one case: the geometry, or the message with which the JVM refuses the flags."""
        if not any(flag.startswith("-XX:MaxRAM=") for flag in flags):
            raise Unrecordable("pass -XX:MaxRAM=, or the host's memory decides the defaults")
        # JDK 7 cannot be told a CPU count, and it ignores the affinity mask.
        if self.dialect == "jdk7" and cpus < 2:
            raise Unrecordable("JDK 7 cannot be told that it has one CPU")
        before = ["-Xint", "-XX:+PrintFlagsFinal"]
        if self.dialect == "jdk8":
            before.append(f"-XX:ActiveProcessorCount={cpus}")
        if cpus > 1:
            before.append("-XX:+AlwaysActAsServerClassMachine")  # the real test reads the host's CPUID
        after = ["-XX:-AlwaysPreTouch", "-XX:+UsePerfData", "-XX:+PerfDisableSharedMem"]
        run = subprocess.run(
            [self.java, *before, *flags, *after, "-cp", self.workdir, "Sizes"],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120,
            cwd=self.workdir, env=self.env)

        case: Case = {"dialect": self.dialect, "cpus": cpus, "flags": list(flags)}
        probe = dict(re.findall(r"^@sizes ([^=]+)=(.*)$", run.stdout, re.M))
        if run.returncode != 0 or not probe:
            case["error"] = refusal(run.stdout)
            return case

        final = dict(re.findall(r"^ *\w+ (\w+) +:?= (\w+)", run.stdout, re.M))
        expect = geometry(probe, final, self.dialect)
        threads_given = any(re.match(r"-XX:ParallelGCThreads=[1-9]", flag) for flag in flags)
        if self.dialect == "jdk7" and not threads_given:
            if final["UseConcMarkSweepGC"] == "true" or final["UseParNewGC"] == "true":
                raise Unrecordable("on JDK 7, ParNew and CMS need -XX:ParallelGCThreads=")
            expect.pop("parallel_gc_threads", None)
            expect.pop("conc_gc_threads", None)
        case["expect"] = expect
        warnings = re.findall(r"VM warning: (.*)", run.stdout)
        case["warnings"] = [warning for warning in warnings if not DROPPED_WARNING.search(warning)]
        case["final_flags"] = {name: int(final[name]) for name in FINAL_FLAGS}
        return case


def read_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def refusal(output: str) -> str:
    failure = NOT_A_REFUSAL.search(output)
    if failure or "[Global flags]" in output:  # the flags are printed once the heap exists
        how = failure.group(0) if failure else "at start-up"
        raise Unrecordable(f"the JVM accepts the flags but fails: {how}")
    for line in output.splitlines():
        if line.strip() and not BANNER.match(line):
            return line.rstrip()
    raise Unrecordable("the JVM fails without a message")


def geometry(probe: dict[str, str], final: dict[str, str], dialect: str) -> Case:
    def initial(*words: str) -> int:
        pools = (key for key in probe if key.startswith("initial."))
        return next(int(probe[pool]) for pool in pools if any(word in pool for word in words))

    def maximum(path: str | int) -> int:
        return int(probe[f"sun.gc.generation.{path}.maxCapacity"])

    young, old = (COLLECTORS[probe[f"sun.gc.collector.{i}.name"]] for i in (0, 1))
    eden, survivor, tenured = initial("Eden"), initial("Survivor"), initial("Old Gen", "Tenured")
    expect: Case = {"young": young, "old": old}
    if young != "G1":
        expect.update(eden_initial=eden, eden_max=maximum("0.space.0"),
                      survivor_initial=survivor, survivor_max=maximum("0.space.1"),
                      old_initial=tenured, old_max=maximum(1))
    if dialect == "jdk7":
        expect.update(perm_initial=initial("Perm"), perm_max=maximum(2))
    expect["heap_initial"] = eden + 2 * survivor + tenured
    expect["heap_max"] = int(probe["maxMemory"]) if young == "G1" else maximum(0) + maximum(1)
    if (young, old) != ("DefNew", "Tenured"):
        expect["parallel_gc_threads"] = int(final["ParallelGCThreads"])
    if old in ("CMS", "G1"):
        expect["conc_gc_threads"] = int(final["ConcGCThreads"])
    expect["compressed_refs"] = final["UseCompressedOops"] == "true"
    expect["max_tenuring_threshold"] = int(final["MaxTenuringThreshold"])
    if young == "G1":
        expect["region_size"] = int(final["G1HeapRegionSize"])
    return expect


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--java-home", default=os.environ.get("JAVA_HOME"), help="default: $JAVA_HOME")
    parser.add_argument("--cpus", type=int, default=8)
    parser.add_argument("--cases", type=Path, help="JSON Lines file of cases")
    parser.add_argument("--check", action="store_true", help="print only the cases that differ")
    parser.add_argument("flags", nargs="*", help="JVM flags, after --")
    args = parser.parse_args()
    if not args.java_home:
        parser.error("give --java-home or set JAVA_HOME")
    if args.check and not args.cases:
        parser.error("--check needs --cases")
    cases = read_cases(args.cases) if args.cases else [{"cpus": args.cpus, "flags": args.flags}]

    failures = 0
    with tempfile.TemporaryDirectory() as workdir:
        recorder = Recorder(args.java_home, workdir)
        cases = [case for case in cases if case.get("dialect", recorder.dialect) == recorder.dialect]
        for case in cases:
            try:
                fresh = recorder.record(case["cpus"], case["flags"])
            except (Unrecordable, subprocess.TimeoutExpired) as why:
                print(f"not recorded: {' '.join(case['flags'])}: {why}", file=sys.stderr)
                failures += 1
                continue
            if "source" in case:
                fresh["source"] = case["source"]
            if args.check:
                if fresh == case:
                    continue
                failures += 1
            print(json.dumps(fresh, separators=(",", ":")), flush=True)
    print(f"{recorder.dialect}: {len(cases) - failures} of {len(cases)} cases good", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
