"""ECT's .reo files, compared with the same circuits in RSL."""

from random import Random
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reoverify.errors import InputError, LimitError, ReoverifyError, Source
from reoverify.interpreter.graph import explore
from reoverify.readers import read_file, read_text
from reoverify.readers.options import ReadOptions

BITS = "int(0,1)"
CHANNELS = {
    "Sync": ("SYNC", 1),
    "Filter": ("SYNC", 1),
    "Transform": ("SYNC", 1),
    "LossySync": ("LOSSY_SYNC_ND", 1),
    "FIFO": ("FIFO1", 1),
    "SyncDrain": ("SYNC_DRAIN", 2),
    "AsyncDrain": ("ASYNC_DRAIN", 2),
    "SyncSpout": ("SYNC_SPOUT", 0),
    "AsyncSpout": ("ASYNC_SPOUT", 0),
}


def element(tag, *content, **attributes):
    spelled = "".join(f" {key.replace('_', ':')}={quoteattr(value)}" for key, value in attributes.items())
    return f"<{tag}{spelled}>{''.join(content)}</{tag}>\n"


def setting(key, value):
    return element("properties", key=key, value=value)


def nodes(names):
    """Capitals are names as well as ids."""
    return "".join(element("nodes", xmi_id=name, **({"name": name} if name.isupper() else {})) for name in names)


def part(kind, sources, sinks, *content, tag="primitives", **attributes):
    ends = [element("sourceEnds", node=node) for node in sources] + [element("sinkEnds", node=node) for node in sinks]
    return element(tag, *content, *ends, xsi_type=f"any.prefix:{kind}", **attributes)


def component(kind, sources, sinks, *content, **attributes):
    return part(kind, sources, sinks, *content, tag="components", **attributes)


def copy(connector, sources, sinks, **attributes):
    return part("Component", sources, sinks, setting("type", f"#{connector}"), **attributes)


def connector(name, *content):
    return element("connectors", *content, name=name)


def document(*content):
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + element("xmi:XMI", element("reo:Module", *content))


def read(*content, **options):
    return read_text(Source("model.reo", document(*content)), ".reo", ReadOptions(**options))


def visible(network):
    return [network.nodes[node].name for node in network.visible]


def behaviour(network):
    """The transitions, with nodes by name and without the instances that have no state."""

    def stored(state):
        return tuple(values for values in state if values)

    graph = explore(network)
    return {stored(state) for state in graph.initial}, {
        (stored(source), frozenset((network.nodes[node].name, datum) for node, datum in label), stored(target))
        for source, label, target in graph.transitions(network)
    }


def labels(network):
    return {"".join(sorted(name for name, _ in label)) for _, label, _ in behaviour(network)[1]}


BUFFER = connector("Buffer", nodes("AB"), part("FIFO", "A", "B"))


@pytest.mark.parametrize("seed", range(40))
def test_random_connectors_behave_as_in_rsl(seed):
    random, names = Random(seed), "ABCDE"
    routes = [name for name in names if random.random() < 0.3]
    xml = [element("nodes", xmi_id=n, name=n, type="route" if n in routes else "replicate") for n in names]
    rsl = [f"{name} = {'ROUTE_NODE' if name in routes else 'NODE'};" for name in names]
    ready = []
    for kind in random.choices([*CHANNELS, "FIFO"], k=4):
        (builtin, inputs), ends, attributes = CHANNELS[kind], random.sample(names, 2), {}
        if kind == "FIFO" and random.random() < 0.5:
            builtin, attributes = "FIFO1_FULL<1>", {"full": "true", "initialValue": "1"}
        xml.append(part(kind, ends[:inputs], ends[inputs:], **attributes))
        rsl.append(f"new {builtin}({', '.join(ends[:inputs])}; {', '.join(ends[inputs:])});")
    for writer, reader in [random.choices(names, k=2) for _ in range(seed % 3)]:
        ready += [component("Writer", "", writer, setting("requests", "1")), component("Reader", reader, "")]
        rsl.append(f"new WRITER_INF_NONDET_VALUE(; {writer}); new READER_INF({reader};);")
    twin = read_text(Source("twin.rsl", f"CIRCUIT main {{ {' '.join(rsl)} }}"), ".rsl", ReadOptions())
    assert behaviour(read(connector("C", *xml), *ready, data_domain=BITS)) == behaviour(twin)


def test_path_references_and_sub_connectors():
    inner = element("subConnectors", element("nodes", name="B"))
    for root, wrap in [("/1", lambda module: element("xmi:XMI", element("notation:Diagram"), module)), ("/", str)]:
        ends = [f"{root}/@connectors.0/@nodes.0"], [f"{root}/@connectors.0/@subConnectors.0/@nodes.0"]
        text = wrap(element("reo:Module", connector("C", element("nodes", name="A"), inner, part("Sync", *ends))))
        assert labels(read_text(Source("model.reo", text), ".reo", ReadOptions())) == {"AB"}


def test_an_end_without_a_node_is_open():
    assert labels(read(connector("C", nodes("A"), part("FIFO", "A", [""])))) == {"A", ""}


def test_a_writer_and_a_reader_alone_make_their_node_fire():
    assert labels(read(connector("C", nodes("A")), component("Writer", "", "A"), component("Reader", "A", ""))) == {"A"}


def test_a_join_takes_from_all_and_gives_to_one():
    links = [part("Sync", *ends) for ends in ("Aj", "Bj", "jC", "jD")]
    join = connector("C", nodes("ABCD"), element("nodes", xmi_id="j", type="join"), *links)
    assert labels(read(join)) == {"ABC", "ABD"}
    with pytest.raises(InputError, match="join"):
        read(join, data_domain=BITS)


def test_names_and_visibility():
    network = read(
        connector(
            "C",
            element("nodes", name="dropped"),
            nodes("abc"),
            element("nodes", xmi_id="d", name="größe 1"),
            element("nodes", xmi_id="e", name="größe.1"),
            element("nodes", setting("hide", "false"), xmi_id="f"),
            element("nodes", setting("hide", "true"), xmi_id="g", name="secret"),
            *(part("FIFO", *ends, cellName=name) for *ends, name in [(*"ab", ""), (*"bc", "cell"), (*"cd", "")]),
            *(part("Sync", *ends) for ends in ("de", "ef", "fg")),
        ),
        component("Reader", "c", ""),
    )
    assert visible(network) == ["node[0]", "node[2]", "größe_1", "größe_1_2", "node[5]"]
    assert [instance.name for instance in network.instances[:3]] == ["fifo[0]", "cell", "fifo[2]"]


def test_copies_are_fresh_hidden_and_leave_out_the_modules_components():
    main = connector("Main", nodes("XyZ"), copy("Buffer", "X", "y", name="one"), copy("Buffer", "y", "Z", name="one"))
    network = read(BUFFER, main, component("Writer", "", "A"))
    chain = connector("Main", nodes("XyZ"), part("FIFO", "X", "y"), part("FIFO", "y", "Z"))
    assert behaviour(network) == behaviour(read(chain))
    assert visible(network) == ["X", "Z"]
    assert [i.name for i in network.instances if i.automaton.variables] == ["one.fifo[0]", "one_2.fifo[0]"]


def test_each_end_of_a_copy_is_one_port():
    """Were the inner and the outer node one, the route node would choose between the two inner channels."""
    fork = connector("Fork", nodes("abc"), part("Sync", "a", "b"), part("Sync", "a", "c"))
    main = connector("Main", element("nodes", xmi_id="r", name="R", type="route"), nodes("XY"), copy("Fork", "r", "XY"))
    assert labels(read(fork, main)) == {"RXY"}


def test_an_unknown_component_is_always_ready_and_ties_nothing():
    other = connector("Other", nodes("XY"), part("Timer", "X", "Y"))
    network = read(BUFFER, other, component("Component", "B", "X", name="Valve"), system="Buffer")
    assert labels(network) == {"A", "B"}
    assert "Valve" in network.notes[0]


def test_choosing_the_system():
    other = connector("1", nodes("XY"), part("Sync", "X", "Y"))
    assert [read(BUFFER, other, system=choice).name for choice in ("Buffer", "1", "2")] == ["Buffer", "1", "1"]
    assert visible(read(BUFFER, connector("Tied", nodes("X"), part("Sync", "B", "X")))) == ["A", "B", "X"]
    for choice, cause in [(None, "2 separate networks"), ("Bufer", "no connector"), ("3", "no connector")]:
        with pytest.raises(InputError, match=f"{cause}.*1 'Buffer', 2 '1'"):
            read(BUFFER, other, system=choice)
    with pytest.raises(InputError, match="ambiguous"):
        read(connector("Twin"), connector("Twin"), system="Twin")


@pytest.mark.parametrize(
    ("culprit", "cause"),
    [
        *((part(kind, "X", "Y"), kind) for kind in ("LossyFIFO", "Timer", "PrioritySync", "CustomDirectedChannel")),
        (part("Filter", "X", "Y", expression="x > 0"), "expression"),
        (component("Writer", "", "X", expression="1"), "expression"),
        (part("FIFO", "X", "Y", full="true", initialValue="1"), "initialValue"),
        (part("FIFO", "X", "Y", full="yes"), "true or false"),
        (part("Sync", "XY", ""), "1 source end"),
        (part("Sync", "X", ["nowhere"]), "nowhere"),
        (part("Sync", "X", ["/0/@connectors.9/@nodes.0"]), "connectors.9"),
        (element("nodes", xmi_id="Z", type="fork") + part("Sync", "X", "Z"), "fork"),
        (copy("Buffer", "XY", "Y"), "2 source end"),
        (copy("Main", "X", "Y"), "inside itself"),
        (copy("Bufer", "X", "Y"), "no connector 'Bufer'"),
    ],
)
def test_refusals_are_located_and_name_the_construct(culprit, cause):
    inside, outside = ("", culprit) if culprit.startswith("<components") else (culprit, "")
    with pytest.raises(InputError, match=cause) as caught:
        read("<!-- größe -->", BUFFER, connector("Main", nodes("XY"), inside), outside, system="Main")
    source, offset = caught.value.where
    assert 0 <= offset - source.text.index(culprit) < len(culprit)
    assert source.text[offset] == "<"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "well-formed"),
        (document(BUFFER)[:-20], "well-formed"),
        ("<html/>", "Module"),
        (document(), "no connector"),
        ('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "DOCTYPE"),
        (document(connector("caf\udce9")), "UTF-8"),
    ],
)
def test_bad_documents(text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(Source("model.reo", text), ".reo", ReadOptions())


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "model.REO"
    path.write_bytes(b"\xef\xbb\xbf" + document(BUFFER).replace("\n", "\r\n").encode() + b"<!-- caf\xe9 -->")
    assert behaviour(read_file(path, ReadOptions())) == behaviour(read(BUFFER))


def test_copies_that_multiply_meet_the_limit():
    levels = [connector(f"L{k}", copy(f"L{k + 1}", "", "") * 2) for k in range(60)]
    with pytest.raises(LimitError, match="instances"):
        read(*levels, connector("L60"))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.data())
def test_damaged_files_are_read_or_refused(data):
    main = connector("Main", nodes("XyZ"), copy("Buffer", "X", "y"), part("FIFO", "y", "Z", full="true"))
    pieces = document(BUFFER, main, component("Reader", "Z", "")).split('"')
    words = st.sampled_from([*pieces, "#Main", "join", "/", "//@x", "/0/@connectors.0"]) | st.text(max_size=4)
    for position in data.draw(st.lists(st.integers(0, len(pieces) // 2 - 1), min_size=1, max_size=3)):
        pieces[2 * position + 1] = data.draw(words)
    try:
        network = read_text(Source("model.reo", '"'.join(pieces)), ".reo", ReadOptions())
    except ReoverifyError as error:
        assert error.where
    else:
        assert explore(network).initial
