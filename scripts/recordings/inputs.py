"""Makes what the commands of programs.toml read.

Invariant: the inputs depend only on the installed packages, so a recording and a later run do the same work.
"""

import random
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
WORDS = """the a of to in and each every young old heap object thread pause card region root queue
survivor worker copies marks scans keeps frees finds moves before after while until never often small large
live dead""".split()
ARTICLES = 44
CUSTOMERS, PRODUCTS, ORDERS = 30000, 20000, 5000


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(WORDS, k=count))


def article(chance: random.Random) -> Iterator[str]:
    """DocBook, with no DOCTYPE for a parser to fetch."""
    yield f"<article><title>{words(chance, 5)}</title>"
    sections = chance.randint(3, 8)
    for section in range(sections):
        yield f'<section id="s{section}"><title>{words(chance, 4)}</title>'
        for _ in range(chance.randint(2, 6)):
            yield f"<para>{words(chance, 40)} <emphasis>{words(chance, 2)}</emphasis> {words(chance, 20)}"
            yield f'<xref linkend="s{chance.randrange(sections)}"/>.</para>'
        yield "<itemizedlist>"
        for _ in range(chance.randint(2, 5)):
            yield f"<listitem><para>{words(chance, 12)}</para></listitem>"
        yield "</itemizedlist></section>"
    yield "</article>"


def shop(chance: random.Random) -> Iterator[str]:
    """SQL: the schema and its stock, and then a transaction for each order, with a report now and then."""
    yield (PROGRAMS / "shop.sql").read_text()
    for customer in range(CUSTOMERS):
        yield f"INSERT INTO customers VALUES ({customer}, '{words(chance, 2)}', '{words(chance, 6)}', 0);"
    for product in range(PRODUCTS):
        name, price = words(chance, 4), chance.randint(1, 99)
        yield f"INSERT INTO products VALUES ({product}, '{name}', {price}.95, 1000);"
    for order in range(ORDERS):
        customer = chance.randrange(CUSTOMERS)
        yield f"INSERT INTO orders VALUES ({order}, {customer}, FALSE);"
        for product in chance.sample(range(PRODUCTS), chance.randint(1, 4)):
            yield f"INSERT INTO items VALUES ({order}, {product}, 1);"
            yield f"UPDATE products SET stock = stock - 1 WHERE id = {product};"
        yield f"UPDATE customers SET bought = bought + 1 WHERE id = {customer};"
        if order % 1000 == 999:
            yield "UPDATE orders SET shipped = TRUE WHERE NOT shipped;"
            yield "SELECT * FROM best_sellers;"
        yield "COMMIT;"


def write(file: Path, lines: Iterator[str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(lines) + "\n")


def make(folder: Path) -> None:
    for number in range(ARTICLES):
        write(folder / f"articles/{number:02}.xml", article(random.Random(number)))
    write(folder / "shop.sql", shop(random.Random(0)))
    with zipfile.ZipFile("/usr/share/openjfx/lib/src.zip") as javafx:
        javafx.extractall(folder / "javafx")
    with zipfile.ZipFile("/usr/share/java/jython.jar") as jython:
        jython.extractall(folder, [name for name in jython.namelist() if name.endswith(".py")])
    for script in "cross_reference.jy", "minify.js":
        shutil.copy(PROGRAMS / script, folder)
