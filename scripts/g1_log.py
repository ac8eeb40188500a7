"""Reads the pauses from a G1 log, as -Xloggc writes it: classic under JDK 8 and gclab, and unified later."""

import re

KINDS = ("young", "mixed", "full", "remark", "cleanup")
# JDK 8 may write a concurrent phase's line into the middle of a pause's.
CONCURRENT = re.compile(r"([\d.]+: )*\[GC concurrent-.*\n")
CLASSIC = re.compile(r"\[(GC pause.*?\((?:young|mixed)\)|Full GC|GC remark|GC cleanup).*, ([\d.]+) secs\]")
UNIFIED = re.compile(r"Pause (Young \(.*?\)|Full|Remark|Cleanup) .* ([\d.]+)ms")


def pauses_in(log: str) -> dict[str, list[float]]:
    """Their seconds, by kind."""
    pauses: dict[str, list[float]] = {kind: [] for kind in KINDS}
    for pattern, per_second in ((CLASSIC, 1), (UNIFIED, 1000)):
        for title, time in pattern.findall(CONCURRENT.sub("", log)):
            words = title.lower().replace("prepare mixed", "")
            pauses[next(kind for kind in reversed(KINDS) if kind in words)].append(float(time) / per_second)
    return pauses
