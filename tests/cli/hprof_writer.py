"""Writes HPROF files byte by byte, for tests. Nothing is checked, so a test can write a wrong one."""

from collections.abc import Sequence
from dataclasses import dataclass

REFERENCE, BOOLEAN, CHAR, FLOAT, DOUBLE, BYTE, SHORT, INT, LONG = 2, 4, 5, 6, 7, 8, 9, 10, 11
WIDTHS = {BOOLEAN: 1, CHAR: 2, FLOAT: 4, DOUBLE: 8, BYTE: 1, SHORT: 2, INT: 4, LONG: 8}
STRING, LOAD_CLASS, WHOLE_DUMP, SEGMENT, END_OF_DUMP = 0x01, 0x02, 0x0C, 0x1C, 0x2C

Value = tuple[int, int]  # A basic type and a value of it.


def number(value: int, width: int) -> bytes:
    return value.to_bytes(width, "big")


def record(tag: int, body: bytes = b"", length: int | None = None) -> bytes:
    return bytes([tag]) + bytes(4) + number(len(body) if length is None else length, 4) + body


@dataclass(frozen=True)
class Writer:
    id_size: int = 8

    def header(self, version: str = "1.0.2") -> bytes:
        return f"JAVA PROFILE {version}\0".encode() + number(self.id_size, 4) + bytes(8)

    def dump(self, *sub_records: bytes, names: Sequence[bytes] = ()) -> bytes:
        """A whole file, with one segment."""
        return self.header() + b"".join(names) + record(SEGMENT, b"".join(sub_records)) + record(END_OF_DUMP)

    def string(self, own: int, text: str) -> bytes:
        return record(STRING, self.ids(own) + text.encode())

    def load_class(self, own: int, name: int) -> bytes:
        return record(LOAD_CLASS, bytes(4) + self.ids(own) + bytes(4) + self.ids(name))

    def ids(self, *ids: int) -> bytes:
        return b"".join(number(one, self.id_size) for one in ids)

    def value(self, kind: int, value: int) -> bytes:
        return number(value, WIDTHS.get(kind, self.id_size))

    def root(self, target: int, tag: int = 0xFF, trailing: int = 0) -> bytes:
        return bytes([tag]) + self.ids(target) + b"\xee" * trailing

    def class_dump(self, own: int, superclass: int = 0, fields: Sequence[int] = (),
                   statics: Sequence[Value] = (), constants: Sequence[Value] = (),
                   loader_signers_domain: Sequence[int] = (0, 0, 0), reserved: int = 0,
                   field_names: Sequence[int] = ()) -> bytes:
        def table(key_size: int, entries: list[bytes]) -> bytes:
            return number(len(entries), 2) + b"".join(bytes(key_size) + entry for entry in entries)

        def typed(values: Sequence[Value]) -> list[bytes]:
            return [bytes([kind]) + self.value(kind, value) for kind, value in values]

        misleading_instance_size = number(0x7FFFFFFF, 4)
        return (self.begin(0x20, own) + self.ids(superclass, *loader_signers_domain, reserved, reserved)
                + misleading_instance_size + table(2, typed(constants)) + table(self.id_size, typed(statics))
                + table(0, [self.ids(name) + bytes([kind])
                            for name, kind in zip(field_names or [0] * len(fields), fields)]))

    def instance(self, own: int, of_class: int, *values: Value) -> bytes:
        body = b"".join(self.value(*value) for value in values)
        return self.begin(0x21, own) + self.ids(of_class) + number(len(body), 4) + body

    def object_array(self, own: int, *elements: int, length: int | None = None) -> bytes:
        written = len(elements) if length is None else length
        return self.begin(0x22, own) + number(written, 4) + self.ids(0, *elements)

    def primitive_array(self, own: int, kind: int = BYTE, values: bytes = b"", length: int | None = None,
                        tag: int = 0x23) -> bytes:
        written = len(values) // WIDTHS[kind] if length is None else length
        return self.begin(tag, own) + number(written, 4) + bytes([kind]) + values

    def begin(self, tag: int, own: int) -> bytes:
        return bytes([tag]) + self.ids(own) + bytes(4)
