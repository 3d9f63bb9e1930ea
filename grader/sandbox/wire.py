"""Plain data as bytes, in both directions between the judge and a sandbox.

A frame is two lengths, a JSON tree, and the raw bytes of its arrays in the order in which the tree
mentions them. In the tree every list starts with a tag. Decoding trusts nothing and allocates only
in proportion to the bytes that really arrived.
"""

import json
import math
import struct
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

HEADER = struct.Struct("<II")
MAX_TREE_BYTES = 4 << 20
MAX_ARRAY_BYTES = 16 << 20
MAX_CONTAINERS = 200_000
MAX_DEPTH = 64
_MAX_SAME_HASH = 256

_SCALARS = {type(None), bool, int, float, str}
_TAGS: dict[type, str] = {list: "list", tuple: "tuple", set: "set", frozenset: "set"}
_BUILDERS: dict[str, Callable[[Any], Any]] = {"list": list, "tuple": tuple}
_DTYPES = {dtype.str: dtype for dtype in map(np.dtype, "?bhilqBHILQefdFD")}
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_scan = json.JSONDecoder().raw_decode


class Malformed(ValueError):
    """The bytes are not a frame, or the value cannot be made into one."""


class Ref(NamedTuple):
    """Names a function or object that stays in its own process. The other side gets only this."""

    key: str
    label: str


def refuse(value: Any) -> Any:
    """For `convert` or `resolve`, where only plain data may pass."""
    raise Malformed(f"a {type(value).__name__} is not plain data")


def encode(value: Any, convert: Callable[[Any], Any] = refuse) -> bytes:
    """Make a frame. `convert` turns anything but plain data into plain data or a `Ref`."""
    arrays: list[bytes] = []
    tree = _dumps(_pack(value, arrays, convert, 0)).encode()
    raw = b"".join(arrays)
    return HEADER.pack(len(tree), len(raw)) + tree + raw


def _pack(value: Any, arrays: list[bytes], convert: Callable[[Any], Any], depth: int) -> Any:
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is np.ndarray and value.dtype.str in _DTYPES:
        arrays.append(value.tobytes())
        return ["array", value.dtype.str, *value.shape]
    if depth > MAX_DEPTH:
        raise Malformed(f"it is nested more than {MAX_DEPTH} deep")
    depth += 1
    if kind in _TAGS:
        return [_TAGS[kind], *[_pack(item, arrays, convert, depth) for item in value]]
    if kind is dict:
        if set(map(type, value)) <= {str}:
            return {key: _pack(item, arrays, convert, depth) for key, item in value.items()}
        return ["dict", *[_pack(pair, arrays, convert, depth) for pair in value.items()]]
    if kind is np.ndarray:
        items = _pack(value.ravel().tolist(), arrays, convert, depth)
        return ["items", value.dtype.kind == "U", list(value.shape), items]
    if kind is Ref:
        return ["ref", *value]
    if kind is complex:
        return ["complex", value.real, value.imag]
    if kind is bytes:
        return ["bytes", value.hex()]
    if kind.__module__ == "numpy" and isinstance(value, np.generic):
        plain = float(value) if isinstance(value, np.floating) else value.item()
        return _pack(plain, arrays, convert, depth)
    return _pack(convert(value), arrays, convert, depth)


def frame_size(start: bytes | bytearray, *, trusted: bool = False) -> int:
    """The length of the frame that begins with these bytes."""
    tree, raw = HEADER.unpack_from(start)
    if not trusted and (tree > MAX_TREE_BYTES or raw > MAX_ARRAY_BYTES):
        raise Malformed("it is too large")
    return int(HEADER.size + tree + raw)


def decode(frame: bytes, resolve: Callable[[Ref], Any] = refuse, *, trusted: bool = False) -> Any:
    """Read a frame. `resolve` is given each `Ref`, and returns what takes its place."""
    try:
        if frame_size(frame, trusted=trusted) != len(frame):
            raise Malformed("its length is wrong")
        end = HEADER.size + HEADER.unpack_from(frame)[0]
        tree = frame[HEADER.size : end].decode()
        if not trusted and tree.count("[") + tree.count("{") > MAX_CONTAINERS:
            raise Malformed("it has too many parts")
        return _Unpacker(frame, end, resolve).unpack(_scan(tree)[0], 0)
    except Malformed:
        raise
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, struct.error):
        raise Malformed("it is not well formed") from None


class _Unpacker:
    """Builds the value that one frame's tree describes, taking each array's bytes in turn."""

    # How many more bytes may go to arrays of text, which can be far larger in memory than in the
    # frame. Past that, they stay arrays of objects.
    text_room = MAX_ARRAY_BYTES

    def __init__(self, frame: bytes, offset: int, resolve: Callable[[Ref], Any]) -> None:
        self.frame, self.offset, self.resolve = frame, offset, resolve

    def unpack(self, node: Any, depth: int) -> Any:
        kind = type(node)
        if kind in _SCALARS:
            return node
        if depth > MAX_DEPTH + 1:
            raise Malformed(f"it is nested more than {MAX_DEPTH} deep")
        depth += 1
        if kind is dict:
            return {key: self.unpack(item, depth) for key, item in node.items()}
        tag, *parts = node
        if tag == "array":
            dtype, shape = _DTYPES[parts[0]], parts[1:]
            flat = np.frombuffer(self.frame, dtype, _count(shape), self.offset)
            self.offset += flat.nbytes
            return flat.reshape(shape).copy()
        if tag in _BUILDERS:
            return _BUILDERS[tag]([self.unpack(item, depth) for item in parts])
        if tag == "set":
            return set(_as_keys([self.unpack(item, depth) for item in parts]))
        if tag == "dict":
            pairs = [self.unpack(pair, depth) for pair in parts]
            _as_keys([key for key, _ in pairs])
            return dict(pairs)
        if tag == "items":
            return self._items(parts[0], parts[1], self.unpack(parts[2], depth))
        if tag == "ref":
            return self.resolve(Ref(*map(str, parts)))
        if tag == "complex":
            return complex(*parts)
        if tag == "bytes":
            return bytes.fromhex(*parts)
        raise Malformed("it is not well formed")

    def _items(self, text: bool, shape: list[int], items: Any) -> Any:
        """An array of text or objects, which travels as a flat list of its items."""
        # `items` must be a real list. An empty array could claim a huge length at no cost in bytes.
        if type(items) is not list or _count(shape) != len(items):
            raise Malformed("an array's shape does not fit its items")
        array = np.fromiter(items, object, len(items)).reshape(shape)
        if text and set(map(type, items)) <= {str}:
            # Every item of a text array takes as much room as the longest.
            size = 4 * len(items) * max(map(len, items), default=0)
            if size <= self.text_room:
                self.text_room -= size
                return array.astype(str)
        return array


def _as_keys(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to share one hash: a set or dict of them takes quadratic time to build."""
    if len(keys) > _MAX_SAME_HASH and max(Counter(map(hash, keys)).values()) > _MAX_SAME_HASH:
        raise Malformed("too many of its keys have the same hash")
    return keys


def _count(shape: list[Any]) -> int:
    """The number of items in an array of this shape, once the shape has been checked."""
    if len(shape) > 32 or not all(type(size) is int and size >= 0 for size in shape):
        raise Malformed("an array's shape is not one")
    # An empty array of shape (10**12, 0) takes no bytes, but looping over it would never end.
    if 0 in shape and math.prod(filter(None, shape)) > MAX_CONTAINERS:
        raise Malformed("it has too many parts")
    return int(math.prod(shape))
