#!/usr/bin/env python3
"""Writes the lists of names in core/flags again, from what real JVMs list."""
import argparse
import re
import subprocess
import textwrap
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "core/flags"
HEADING = """\
// The -XX: flags of {} on x86-64 Linux. "+Name" is a switch, and "Name=" takes a value.
// Made by scripts/hotspot/record_flag_names.py.
"""


def flags_of(home: Path) -> set[str]:
    listing = subprocess.run([home / "bin/java", "-XX:+UnlockDiagnosticVMOptions",
                              "-XX:+UnlockExperimentalVMOptions", "-XX:+PrintFlagsFinal", "-version"],
                             capture_output=True, text=True, check=True).stdout
    return {f"+{name}" if kind == "bool" else f"{name}="
            for kind, name in re.findall(r"^ *(\w+) +(\w+) *:?=", listing, re.MULTILINE)}


def constant(name: str, flags: set[str]) -> str:
    lines = textwrap.fill(" ".join(sorted(flags)), 110)
    return f'\nconstexpr std::string_view {name} = R"(\n{lines}\n)";\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jdk8", type=Path)
    parser.add_argument("--jdk7", type=Path, help="for jvm_flag_names.inc")
    parser.add_argument("--later", type=Path, nargs="+", help="11, 17, 21 and 25, for later_flag_names.inc")
    options = parser.parse_args()
    if not options.jdk7 and not options.later:
        parser.error("give --jdk7, --later or both")
    jdk8 = flags_of(options.jdk8)
    if options.jdk7:
        jdk7 = flags_of(options.jdk7)
        (FOLDER / "jvm_flag_names.inc").write_text(
            HEADING.format("OpenJDK 7 and 8") + constant("kInBoth", jdk7 & jdk8) +
            constant("kInJdk7Only", jdk7 - jdk8) + constant("kInJdk8Only", jdk8 - jdk7))
    if options.later:
        later = {flag for home in options.later for flag in flags_of(home)}
        (FOLDER / "later_flag_names.inc").write_text(
            HEADING.format("OpenJDK 11, 17, 21 and 25") + constant("kInLaterJdks", later - jdk8))


if __name__ == "__main__":
    main()
