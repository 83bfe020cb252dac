"""Engines take a queue for a struct. So wherever one is chosen freely, a constraint keeps its unused places blank."""

from dataclasses import replace

from ....language.encoding.terms import has_queue, is_canonical
from ....model.automata import Automaton, Transition, free_variables
from ....model.expressions import Expr, active, conjoin, implies, mentioned


def canonical_start(automaton: Automaton) -> Expr:
    free = ((k, type) for k, (_, type, initial) in enumerate(automaton.variables) if initial is None)
    return conjoin(is_canonical(Expr("var", type, value=k), type) for k, type in free)


def with_canonical_values(automaton: Automaton) -> Automaton:
    data = {
        k: is_canonical(Expr("datum", port.type, value=k), port.type)
        for k, port in enumerate(automaton.ports)
        if has_queue(port.type)
    }
    chosen = {
        k: is_canonical(Expr("next", type, value=k), type)
        for k, (_, type, _) in enumerate(automaton.variables)
        if has_queue(type)
    }

    def constrained(transition: Transition) -> Transition:
        targets, activity = {send.target for send in transition.sends}, transition.activity
        # Data that are sent in a circle are as free as if they were not sent.
        sent = targets - {one.target for one in transition.sends if targets & set(mentioned(one.value, "datum"))}
        if activity.op == "only":
            parts = [data[port] for port in sorted(activity.value - sent) if port in data]
        else:
            parts = [implies(active(port), condition) for port, condition in data.items() if port not in sent]
        parts += (chosen[variable] for variable in free_variables(transition) if variable in chosen)
        return transition._replace(constraint=conjoin([*parts, transition.constraint]))

    return (
        replace(automaton, transitions=tuple(map(constrained, automaton.transitions))) if data or chosen else automaton
    )
