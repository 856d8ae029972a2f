"""What surrounds a packed message: a magic number, a version, its settings and a checksum."""

from __future__ import annotations

import struct
import zlib
from typing import NamedTuple

from grambits.errors import GrambitsError
from grambits.tokens import Unit

MAGIC = b"\x89GBZ"
VERSION = 1

_SETTINGS: list[tuple[Unit, bool]] = [
    (unit, adaptive) for unit in ("words", "text", "chars") for adaptive in (False, True)
]
_FRONT = struct.Struct("4sBB")
_CHECKSUM = struct.Struct("<I")


class Envelope(NamedTuple):
    unit: Unit
    adaptive: bool
    message: bytes


def damaged() -> GrambitsError:
    return GrambitsError("the packed file is cut short or damaged", "copy it or pack it again")


def seal(envelope: Envelope) -> bytes:
    settings = _SETTINGS.index((envelope.unit, envelope.adaptive))
    content = _FRONT.pack(MAGIC, VERSION, settings) + envelope.message
    return content + _CHECKSUM.pack(zlib.crc32(content))


def unseal(data: bytes) -> Envelope:
    if not data.startswith(MAGIC):
        raise GrambitsError("this is not a packed corpus", "make one with `grambits pack`")
    if len(data) < _FRONT.size + _CHECKSUM.size:
        raise damaged()
    _, version, settings = _FRONT.unpack_from(data)
    if version > VERSION:
        cause = f"the file has version {version} of the packed format, or is damaged"
        raise GrambitsError(cause, "use a later grambits")
    content, checksum = data[: -_CHECKSUM.size], data[-_CHECKSUM.size :]
    intact = checksum == _CHECKSUM.pack(zlib.crc32(content))
    if not intact or version == 0 or settings >= len(_SETTINGS):
        raise damaged()
    unit, adaptive = _SETTINGS[settings]
    return Envelope(unit, adaptive, content[_FRONT.size :])
