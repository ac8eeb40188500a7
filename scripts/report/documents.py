"""Opens the JSON files of a study, and checks their numbers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .model import Json
from .statistics import Array
from .upgrade import upgrade_plan, upgrade_result

SCHEMA = 1


class BadInput(Exception):
    """Names the file and the cause."""


@contextmanager
def document_at(path: Path) -> Iterator[Json]:
    """Whatever is wrong with the file, here or in the block, becomes BadInput."""
    try:
        document = json.loads(path.read_bytes())
        if document["schema"] != SCHEMA:
            raise BadInput(
                f"{path}: its schema is {document['schema']!r}, and this gclab reads {SCHEMA}; "
                "use the gclab that wrote it"
            )
        if "collections" in document:
            upgrade_result(document)
        elif "cells" in document:
            upgrade_plan(document)
        yield document
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except KeyError as error:
        raise BadInput(f"{path}: damaged: it lacks the key {error}") from None
    except (ArithmeticError, AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise BadInput(f"{path}: damaged: {error}") from None


def number(value: Any) -> float:
    if isinstance(value, (int, float)) and -1e-6 < value < 1e30:
        return max(value, 0)
    raise ValueError(f"{value!r} is not a count, size or time")


def positive(value: Any) -> float | None:
    return None if value is None else number(value) or None


def rows(values: Any, width: int) -> Array:
    table = np.array(values, dtype=float).reshape(len(values), width)
    if not np.isfinite(table).all():
        raise ValueError("a count, size or time is not a number")
    return table
