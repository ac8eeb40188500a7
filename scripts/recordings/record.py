"""Prepares a folder and records the suite's programs in it, once record-suite.sh has installed them."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import inputs
from suite import HERE, commands, gclab


def compile_drivers(folder: Path, programs: dict[str, list[str]]) -> None:
    class_path = ":".join(words[words.index("-cp") + 1] for words in programs.values() if "-cp" in words)
    drivers = sorted((HERE / "programs").glob("*.java"))
    subprocess.run(["javac", "--release", "17", "-cp", class_path, "-d", "classes", *drivers],
                   cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="record-suite.sh", description="Records real programs as DIR/PROGRAM.gcr, unless that exists.",
        epilog="It runs $GCLAB, or else scripts/run. Afterwards, sweep DIR/programs.toml.")
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path,
                        default=HERE.parents[1] / "build/recordings", help="build/recordings by default")
    parser.add_argument("programs", metavar="PROGRAM", nargs="*", default=[], help="all by default")
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    study = HERE / "programs.toml"
    chosen = commands(study, arguments.programs)
    recorder = gclab()

    inputs.make(folder / "inputs")
    compile_drivers(folder, commands(study, []))
    shutil.copy(study, folder)
    for name, command in chosen.items():
        recording = folder / f"{name}.gcr"
        if recording.exists():
            print(f"Keeping {recording}", file=sys.stderr)
            continue
        print(f"Recording {recording}", file=sys.stderr)
        subprocess.run([recorder, "record", "--out", recording.name, "--", *command], cwd=folder, check=True)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"record-suite.sh: {error}")
