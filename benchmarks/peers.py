"""Twins in the peers' languages, each written as its tool likes best."""

import re
from collections import defaultdict


def _spelt(text, conjunction, disjunction, equality):
    return text.replace(" and ", conjunction).replace(" or ", disjunction).replace("==", equality)


def nusmv(twin, live):
    """The model and its variable order. Commands that share no counter may coincide, which saves iterations.

    NuSMV's LTL engine is far slower than its CTL engine, so `G F p` is asked as `AG AF p`.
    """

    def smv(text, command=None):
        return _spelt(re.sub(r"\bv\b", f"v{command}", text), " & ", " | ", "=")

    writers, inputs = defaultdict(list), defaultdict(dict)
    guards, lines = defaultdict(list), []
    for k, command in enumerate(twin.commands):
        inputs[next(iter(command.effect))] |= {f"go{k}": "boolean"}
        inputs[next(iter(command.effect))] |= {f"v{k}": f"0..{command.choice - 1}"} if command.choice else {}
        guards[next(iter(command.effect))].append(f"TRANS go{k} -> {smv(command.guard)}")
        for name in command.effect:
            writers[name].append(k)
    # NuSMV conjoins constraints in the order given, so they follow the variables.
    for name in twin.counters:
        own = writers[name]
        lines += guards[name]
        cases = "".join(f"(go{k} -> next({name}) = {smv(twin.commands[k].effect[name], k)}) & " for k in own)
        lines.append(f"TRANS {cases}({' | '.join(f'go{k}' for k in own)} | next({name}) = {name})")
        lines += [f"TRANS count({', '.join(f'go{k}' for k in own)}) < 2"] * (len(own) > 1)
    if live:
        lines += [
            "TRANS " + " | ".join(f"go{k}" for k in range(len(twin.commands))),
            f"CTLSPEC AG AF ({smv(twin.recurs)})",
        ]
    else:
        lines += [
            "INVARSPEC " + " | ".join(f"({smv(c.guard)})" for c in twin.commands),
            f"CTLSPEC AG EF ({smv(twin.goal)})",
        ]
    declared = [(name, type) for own in inputs.values() for name, type in own.items()]
    head = [f"IVAR {name} : {type};" for name, type in sorted(declared, key=lambda one: (len(one[0]), one[0]))]
    head += [f"FROZENVAR {name} : boolean;" for name in twin.features]
    head += [f"VAR {name} : 0..{highest};\nINIT {name} = {first}" for name, (highest, first) in twin.counters.items()]
    head += [f"INIT {smv(constraint)}" for constraint in twin.constraints]
    before = {counter: [feature] for feature, counter in twin.features.items()}
    order = [name for counter in twin.counters for name in (*before.get(counter, ()), *inputs[counter], counter)]
    return "\n".join(["MODULE main", *head, *lines, ""]), "\n".join([*order, ""])


def mcrl2(twin):
    """A linear process with interleaved steps, so that nothing is spent on linearisation or multi-actions."""
    summands = []
    for command in twin.commands:
        guard = _spelt(command.guard, " && ", " || ", "==")
        head = f"sum v: Nat. (v < {command.choice} && {guard})" if command.choice else f"({guard})"
        effect = ", ".join(f"{name} = {f'Int2Nat({e})' if '-' in e else e}" for name, e in command.effect.items())
        summands.append(f"{head} -> go . P({effect})")
    parameters = ", ".join(f"{name}: Nat" for name in twin.counters)
    firsts = ", ".join(str(first) for _, first in twin.counters.values())
    return f"act go;\nproc P({parameters}) =\n" + "\n+ ".join(summands) + f";\ninit P({firsts});\n"
