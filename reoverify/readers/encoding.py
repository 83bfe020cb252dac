"""Bytes that are not UTF-8 may stand in comments, but not in names, which are printed again."""

import re

from ..errors import InputError, Location

_UNDECODED = re.compile("[\0\udc80-\udcff]")


def decoded(text: str, where: Location | None) -> str:
    if _UNDECODED.search(text):
        raise InputError("encoding", "this is not UTF-8 text", where, "save the file as UTF-8")
    return text
