"""Fills in the template of the page."""

import base64
import shlex
from pathlib import Path

import jinja2

from . import scores, wording
from .content import Report


def render(report: Report, images: dict[str, bytes]) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "listing": wording.listing,
        "digits": wording.digits,
        "capital": wording.capital,
        "command": shlex.join,
    }
    encoded = {name: base64.b64encode(svg).decode() for name, svg in images.items()}
    page = environment.get_template("page.html").render(report=report, images=encoded, scoring=scores)
    return page.encode(errors="replace")
