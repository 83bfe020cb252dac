"""Feature models in the Universal Variability Language: a Network with features and nothing else."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from lark import Token
from lark.lark import PostLex

from ... import limits
from ...errors import InputError, Location, Source
from ...language.parsing import Grammar, Origin, Syntax, locate, present
from ...model.feature_tree import Attribute, Feature, Group
from ...model.network import FeatureModel, Names, Network
from ..options import ReadOptions
from .constraints import Constraints, name_of, number_of

_TYPES = ("String", "Integer", "Real")


class _LineEnds(PostLex):
    """Leaves one line end after each line that has content, and none inside brackets."""

    always_accept = ("_NEWLINE",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depth, last = 0, None
        for token in stream:
            if token.type != "_NEWLINE":
                depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
                yield (last := token)
            elif last and not depth:
                last = None
                yield Token("_NEWLINE", "end of line", token.start_pos)
        if last and not depth:
            yield Token("_NEWLINE", "end of line", last.end_pos)


_GRAMMAR = Grammar("readers/uvl/uvl.lark", postlex=_LineEnds())


class _Line(NamedTuple):
    syntax: Syntax
    indentation: int
    below: list["_Line"]


def read(source: Source, options: ReadOptions) -> Network:
    *header, features, written = _GRAMMAR.parse(source).children
    diagram = _Diagram(source)
    for section in header:
        if section.data == "imports":
            raise diagram.error("unsupported", "imports are not supported", section, "copy the features into this file")
    if not features:
        raise InputError("syntax", "the section 'features' is missing", Location(source, 0))
    root = diagram.root(features)
    constraints = Constraints(root, source)
    lines = [*diagram.constraints, *(written.children if written else ())]
    demands = (*constraints.of_tree(), *map(constraints.written, lines))
    model = FeatureModel(tuple(constraints.selected), demands, locate(lines[0] if lines else features, source), root)
    names: Names = dict(constraints.selected.items())
    return Network(PurePath(source.name).stem, (), (), names, model)


class _Diagram(Origin):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._declared: dict[str, Token] = {}
        self.constraints: list[Syntax] = []
        """Those that stand among the attributes."""

    def root(self, section: Syntax) -> Feature:
        roots = self._nest(section.children[1:])
        if not roots:
            raise self.error("root", "'features' holds no root feature", section)
        root = self._feature(roots[0])
        if len(roots) > 1:
            message = f"'features' holds one root, and that is '{root.name}'"
            raise self.error("root", message, roots[1].syntax, "indent this line to put it in the tree")
        return root

    def _nest(self, lines: list[Syntax]) -> list[_Line]:
        roots: list[_Line] = []
        above: list[_Line] = []
        for syntax in lines:
            where = self.locate(syntax)
            before = self.source.text[where.offset - where.column + 1 : where.offset]
            line = _Line(syntax, len(before[: len(before) - len(before.lstrip())].expandtabs()), [])
            while above and above[-1].indentation >= line.indentation:
                above.pop()
            siblings = above[-1].below if above else roots
            if siblings and siblings[-1].indentation != line.indentation:
                message = "this indentation matches no line above"
                raise InputError("indentation", message, where, "indent with spaces or with tabs; a tab counts as 8")
            siblings.append(line)
            above.append(line)
            if len(above) > limits.NESTING:
                raise limits.too_deep(where)
        return roots

    def _feature(self, line: _Line) -> Feature:
        if line.syntax.data != "feature":
            raise self.error("syntax", "expected a feature here, not a group", line.syntax)
        type, reference, copies, attributes = line.syntax.children
        if type in _TYPES:
            raise self.error("unsupported", f"typed features ({type}) are not supported", type)
        if type not in (None, "Boolean") or len(reference.children) > 1:
            raise self.error("syntax", "a name with a space or a dot needs double quotes", line.syntax)
        if copies:
            raise self.error("unsupported", "a feature cardinality is not supported", copies)
        token = reference.children[0]
        name = name_of(token, self.source)
        if (first := self._declared.setdefault(name, token)) is not token:
            message = f"the feature '{name}' is declared twice, first on line {self.locate(first).line}"
            raise self.error("duplicate", message, token)
        return Feature(name, self._attributes(attributes) if attributes else (), tuple(map(self._group, line.below)))

    def _group(self, line: _Line) -> Group:
        if line.syntax.data == "feature":
            advice = "features stand under mandatory, optional, or, alternative or [n..m]"
            raise self.error("syntax", "expected a group here, not a feature", line.syntax, advice)
        members = tuple(map(self._feature, line.below))
        if line.syntax.data == "cardinality":
            _, first, *rest, _ = present(line.syntax.children)
            last = rest[-1] if rest else first
            group = Group("cardinality", int(first), None if last == "*" else int(last), members)
        else:
            kind = line.syntax.children[0].value
            bounds = {"mandatory": (len(members), None), "optional": (0, None), "or": (1, None), "alternative": (1, 1)}
            group = Group(kind, *bounds[kind], members)
        if group.high is not None and group.high < group.low:
            raise self.error("range", f"the range {group.low}..{group.high} runs backwards", line.syntax)
        if group.low and not members:
            raise self.error("syntax", "this group has no features", line.syntax, "indent its features under it")
        return group

    def _attributes(self, syntax: Syntax) -> tuple[Attribute, ...]:
        found: dict[str, Attribute] = {}
        for entry in syntax.children[1:-1:2]:
            if entry.data == "rules":
                self.constraints += entry.children
                continue
            key, value = entry.children
            if (name := name_of(key, self.source)) in found:
                raise self.error("duplicate", f"the attribute '{name}' is given twice", key)
            found[name] = self._attribute(name, value) if value else Attribute(name, "")
        return tuple(found.values())

    def _attribute(self, name: str, value: Syntax) -> Attribute:
        last = value.children[-1]
        end = (last if isinstance(last, Token) else last.children[-1]).end_pos
        written = self.source.text[self.locate(value).offset : end]
        text = " ".join(written.encode(errors="replace").decode().split())
        if getattr(last, "type", None) != "NUMBER":
            return Attribute(name, text)
        return Attribute(name, text, number_of(last, self.source) * (-1 if text[0] == "-" else 1))
