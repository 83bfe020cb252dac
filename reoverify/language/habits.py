"""What to write in place of the habits of TLA+, Promela, Murphi and C."""

import re

from ..errors import Location

# In these, the caret is where reading stopped.
_AT_THE_ERROR = [
    (r"(\w+)(\[[^\]]*\])*‸['’′]", r"in a transition write \1 := …; in a property, next(\1)"),
    (r"(\w+)\s+‸EXCEPT\b|‸?\[\s*(\w+)\s+EXCEPT\b", r"assign the element itself, as in \1\2[i] := …"),
    (r"‸UNCHANGED\b|UNCHANGED\s*‸", "leave it out: what is not assigned keeps its value"),
    (r"\bfor\s*\(\s*(?:(?:int|byte)\s+‸)?(\w+)\s*‸?(?::?=|:)", r"write for (\1 in 0..n - 1) { … }"),
    (r"(\w+)\s*‸?\+‸?\+", r"write \1 := \1 + 1"),
    (r"(\w+)\s*‸?-‸?-‸?\s*‸?[;&]", r"write \1 := \1 - 1"),
    (r"(\w+)\s*‸([-+*])=", r"write \1 := \1 \2 …"),
    (r"\bint\s+‸\w", "a number needs its bounds, as in int(0,3)"),
    (r"=\s*\[\s*‸\]", "an empty queue is queue{}, and an empty set set{}"),
    (r"\b(?:while|do)\s*‸", "a block ends within its step: write for (i in R) { if (…) { … } }"),
    (r"\bif\s+‸|\bif\s*\(.*\)\s*‸", "write if (…) { … }"),
    (r"\bin\s+(?:set|queue)‸<", "a type that is a range needs a name: declare it with TYPE"),
    (r"\bvar\s*:[^;]*‸,", "each variable needs a var: of its own"),
    (r"\bset\s*\{[^{}]*‸(?:\.\.|for\b)", "a set lists its items; to speak of a range, write AND(i in R; i in s)"),
    (r"‸~>", "write G (p -> F q) for 'p leads to q'"),
    (r"\s‸V\s", "write R for 'release'"),
    (r"\b(?:always|eventually)\s+‸|‸until\b", "write G for 'always', F for 'eventually' and U for 'until'"),
    (r"‸/\\|/‸\\", "write & for 'and'"),
    (r"‸\\/", "write | for 'or'"),
    (r"‸\\in\b", "write x in s"),
    (r"‸\\(?:cup|union)\b", "write s + t"),
    (r"‸\\[AE]\b", "write AND(i in R; …) for 'all', and OR(i in R; …) for 'some'"),
]
_ASSIGNMENT = re.compile(r"([\w.\[\]]+)\s*:=((?:(?!:=)[^;])*)\Z")
_DECLARATIONS = [
    (r"chan\s+(\w+)", r"write var: queue<T, n> \1; or give two modules ports, and put a FIFO<n> between them"),
    (r"(?:int|byte|short|unsigned|long|char|bit)\s+(\w+)", r"write var: int(0,3) \1; with the bounds that it needs"),
    (r"(bool|int\s*\([^)]*\)|(?:set|queue)<[^;]*>)((?:\[\w+\])*)\s+(\w+)\s*(?:[;,\[]|:?=)", r"write var: \1\2 \3;"),
    (r"(?:var|VAR|VARIABLES?)\s+(\w+)", r"write var: T \1; with its type for T"),
    (r"(?:active\s+)?proctype\s+(\w+)", r"write MODULE \1 { … }"),
    (r"#\s*define\s+(\w+)\s+(\w+)", r"write CONST \1 = \2;"),
    (r"mtype\b", "write TYPE Name = enum{…};"),
]


def habit(where: Location, expected: set[str]) -> str | None:
    """`expected` are the tokens that could have stood there, in quotes."""
    text, offset = where.source.text, where.offset
    before, after = text[max(0, offset - 80) : offset], text[offset : offset + 80]
    around = before.rpartition("\n")[2] + "‸" + after.partition("\n")[0]
    statement = re.split(r"[;{}\n]", before)[-1].lstrip() + after
    for sign, advice in _DECLARATIONS:
        if found := re.match(sign, statement):
            return found.expand(advice)
    for sign, advice in _AT_THE_ERROR:
        if found := next((found for found in re.finditer(sign, around) if "‸" in found[0]), None):
            return found.expand(advice)
    if (assignment := _ASSIGNMENT.search(before)) and not re.match("=(?!=)", after):
        joined = "&" in assignment[2] and ("':='" in expected or assignment[2].rstrip().endswith("&"))
        if joined or ("'&'" in expected and re.match(r"[|^?]|<?->", after)):
            value = " ".join((assignment[2] + re.split(r"[;\n]|&[^&;]*:=", after)[0]).split())
            return f"this value needs parentheses, as & separates assignments: {assignment[1]} := ({value})"
    if re.match("=(?!=)", after):
        return "write := to assign" if "':='" in expected else "write == to compare" if "'=='" in expected else None
    return None
