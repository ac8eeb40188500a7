#!/usr/bin/env python3
"""Writes core/flags/jvm_flag_names.inc again, from what real JVMs list."""
import argparse
import re
import subprocess
import textwrap
from pathlib import Path

TARGET = Path(__file__).resolve().parents[2] / "core/flags/jvm_flag_names.inc"
HEADING = """\
// The -XX: flags of OpenJDK 7 and 8 on x86-64 Linux. "+Name" is a switch, and "Name=" takes a value.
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
    parser.add_argument("jdk7", type=Path)
    parser.add_argument("jdk8", type=Path)
    options = parser.parse_args()
    jdk7, jdk8 = flags_of(options.jdk7), flags_of(options.jdk8)
    TARGET.write_text(HEADING + constant("kInBoth", jdk7 & jdk8) + constant("kInJdk7Only", jdk7 - jdk8) +
                      constant("kInJdk8Only", jdk8 - jdk7))


if __name__ == "__main__":
    main()
