#!/usr/bin/env python3
"""Records the samples in tests/fixtures/logs again, from real JVMs.

A sample's first line says how it is made: "# jdk8 SCENARIO FLAGS...". To add one, write that line alone.
"""
import argparse
import subprocess
import tempfile
from pathlib import Path

from record_behaviour import scenario_flags

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parents[1] / "tests" / "fixtures"
JDKS = ("jdk7", "jdk8", "jdk17")


def command_for(heading: str, homes: dict[str, Path], classes: str) -> list[str]:
    _, jdk, name, *log_flags = heading.split()
    scenario = FIXTURES / "scenarios" / f"{name}.gcs"
    flags = scenario_flags(scenario)
    if jdk == "jdk17":
        flags = [flag for flag in flags if flag != "-XX:+UseParallelOldGC"]
        flags.append("--add-opens=java.base/java.lang.ref=ALL-UNNAMED")
    return [str(homes[jdk] / "bin" / "java"), "-Xint", "-XX:-UsePerfData", *flags, *log_flags,
            "-cp", classes, "Replay", str(scenario)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for jdk in JDKS:
        parser.add_argument(jdk, type=Path, help="its home folder")
    homes: dict[str, Path] = vars(parser.parse_args())
    for home in homes.values():
        if not (home / "bin" / "java").is_file():
            parser.error(f"there is no bin/java under {home}")

    with tempfile.TemporaryDirectory() as classes:
        subprocess.run([homes["jdk7"] / "bin" / "javac", "-d", classes, HERE / "Replay.java"], check=True)
        for sample in sorted((FIXTURES / "logs").glob("*.log")):
            heading = sample.read_text().splitlines()[0]
            log = subprocess.check_output(command_for(heading, homes, classes), text=True)
            sample.write_text(f"{heading}\n{log}")


if __name__ == "__main__":
    main()
