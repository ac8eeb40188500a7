"""Replaces a set of files together: none is touched until all have been written beside their places."""

import errno
import os
import secrets
import shutil
import signal
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

INTERRUPTS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


def write_draft(draft: Path, target: Path, content: bytes) -> None:
    if target.exists() and not target.is_file():
        raise OSError(errno.ENOTSUP, "it is no regular file")
    draft.write_bytes(content)
    if target.exists():
        shutil.copymode(target, draft)


@contextmanager
def drafted(files: Mapping[Path, bytes]) -> Iterator[dict[Path, Path]]:
    """Gives each draft's target. Interrupts wait until no draft is left."""
    with ExitStack() as undo:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, INTERRUPTS)
        undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        targets = {}
        for path, content in files.items():
            target = Path(os.path.realpath(path))  # A link keeps pointing at it.
            draft = target.with_name(f".gclab-{secrets.token_hex(8)}.tmp")
            targets[draft] = target
            undo.callback(discard, draft)
            try:
                write_draft(draft, target, content)
            except OSError as error:
                raise OSError(error.errno, error.strerror, path) from None
        yield targets


def discard(draft: Path) -> None:
    if os.path.exists(draft):  # On a read-only disk, even removing nothing fails.
        draft.unlink()


def try_out(paths: Iterable[Path]) -> None:
    """Raises OSError now, rather than after the work."""
    with drafted(dict.fromkeys(paths, b"\n")):
        pass


def replace_all(files: Mapping[Path, bytes], stale: Iterable[Path]) -> None:
    """In the order given."""
    with drafted(files) as targets:
        for path in stale:
            path.unlink(missing_ok=True)
        for draft, target in targets.items():
            draft.replace(target)
