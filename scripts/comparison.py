"""What the comparisons with HotSpot share: the JDKs, the flags that make timing fair, and the options."""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Each collector's flag, and the last JDK on which that flag alone selects it.
COLLECTORS = {
    "serial": ("-XX:+UseSerialGC", math.inf),
    "parnew": ("-XX:+UseParNewGC", 8),
    "parallel": ("-XX:+UseParallelGC", math.inf),
    "cms": ("-XX:+UseConcMarkSweepGC", 13),
    "g1": ("-XX:+UseG1GC", math.inf),
}
NO_EXTRA_SCAVENGE = "-XX:-ScavengeBeforeFullGC"
# These would add flags to one side only.
JVM_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS")


class Failure(Exception):
    """A command that gave no usable result."""


def execute(command: Sequence[object], timeout: float) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    environment = {name: value for name, value in os.environ.items() if name not in JVM_VARIABLES}
    try:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False,
                              stdin=subprocess.DEVNULL, timeout=timeout, env=environment)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from None
    if done.returncode != 0:
        output = (done.stdout + done.stderr).strip()
        raise Failure(f"exit {done.returncode}: {' '.join(words)}\n{output[-600:]}")
    return done


def fair_flags(collector: str, threads: int) -> list[str]:
    """Both sides get these."""
    return [COLLECTORS[collector][0], f"-XX:ParallelGCThreads={threads}", "-XX:-UseAdaptiveSizePolicy",
            "-XX:+AlwaysPreTouch", "-XX:+UseTransparentHugePages", NO_EXTRA_SCAVENGE]


@dataclass(frozen=True)
class Jvm:
    label: str
    home: Path
    version: int
    compact_headers: bool = False

    def has(self, collector: str) -> bool:
        return self.version <= COLLECTORS[collector][1]

    def adapt(self, flags: Iterable[str]) -> list[str]:
        """The flags that mean to this JVM what `flags` mean to JDK 8."""
        adapted = [flag for flag in flags if flag != NO_EXTRA_SCAVENGE or self.version < 23]
        if self.version >= 9:
            adapted.append("-XX:-UseDynamicNumberOfGCThreads")
        if self.compact_headers:
            adapted.append("-XX:+UseCompactObjectHeaders")
        return adapted


def find_jvms(homes: Iterable[Path]) -> list[Jvm]:
    """JDK 25 and later compete twice, the second time with compact headers."""
    jvms: list[Jvm] = []
    for number, home in enumerate(homes, 1):
        match = re.search(r'version "(?:1\.)?(\d+)', execute([home / "bin/java", "-version"], 120).stderr)
        if not match or int(match[1]) < 8:
            raise Failure(f"{home} is not JDK 8 or later")
        version = int(match[1])
        label = f"jdk{version}" + (f"#{number}" if any(jvm.version == version for jvm in jvms) else "")
        jvms.append(Jvm(label, home, version))
        if version >= 25:
            jvms.append(Jvm(label + "c", home, version, compact_headers=True))
    return jvms


def names_from(known: Iterable[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = list(dict.fromkeys(text.split(",")))
        if not set(chosen) <= set(known):
            raise argparse.ArgumentTypeError(f"choose from {','.join(known)}")
        return chosen
    return parse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_timing_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds the options that every comparison has to the parser's own."""
    cpus = len(os.sched_getaffinity(0))
    add = parser.add_argument
    add("--gclab", default=ROOT / "build/release/bin/gclab", metavar="PATH",
        help="default: the release build's")
    add("--threads", type=positive, default=min(cpus, 8 + (cpus - 8) * 5 // 8), metavar="N",
        help="ParallelGCThreads (default: %(default)s)")
    add("--runs", type=positive, default=3, metavar="N", help="runs per median (default: 3)")
    add("--timeout", type=positive, default=600, metavar="SECONDS", help="per run (default: 600)")
    add("--json", type=Path, metavar="OUT", help="also write every run, median and ratio here")
    options = parser.parse_args()
    if not shutil.which(options.gclab):
        parser.error(f"{options.gclab} is not an executable; scripts/run builds one")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"{options.json.parent} is not a directory")
    return options


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """The same for a comparison with HotSpot."""
    add = parser.add_argument
    add("--jdk", type=Path, metavar="HOME", action="append", help="repeatable (default: $JAVA_HOME)")
    add("--collectors", type=names_from(COLLECTORS), default=list(COLLECTORS), metavar="A,B")
    options = parse_timing_options(parser)
    if not options.jdk:
        if not os.environ.get("JAVA_HOME"):
            parser.error("give --jdk or set JAVA_HOME")
        options.jdk = [Path(os.environ["JAVA_HOME"])]
    return options


def write_report(options: argparse.Namespace, **contents: object) -> None:
    """If --json asks for one."""
    if options.json:
        report = {"schema": 1, "threads": options.threads, "runs": options.runs, **contents}
        options.json.write_text(json.dumps(report, indent=1) + "\n")


def comparable(collectors: Sequence[str], jvms: Sequence[Jvm]) -> list[str]:
    """Those of the collectors that one of the JVMs has. It says which it leaves out."""
    kept = [collector for collector in collectors if any(jvm.has(collector) for jvm in jvms)]
    if not kept:
        raise Failure(f"none of the JDKs has {' or '.join(collectors)}")
    for collector in collectors:
        if collector not in kept:
            print(f"skipping {collector}: none of the JDKs has it")
    return kept
