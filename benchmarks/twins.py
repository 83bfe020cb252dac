"""The models of `models/` once more, as guarded commands over counters, for the peers to read.

A twin has the same reachable states as its model. A buffer is one counter: 0 when empty, else its item plus 1.
Conditions and values are Python expressions.
"""

from dataclasses import dataclass, field


@dataclass
class Command:
    guard: str
    effect: dict[str, str]
    choice: int = 0
    """If not 0, the effect may use `v`, which ranges below this."""


@dataclass
class Twin:
    goal: str = ""
    recurs: str = ""
    """What the `live` row asks to hold infinitely often."""
    counters: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The highest and the first value of each, in an order that follows the topology."""
    commands: list[Command] = field(default_factory=list)
    features: dict[str, str] = field(default_factory=dict)
    """Each with the counter that it stands before."""
    constraints: list[str] = field(default_factory=list)

    def counter(self, name: str, highest: int, first: int = 0) -> None:
        self.counters[name] = highest, first

    def when(self, guard: str, choice: int = 0, **effect: object) -> None:
        self.commands.append(Command(guard, {name: str(value) for name, value in effect.items()}, choice))

    def move(self, source: str, target: str, condition: str = "") -> None:
        self.when(f"{condition}{source} > 0 and {target} == 0", **{target: source, source: 0})

    def enter(self, buffer: str, values: int = 1) -> None:
        self.when(f"{buffer} == 0", values, **{buffer: "v + 1"})

    def leave(self, buffer: str) -> None:
        self.when(f"{buffer} > 0", **{buffer: 0})


def empty(buffers):
    return " and ".join(f"{name} == 0" for name in buffers)


def buffer(n, d):
    cells = [f"c{i}" for i in range(n)]
    twin = Twin(empty(cells), "c0 == 0", dict.fromkeys(cells, (d, 0)))
    twin.enter("c0", d)
    for source, target in zip(cells, cells[1:]):
        twin.move(source, target)
    twin.leave(cells[-1])
    return twin


def mirror(n, d):
    twin = Twin(empty(f"u{i}" for i in range(n)), "u0 == 0", {f"{q}{i}": (d, 0) for i in range(n) for q in "ul"})
    twin.when("u0 == 0 and l0 == 0", d, u0="v + 1", l0="v + 1")
    for i in range(1, n):
        for queue in "ul":
            twin.move(f"{queue}{i - 1}", f"{queue}{i}")
    twin.when(f"u{n - 1} > 0 and u{n - 1} == l{n - 1}", **{f"u{n - 1}": 0, f"l{n - 1}": 0})
    return twin


def philosophers(n):
    twin = Twin("p0 == 2", " or ".join(f"p{i} == 2" for i in range(n)))
    for i in range(n):
        me, (one, other) = f"p{i}", (f"f{k}" for k in sorted((i, (i + 1) % n)))
        twin.counter(f"f{i}", 1)
        twin.counter(me, 2)
        twin.when(f"{me} == 0 and {one} == 0", **{me: 1, one: 1})
        twin.when(f"{me} == 1 and {other} == 0", **{me: 2, other: 1})
        twin.when(f"{me} == 2 and {one} == 1 and {other} == 1", **{me: 0, one: 0, other: 0})
    return twin


def scheduler(n):
    twin = Twin(f"t0 == 1 and {empty(f'j{i}' for i in range(n))}", "t0 == 1")
    for i in range(n):
        token, job, onward = f"t{i}", f"j{i}", f"t{(i + 1) % n}"
        twin.counter(token, 1, int(i == 0))
        twin.counter(job, 1)
        twin.when(f"{token} == 1 and {job} == 0 and {onward} == 0", **{token: 0, job: 1, onward: 1})
        twin.leave(job)
    return twin


def semaphore(n, k):
    twin = Twin("c0 == 2", f"taken < {k}", {"taken": (k, 0)})
    for client in (f"c{i}" for i in range(n)):
        twin.counter(client, 2)
        twin.when(f"{client} == 0", **{client: 1})
        twin.when(f"{client} == 1 and taken < {k}", **{client: 2, "taken": "taken + 1"})
        twin.when(f"{client} == 2 and taken > 0", **{client: 0, "taken": "taken - 1"})
    return twin


def election(n):
    twin = Twin("s0 == 3", "s0 == 3")
    for i in range(n):
        phase, held, out, mail, own = f"s{i}", f"h{i}", f"b{i}", f"b{(i - 1) % n}", n - i
        twin.counter(phase, 3)
        twin.counter(held, n - 1)
        twin.counter(out, n)
        twin.when(f"{phase} == 0 and {out} == 0", **{phase: 1, out: own})
        twin.when(f"{phase} == 1 and {mail} > {own}", **{phase: 2, held: f"{mail} - 1", mail: 0})
        twin.when(f"{phase} == 1 and {mail} > 0 and {mail} < {own}", **{mail: 0})
        twin.when(f"{phase} == 1 and {mail} == {own}", **{phase: 3, mail: 0})
        twin.when(f"{phase} == 2 and {out} == 0", **{phase: 1, out: f"{held} + 1", held: 0})
        twin.when(f"{phase} == 3", **{phase: 3})
    return twin


def kanban(n, k):
    twin = Twin(" and ".join(f"cards{i} == {k}" for i in range(n)))

    def shift(*pairs):
        guard = " and ".join(f"{source} > 0 and {target} < {k}" for source, target in pairs)
        twin.when(guard, **{name: f"{name} {sign} 1" for pair in pairs for name, sign in zip(pair, "-+")})

    for i in range(n):
        for place in ("cards", "working", "rework", "done"):
            twin.counter(f"{place}{i}", k, k * (place == "cards"))
        shift((f"cards{i}", f"working{i}"), *[(f"done{i - 1}", f"cards{i - 1}")] * (i > 0))
        for source, target in (("working", "rework"), ("rework", "working"), ("working", "done")):
            shift((f"{source}{i}", f"{target}{i}"))
    shift((f"done{n - 1}", f"cards{n - 1}"))
    return twin


def tree(depth):
    twin = Twin()

    def grow(i, level):
        twin.counter(f"d{i}", 1)
        for child in (2 * i + 1, 2 * i + 2) if level < depth else ():
            twin.move(f"d{i}", f"d{child}")
            grow(child, level + 1)
            twin.move(f"u{child}", f"u{i}")
        twin.counter(f"u{i}", 1)
        if level == depth:
            twin.move(f"d{i}", f"u{i}")

    twin.enter("d0")
    grow(0, 0)
    twin.leave("u0")
    twin.goal = empty(twin.counters)
    return twin


def grid(n, m):
    twin = Twin(counters={f"c{i}_{j}": (1, 0) for i in range(n) for j in range(m)})
    twin.enter("c0_0")
    for i in range(n):
        for j in range(m):
            for source in (f"c{i - 1}_{j}", f"c{i}_{j - 1}"):
                if source in twin.counters:
                    twin.move(source, f"c{i}_{j}")
    twin.leave(f"c{n - 1}_{m - 1}")
    twin.goal = empty(twin.counters)
    return twin


def alternator(n, d):
    queue = [f"q{i}" for i in range(1, n)]
    twin = Twin(empty(queue))
    for i in range(n):
        twin.counter(f"o{i}", d)
        twin.enter(f"o{i}", d)
        if i:
            twin.counter(f"q{i}", d)
            twin.move(f"q{i}", f"q{i - 1}") if i > 1 else twin.leave("q1")
    all_offer = " and ".join(f"o{i} > 0" for i in range(n))
    twin.when(f"{all_offer} and {empty(queue)}", **{f"o{i}": 0 for i in range(n)}, **{q: f"o{q[1:]}" for q in queue})
    return twin


def protocol(n, d):
    twin = Twin("busy == 0", counters={"busy": (1, 0), "message": (d - 1, 0), "bit": (1, 0)})
    for i in range(n):
        twin.counter(f"f{i}", 2 * d)
        twin.counter(f"a{n - 1 - i}", 2)
        for line in "fa":
            twin.leave(f"{line}{i}")
            if i:
                twin.move(f"{line}{i - 1}", f"{line}{i}")
    twin.counter("expected", 1)
    twin.counter("last", d - 1)
    frame, ack = f"f{n - 1}", f"a{n - 1}"
    twin.when("busy == 0", d, busy=1, message="v")
    twin.when("busy == 1 and f0 == 0", f0="2 * message + bit + 1")
    twin.when(f"busy == 1 and {ack} == bit + 1", **{ack: 0}, busy=0, message=0, bit="1 - bit")
    for message in range(d):
        twin.when(f"{frame} == {2 * message + 1} + expected", **{frame: 0}, last=message, expected="1 - expected")
    twin.when("a0 == 0", a0="2 - expected")
    return twin


def routes(n):
    twin = Twin()
    for i in range(n):
        twin.features |= {f"fast{i}": f"f{i}", f"slow{i}": f"s{i}"}
        twin.constraints += [f"fast{i} or slow{i}", *[f"fast{i - 1} or fast{i}"] * (i > 0)]
        for name in "fst":
            twin.counter(f"{name}{i}", 1)
        for entry, lane in ((f"f{i}", f"fast{i} and "), (f"s{i}", f"slow{i} and ")):
            for source in (f"f{i - 1}", f"t{i - 1}") if i else ():
                twin.move(source, entry, lane)
            if not i:
                twin.when(f"{lane}{entry} == 0", **{entry: 1})
        twin.move(f"s{i}", f"t{i}")
    twin.leave(f"f{n - 1}")
    twin.leave(f"t{n - 1}")
    twin.goal = empty(twin.counters)
    return twin


TWINS = {
    make.__name__: make
    for make in (
        buffer,
        mirror,
        philosophers,
        scheduler,
        semaphore,
        election,
        kanban,
        tree,
        grid,
        alternator,
        protocol,
        routes,
    )
}
