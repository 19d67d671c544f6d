"""The most expensive requests that a call's limits admit, made from its descriptor alone."""

import json
from typing import Any, Iterator, NamedTuple

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor

# One character of three bytes, which Unicode's normal forms turn into eighteen.
LIGATURE = "\ufdfa"
# Field 1000, which no message has: as an empty string, and as the two ends of a group.
_UNKNOWN, _GROUP_START, _GROUP_END = b"\xc2\x3e\x00", b"\xc3\x3e", b"\xc4\x3e"
# What is left for the rest of a request, and for the lengths of the messages around a field.
_SPARE_BYTES, _SPARE_FIELDS = 400, 30


class Limits(NamedTuple):
    size: int
    fields: int


class Body(NamedTuple):
    name: str
    data: bytes
    is_json: bool = False


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def _field(number: int, content: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _paths(message: Any, above: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    for field in message.fields:
        yield (*above, field)
        if field.message_type:
            yield from _paths(field.message_type, (*above, field))


def _is_list(field: Any) -> bool:
    return bool(field.is_repeated if hasattr(field, "is_repeated")
                else field.label == FieldDescriptor.LABEL_REPEATED)


def padded(request: Any, limits: Limits) -> bytes:
    """`request`, and then as many unknown fields as it may have, and as many bytes."""
    count = min(limits.fields - _SPARE_FIELDS, limits.size // 6)
    filling = bytes(limits.size - _SPARE_BYTES - len(_UNKNOWN) * count)
    return bytes(request.SerializeToString() + _UNKNOWN * count + _field(1000, filling))


def spaced(request: Any, limits: Limits) -> bytes:
    """`request` in JSON, which may have twice the bytes."""
    return str(json_format.MessageToJson(request))[:-1].encode().ljust(2 * limits.size - 1) + b"}"


def worst_bodies(request: Any, limits: Limits) -> Iterator[Body]:
    """Each is `request` with one thing taken to the limits."""
    room, count = limits.size - _SPARE_BYTES, limits.fields - _SPARE_FIELDS
    plain = request.SerializeToString()
    yield Body("padding", padded(request, limits))
    yield Body("spaces", spaced(request, limits), True)
    depth = min(count // 2, room // 4)
    yield Body("groups", plain + _GROUP_START * depth + _GROUP_END * depth)
    yield Body("brackets", b'{"a":' + b"[" * count + b"]" * count + b"}", True)

    def binary(path: tuple[Any, ...], content: bytes) -> bytes:
        for outer in reversed(path[:-1]):
            content = _field(outer.number, content)
        return bytes(plain + content)

    def in_json(path: tuple[Any, ...], value: Any) -> bytes:
        for field in reversed(path):
            value = {field.json_name: [value] if _is_list(field) and field != path[-1] else value}
        return json.dumps({**json_format.MessageToDict(request), **value},
                          ensure_ascii=False, separators=",:").encode()

    texts = 0
    for path in _paths(request.DESCRIPTOR):
        field, name = path[-1], ".".join(each.name for each in path)
        is_text = field.type in (field.TYPE_STRING, field.TYPE_BYTES)
        if is_text:
            yield Body(f"long {name}", binary(path, _field(field.number,
                                                           LIGATURE.encode() * (room // 3))))
            # JSON's parser treats all text alike.
            if (texts := texts + 1) == 1 and not _is_list(field):
                yield Body(f"long {name} in JSON", in_json(path, LIGATURE * (room // 3)), True)
        if _is_list(field) and is_text:
            entry = _field(field.number, LIGATURE.encode() * 32)
            yield Body(f"many long {name}", binary(path, entry * min(count, room // len(entry))))
        if _is_list(field) and (is_text or field.message_type):
            entries = min(count, room // 3)
            yield Body(f"many empty {name}", binary(path, _field(field.number, b"") * entries))
        if _is_list(field) and field.message_type:
            yield Body(f"many empty {name} in JSON", in_json(path, [{}] * entries), True)
        if field.message_type and field.message_type.name == "FieldMask":
            yield Body(f"a folded {name}",
                       in_json(path, "a" * room + "(" + "b," * (room // 2 - 2) + "b)"), True)
            yield Body(f"a long {name}", in_json(path, "a," * (room - 1) + "a"), True)
