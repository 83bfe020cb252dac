"""Our lexer against Lark's own, on the examples and on damaged copies of them."""

import re
from functools import cache
from pathlib import Path
from random import Random

import pytest
from lark import Token

from reoverify.errors import InputError, Source
from reoverify.language.parsing import Grammar
from reoverify.language.sources import packaged_folder

GRAMMARS = {
    ".rsl": (("rsl/expression.lark", "rsl/types.lark", "carml/carml.lark", "rsl/rsl.lark"), "file"),
    ".vmc": (("language/vmc_values.lark", "readers/vmc/vmc.lark"), "start"),
    ".feta": (("readers/feta/feta.lark",), "start"),
    ".treo": (("readers/treo/treo.lark",), "file"),
}
EXAMPLES = sorted(path for path in packaged_folder("examples").iterdir() if path.suffix in GRAMMARS)


@cache
def grammars(suffix):
    parts, start = GRAMMARS[suffix]
    return Grammar(*parts, start=(start,)), Grammar(*parts, start=(start,), lexer="contextual")


def outcome(grammar, text):
    try:
        tree = grammar.parse(Source("text", text))
    except InputError as error:
        return str(error)
    tokens = tree.scan_values(lambda leaf: isinstance(leaf, Token))
    return tree, [(token.type, token.start_pos, token.end_pos) for token in tokens]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: Path(path).name)
def test_same_tokens_and_errors_as_lark(path):
    ours, theirs = grammars(path.suffix)
    text, random = path.read_text("utf-8"), Random(path.name)
    assert not isinstance(outcome(ours, text), str)
    pieces = re.findall(r"\w+|\s+|.", text)
    texts = [text]
    for _ in range(12):
        at, other = random.randrange(len(pieces)), random.choice([*random.sample(pieces, 4), "", "§", "→"])
        texts.append("".join([*pieces[:at], other, *pieces[at + random.randrange(2) :]]))
    for one in texts:
        assert outcome(ours, one) == outcome(theirs, one)
