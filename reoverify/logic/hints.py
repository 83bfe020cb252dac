"""Suggestions for a formula that cannot be read, from what its text looks like."""

import re

from ..errors import InputError

_MU = (r"\b[mn]u \w+ *\.|true\*", "this looks like the mu-calculus; use --mu")
_CTL = (r"\b[AE][XFG]\b", "this looks like CTL; use --ctl")
_LTL = "this looks like LTL; use --ltl"
_IN_STREAMS = [
    (r"[<\[][^>\]()]*#[\w.\[\]]+ *(\+|\*|>=? *[\d#])", "in a stream expression, arithmetic and > need parentheses"),
    (r"[<\[][^>\]]*\w \. \w", "in a stream expression, steps follow each other with ;"),
]
_SIGNS = {
    "ltl": [_CTL, _MU, *_IN_STREAMS],
    "ctl": [
        _MU,
        (r"\b([AE]) +([XFG])\b", r"write \1\2, without a space"),
        (r"\b([AE][XFG])([AE][XFG])\b", r"write \1 \2, with a space"),
        (r"\b([AE]) *\(.* ([UW]) ", r"write \1[f \2 g], with square brackets"),
        (r"\b[AE][XFG] +\(?([XFG]) ", r"in CTL each \1 needs its own A or E; or use --ltl"),
        (r"(?<![\w.>\]] )\b[XFG] |^\[\]|^<>", _LTL),
        (r"^<(?!<)", "write E<r> f for some path, or A<r> f for all"),
        *_IN_STREAMS,
    ],
    "mu": [
        _CTL,
        (r"^[XFG] ", _LTL),
        (r"[<\[][^>\]\"]*;", "in a regular formula, steps follow each other with ."),
        (r"[\]>|&] *!?([\w\[\]]+\.\w+)(?![^<\[]*[>\]])", r'`.` is sequence here, so quote the atom: "\1"'),
    ],
}


def hint(logic: str, text: str, error: InputError) -> str | None:
    """One that says more than the error's own suggestion, if the text shows a usual slip."""
    misread_operator = error.code == "unknown-name" and re.search("'([AE]?[XFG]+)+'", error.message)
    if not (error.code == "syntax" or misread_operator or (error.code == "type" and not error.suggestion)):
        return None
    for sign, advice in _SIGNS.get(logic, ()):
        if (error.code != "type" or (sign, advice) in _IN_STREAMS) and (found := re.search(sign, text)):
            return found.expand(advice)
    if error.code != "type" and (joined := re.search(r"\b[XFG]{2,}\b", text)):
        return f"write {' '.join(joined[0])}, with spaces"
    if logic != "mu" and (last := re.search(r"(?:\b[XFG]|[&|!>(]) *\b([XFGUWR])\)*$", text)):
        return f'if {last[1]} is a name here, quote it: "{last[1]}"'
    return None
