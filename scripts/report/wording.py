"""Numbers and lists as text."""

from collections.abc import Callable, Iterable, Mapping

from .statistics import Estimate

NOTHING = "–"


def printable(text: str) -> str:
    """One line that a terminal and XML can hold."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def digits(value: float | None) -> str:
    """Three of them from 1 up, and two below. Extremes have an exponent. No comma, as that parts bounds."""
    if value is None:
        return NOTHING
    rounded = abs(float(f"{value:.3g}"))
    if rounded and not 0.001 <= rounded < 1e5:
        return f"{value:.1e}".replace("e+", "e").replace("e0", "e").replace("e-0", "e-")
    decimals = sum(rounded < limit for limit in (100, 10, 0.1)) + (0 < rounded < 0.01)
    return f"{value:.{decimals}f}"


def unit_of(seconds: float) -> tuple[float, str]:
    return (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 or seconds == 0 else (1e6, "µs")


def time(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    factor, unit = unit_of(seconds)
    return f"{digits(seconds * factor)} {unit}" if seconds else "0"


def size(count: float) -> str:
    power = min(4, max(0, (int(count).bit_length() - 1) // 10))
    return f"{count / 1024 ** power:.4g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def percent(part: float | None) -> str:
    if part is None:
        return NOTHING
    return f"{part:.1%}" if 0.0005 < abs(part) < 0.0095 else f"{round(100 * part)}%"


def mean_time(found: Estimate | None) -> str:
    if found is None or found.high is None or not found.mean:
        return time(found.mean if found else None)
    factor, unit = unit_of(found.mean)
    return f"{digits(found.mean * factor)} ± {digits((found.high - found.mean) * factor)} {unit}"


def interval(found: Estimate, spell: Callable[[float], str] = percent) -> str:
    """What follows a figure in a headline."""
    if found.low is None or found.high is None:
        return "(one sample, so no interval)"
    return f"[{spell(found.low)}, {spell(found.high)}]"


def share(found: Estimate) -> str:
    return f"{percent(found.mean)} {interval(found)}"


def times(found: Estimate | None) -> str:
    if found is None:
        return NOTHING
    return f"{digits(found.mean)}×" + (f" [{digits(found.low)}, {digits(found.high)}]" if found.high else "")


def judged(found: Estimate | None) -> str:
    return times(found) + (", no measurable difference" if found and found.contains(1) else "")


def count(amount: float, noun: str) -> str:
    return f"{amount:,.0f} {noun}{'' if amount == 1 else 's'}"


def amount(value: float) -> str:
    """A large count, such as 1.20 G."""
    power = min(4, (len(f"{value:.0f}") - 1) // 3)
    return f"{digits(value / 1000**power)} {' kMGT'[power]}" if power else f"{value:.0f}"


def options(values: Mapping[str, float]) -> list[str]:
    """Of a workload."""
    return [
        count(value, "mutator") if key == "mutators" else f"{key} {str(value).removesuffix('.0')}"
        for key, value in values.items()
    ]


def short(digest: str) -> str:
    return digest[:7]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listing(items: Iterable[object], most: int = 8) -> str:
    words = list(dict.fromkeys(map(str, items)))
    if len(words) > most:
        shown = most - 1
        words[shown:] = [f"{len(words) - shown} more"]
    comma = "; " if len(words) > 2 and any(", " in word for word in words) else ", "
    return f"{comma.strip(', ')} and ".join(filter(None, [comma.join(words[:-1]), *words[-1:]]))
