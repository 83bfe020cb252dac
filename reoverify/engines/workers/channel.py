"""Messages between two processes, over a pair of pipes."""

import io
import os
import pickle
from dataclasses import fields
from typing import Any, Literal, NamedTuple, get_args

from ...model.network import Network

Kind = Literal["start", "call", "visit", "progress", "result", "error"]
_KINDS: tuple[Kind, ...] = get_args(Kind)
_LENGTH_BYTES = 8


class Message(NamedTuple):
    kind: Kind
    pickled: bytes

    @classmethod
    def of(cls, kind: Kind, content: object) -> "Message":
        return cls(kind, _pickled(content))

    @property
    def content(self) -> Any:
        return pickle.loads(self.pickled)


class Channel(NamedTuple):
    """On bare descriptors, since a forked process could inherit the lock of a buffer."""

    incoming: int
    outgoing: int

    def send(self, kind: Kind, content: object) -> None:
        self.post(Message.of(kind, content))

    def post(self, message: Message) -> None:
        kind, data = message
        left = memoryview(bytes([_KINDS.index(kind)]) + len(data).to_bytes(_LENGTH_BYTES) + data)
        while left:
            left = left[os.write(self.outgoing, left) :]

    def receive(self) -> Message:
        """Raises EOFError once the other side is gone."""
        head = self._read(1 + _LENGTH_BYTES)
        return Message(_KINDS[head[0]], self._read(int.from_bytes(head[1:])))

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (more := os.read(self.incoming, min(size - len(data), 1 << 20))):
                raise EOFError
            data += more
        return bytes(data)


def _without_definitions(_: object, item: object) -> Any:
    """A file's functions are only needed to read formulas, and may hold parsers."""
    if not isinstance(item, Network):
        return NotImplemented
    return (
        object.__new__,
        (type(item),),
        {one.name: getattr(item, one.name) for one in fields(item)} | {"definitions": {}},
    )


class _Quick(pickle.Pickler):
    reducer_override = _without_definitions


class _Deep(pickle._Pickler):
    """From Python 3.12 on, the pickler in C nests less deeply than our expressions may."""

    reducer_override = _without_definitions


def _pickled(content: object) -> bytes:
    try:
        _Quick(data := io.BytesIO()).dump(content)
    except RecursionError:
        _Deep(data := io.BytesIO()).dump(content)
    return data.getvalue()
