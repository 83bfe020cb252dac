"""What `lint` found, as JSON values and as text."""

from collections.abc import Sequence
from typing import Any

from ..engines.findings import Findings, HiddenDeadlock
from ..engines.queries import Place
from ..model.expressions import TRUE
from ..model.families.feature_findings import FeatureFindings
from ..model.spelling import spell
from ..model.types import show
from . import feature_findings
from .columns import counted
from .exports.graphs.labels import label_text

_MOST_SHOWN = 50
HEADINGS = {
    "dead": "Dead transitions, which no product can take",
    "false_optional": "False optional transitions, which every product that reaches their source has",
    "hidden_deadlocks": "Hidden deadlocks, where some products have no way out",
    "dead_nodes": "Dead nodes, which never fire",
    "starving_nodes": "Starving nodes, which can stop firing for good while the rest runs on",
}
_NOUNS = ("dead transition", "false optional transition", "hidden deadlock", "dead node", "starving node")


def as_json(found: Findings, features: FeatureFindings) -> dict[str, Any]:
    return {
        "dead": [_transition(found, place) for place in found.dead],
        "false_optional": [_transition(found, place) for place in found.false_optional],
        "hidden_deadlocks": [_deadlock(found, stuck) for stuck in found.hidden_deadlocks],
        "dead_nodes": found.dead_nodes,
        "starving_nodes": found.starving_nodes,
        "live": found.live,
    } | feature_findings.as_json(found.network.features, features)


def as_text(found: Findings, features: FeatureFindings, ignored: Sequence[str]) -> str:
    report, network = as_json(found, features), found.network
    summary = [counted(len(report[key]), noun) for key, noun in zip(HEADINGS, _NOUNS) if report[key]]
    lines = [f"{network.name}: {', '.join(summary + feature_findings.summary(features)) or 'nothing found'}"]
    lines[0] += f" (ignoring {', '.join(ignored)})" if ignored else ""
    lines += [f"note: {note}" for note in found.network.notes]
    sections = {heading: list(map(_line, report[key])) for key, heading in HEADINGS.items()}
    for heading, entries in (sections | feature_findings.sections(network.features, features)).items():
        if entries:
            lines += [f"{heading} ({len(entries):,}):", *(f"  {entry}" for entry in entries[:_MOST_SHOWN])]
            lines += [f"  {len(entries) - _MOST_SHOWN:,} more; --json lists them all."] * (len(entries) > _MOST_SHOWN)
    return "\n".join(lines + feature_findings.remarks(features))


def _transition(found: Findings, place: Place) -> dict[str, Any]:
    automaton = found.network.instances[place.instance].automaton
    transition = automaton.transitions[place.transition]
    if found.edges is None:
        entry: dict[str, Any] = {"module": automaton.kind, "action": spell(transition.activity, automaton)}
        entry |= {"transition": transition.name} if transition.name else {}
    else:
        edge = found.edges[place.transition]
        entry = {"source": edge.source, "action": label_text(edge.label, "&"), "target": edge.target}
    entry["feature"] = spell(transition.feature or TRUE)
    return entry | (transition.where.to_json() if transition.where else {})


def _deadlock(found: Findings, stuck: HiddenDeadlock) -> dict[str, Any]:
    instance = found.network.instances[stuck.instance]
    variables, held = instance.automaton.variables, instance.automaton.held(stuck.values)
    parts = [f"{variables[at].name} = {show(value, variables[at].type)}" for at, value in held.items()]
    entry = {"state": str(stuck.values[0]) if found.edges else ", ".join(parts), "products": str(stuck.products)}
    return entry if found.edges else {"instance": found.network.title(stuck.instance) or found.network.name} | entry


def _line(entry: str | dict[str, Any]) -> str:
    if isinstance(entry, str):
        return entry
    if "state" in entry:
        subject = ": ".join(filter(None, [entry.get("instance"), entry["state"]]))
        return f"{subject}, where {entry['products']}"
    where = "{file}:{line}:{column}: ".format_map(entry) if "file" in entry else ""
    owner = "{module}.{transition}" if "transition" in entry else "{module}"
    what = ("{source} -> {target}" if "source" in entry else owner) + "  {action}"
    return where + what.format_map(entry) + ("" if entry["feature"] == "true" else f"  [{entry['feature']}]")
