"""What surrounds a packed message: a magic number, a version, its settings and a checksum."""

from __future__ import annotations

import struct
import zlib
from typing import NamedTuple

from grambits.base.tokens import Unit
from grambits.corpus.tokenised import Alphabet
from grambits.errors import GrambitsError

MAGIC = b"\x89GBZ"
VERSION = 2

# The settings byte is an index into `_SETTINGS`. Version 1 has only the first six.
_UNITS: list[tuple[Unit, Alphabet]] = [
    ("words", "corpus"),
    ("text", "corpus"),
    ("chars", "corpus"),
    ("chars", "ascii"),
]
_SETTINGS = [(*unit, choices) for unit in _UNITS for choices in ("uniform", "adaptive")]
_SETTINGS += [(*unit, "auto") for unit in _UNITS]
_SETTINGS_BY_VERSION = {1: _SETTINGS[:6], 2: _SETTINGS}

_FRONT = struct.Struct("4sBB")
_CHECKSUM = struct.Struct("<I")


class Envelope(NamedTuple):
    """A message, with the settings that are needed to read it.

    If `choices` is `auto`, the message's header says which pricing it uses.
    """

    unit: Unit
    alphabet: Alphabet
    choices: str
    message: bytes


def damaged() -> GrambitsError:
    return GrambitsError("the packed file is cut short or damaged", "copy it or pack it again")


def seal(envelope: Envelope) -> bytes:
    """Return the bytes of the packed file."""
    settings = _SETTINGS.index(envelope[:3])
    content = _FRONT.pack(MAGIC, VERSION, settings) + envelope.message
    return content + _CHECKSUM.pack(zlib.crc32(content))


def unseal(data: bytes) -> Envelope:
    """Return the content of a packed file. Raise an error if it is not one, or is damaged."""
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
    if not intact or settings >= len(_SETTINGS_BY_VERSION.get(version, ())):
        raise damaged()
    unit, alphabet, choices = _SETTINGS[settings]
    return Envelope(unit, alphabet, choices, content[_FRONT.size :])
