"""The suite's programs, as a copy of programs.toml states them, and the gclab that runs them."""

import os
import shutil
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent


def gclab() -> str:
    """With no relative path, since the programs run in the suite's folder."""
    name = os.environ.get("GCLAB") or str(HERE.parent / "run")
    return os.path.abspath(shutil.which(name) or sys.exit(f'GCLAB names "{name}", which is no command'))


def commands(study: Path, chosen: list[str]) -> dict[str, list[str]]:
    """By the program's name. To choose none is to choose all."""
    tables = tomllib.loads(study.read_text())["workload"]
    known = {Path(recording).stem: table["command"] for recording, table in tables.items()}
    for name in chosen:
        if name not in known:
            sys.exit(f'unknown program "{name}"; the suite has {", ".join(known)}')
    return {name: known[name] for name in chosen or known}
