"""Checks one property in a process of its own, which can be killed at any moment."""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any, TypedDict

from ..api.loading import load_from
from ..errors import ReoverifyError
from ..language.sources import DISK, Texts
from ..supervision import exit_when_input_ends


class Verdict(TypedDict):
    verdict: str
    """`holds`, `fails`, `error` or `cancelled`."""
    as_expected: bool
    report: str


async def check(path: Path, name: str, unsaved: dict[Path, str], includes: tuple[Path, ...]) -> Verdict:
    request = [str(path), name, {str(file): text for file, text in unsaved.items()}, list(map(str, includes))]
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe)
    assert process.stdin and process.stdout
    try:
        process.stdin.write(json.dumps(request).encode() + b"\n")
        answer = await process.stdout.read()
    finally:
        process.stdin.close()
        await process.wait()
    found: Verdict = json.loads(answer) if answer else unanswered("error", "The check ended without an answer.")
    return found


def unanswered(verdict: str, report: str = "") -> Verdict:
    return {"verdict": verdict, "as_expected": False, "report": report}


def _verdict(path: str, name: str, unsaved: dict[str, str], includes: list[str]) -> Verdict:
    """A property in a loop has one name for each index, and the first that is not as expected decides."""
    try:
        model = load_from(
            Texts({Path(file): text for file, text in unsaved.items()}, DISK), path, {"includes": includes}
        )
        results = [model.check(property=one.name) for one in model.named(name)]
    except ReoverifyError as error:
        return unanswered("error", str(error))
    decisive = min(results, key=lambda result: result.as_expected)
    return {"verdict": decisive.verdict, "as_expected": decisive.as_expected, "report": "\n".join(map(str, results))}


def main() -> None:
    request: Any = json.loads(sys.stdin.readline())
    exit_when_input_ends()
    print(json.dumps(_verdict(*request)), flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
