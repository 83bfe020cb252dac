"""Drives the trace explorer in headless Chromium, and looks at what a person would see."""

import re
from itertools import combinations

import pytest

import reoverify
from browser import CHROMIUM, Browser, centre
from circuits import read_rsl
from locations import ROOT
from reoverify.model.traces import Evidence, Step, Trace
from reoverify.writers.evidence.files import render_evidence
from sample_evidence import ODD_TEXT, deadlock, first_choices, lasso

EXAMPLES, PHONE = ROOT / "examples", (390, 760)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    yield (started := Browser(tmp_path_factory.mktemp("profile")))
    started.close()


def saved(folder, sample, title="title"):
    (path := folder / "page.html").write_bytes(render_evidence(*sample, title, path))
    return path


def saved_run(folder, run):
    run.save(path := folder / "page.html")
    return path


def status(page):
    return page.texts("#status")[0]


def marked(page, mark):
    """The names of the boxes and nodes with a mark."""
    return sorted(text.split(" : ")[0] for text in page.texts(f"#scene .node.{mark} > text:first-of-type"))


def inside(box, outer):
    return all(box[low] >= outer[low] - 1 for low in ("left", "top")) and all(
        box[high] <= outer[high] + 1 for high in ("right", "bottom")
    )


def overlap(one, other):
    return all(
        min(one[hi], other[hi]) > max(one[lo], other[lo]) + 1 for lo, hi in (("left", "right"), ("top", "bottom"))
    )


def near(point, box, margin=6):
    return (
        box["left"] - margin <= point[0] <= box["right"] + margin
        and box["top"] - margin <= point[1] <= box["bottom"] + margin
    )


def test_the_deadlock_of_the_discriminator(browser, tmp_path):
    result = reoverify.load(EXAMPLES / "discriminator.rsl").check(ltl="G !stopped")
    page = browser.open(saved_run(tmp_path, result.run))
    page.click("#next")
    assert page.texts("[aria-current] .changes")[0].count("drops its item") == 3
    assert len(page.boxes("#scene .edge.dropping")) == 3 and page.texts("#labels .dropped") == ["dropped"] * 3
    assert marked(page, "firing") == ["A", "B", "C"] and page.texts("#legend li") == [
        "data flows",
        "drops its item",
        "full buffer",
    ]
    assert page.texts("#facts tr")[2:4] == ["FIFO1(C; c) 0", "won empty"]

    page.press("ArrowRight")
    assert status(page) == "deadlock after step 1" and not page.boxes("#scene :is(.moving, .firing), #labels span")
    assert marked(page, "cause") == ["FIFO1(A; a)", "won"] and "waits for" in page.texts("#legend li")
    assert marked(page, "waiting") == ["FIFO1(B; b)", "FIFO1(C; c)", "FIFO1(m; q)", "FIFO1(q; r)"]
    assert len(page.boxes("#scene .edge.refusing")) == 6
    assert page.texts("#causes button")[0] in " ".join(str(result).split())
    ends = "[0, e.getTotalLength()].map((at) => DOMPoint.fromPoint(e.getPointAtLength(at))"
    ends += ".matrixTransform(e.getScreenCTM()).toJSON())"
    there, back = (
        [(end["x"], end["y"]) for end in arrow] for arrow in page.each("#arrows :not(.minor) > .shaft", ends)
    )
    one, other = sorted(page.boxes("#scene .cause"), key=lambda box: not near(there[0], box))
    assert near(there[0], one) and near(there[1], other) and near(back[0], other) and near(back[1], one)


def test_the_keyboard_reaches_steps_and_waits(browser, tmp_path):
    page = browser.open(saved(tmp_path, deadlock()))

    def tab_to(selector, key="Tab"):
        for _ in range(25):
            page.press(key)
            if page.value(f"document.activeElement.matches('{selector}')"):
                return
        pytest.fail(f"{key} does not reach {selector}")

    tab_to("#steps button")
    page.press("ArrowDown")
    assert (marked(page, "firing"), page.texts("#labels span")) == (["a", "m"], ["1", "1"])
    assert page.texts(":focus .caption") == ["a = 1"] and sorted(page.texts(".content")) == ["1", "left = 0"]
    page.press("ArrowDown")
    tab_to("summary", "Shift+Tab")
    page.press("Enter", "Tab", "Enter")
    assert page.texts(":focus")[0].startswith("w waits to write at a, but f (full) cannot read at m")
    assert (marked(page, "waiting"), marked(page, "cause"), len(page.boxes(".shaft"))) == (["w"], ["f"], 1)
    (before,) = page.boxes("#i0")
    page.press("Shift+ArrowRight", "Shift+ArrowDown")
    (after,) = page.boxes("#i0")
    assert after["left"] < before["left"] - 20 and after["top"] < before["top"] - 20 and "deadlock" in status(page)


@pytest.fixture(scope="module")
def auction(tmp_path_factory):
    model = reoverify.load(EXAMPLES / "auction.rsl", defines={"queued": True})
    return saved_run(
        tmp_path_factory.mktemp("auction"), model.check(ltl="G !(start & X bid & X tick & X accepted)").run
    )


@pytest.mark.parametrize("size", [(1280, 800), PHONE])
def test_struct_values_are_whole_inside_the_pane_and_apart(browser, auction, size):
    page = browser.open(auction, "#step=2", size)
    (pane,), labels = page.boxes("#scene"), page.boxes("#labels span")
    assert len(labels) >= 2 and all(
        re.fullmatch(r"\{bidder: \d, price: \d\}", text) for text in page.texts("#labels span")
    )
    assert all(inside(label, pane) for label in labels) and not any(overlap(*pair) for pair in combinations(labels, 2))
    assert len({round(box["height"]) for box in page.boxes("#facts th")}) == 1
    page.mouse("mouseWheel", *centre(page.boxes("#state h2")[0]), deltaX=0, deltaY=2000)
    assert page.boxes("#scene") == [pane] and inside(pane, {"left": 0, "top": 0, "right": size[0], "bottom": size[1]})
    assert page.value("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == list(size)


def test_dark_and_forced_colours(browser, auction):
    def brightness(selector, property):
        return sum(map(int, re.findall(r"\d+", page.each(selector, f"getComputedStyle(e).{property}")[0])[:3])) / 3

    page = browser.open(auction, "#step=1", prefers_color_scheme="dark")
    assert brightness("body", "backgroundColor") < 50 and brightness("#scene .graph > polygon", "fill") < 50
    assert brightness("#i0 text", "fill") > 200 and brightness("#scene .edge:not(.moving) path", "stroke") > 200
    page = browser.open(auction, "#step=1", forced_colors="active")
    assert page.each("#steps button", "getComputedStyle(e).outlineStyle") == ["none", "solid", "none"]


def test_the_sequence_chart_follows_the_steps(browser, auction):
    page = browser.open(auction, "#step=1")
    page.press("v")
    assert page.texts("#chart .head") == ["environment", "clock", "auctioneer"] and not page.boxes("#scene")
    page.click('#chart [data-step="2"]')
    assert status(page) == "step 2 of 2" and any("accepted" in text for text in page.texts("#chart .current text"))


def test_following_a_philosopher(browser, tmp_path):
    model = reoverify.load(ROOT / "benchmarks" / "models" / "philosophers.rsl", defines={"n": 14})
    run = model.simulate(120, 1)
    page = browser.open(saved_run(tmp_path, run))

    def listed():
        return [int(text) for text in page.texts("#steps .number")[1:]]

    def steps_where(test):
        return [number for number, step in enumerate(run.steps, 1) if test(step["changes"])]

    page.press("/", *"= eat")
    assert listed() == steps_where(lambda changes: "EAT" in changes.values()) != []
    page.press("Escape", "0")
    box = f"#i{[instance.name for instance in model.network.instances].index('phil[3]')}"
    page.click(box)
    own = steps_where(lambda changes: "phil[3].s" in changes)
    assert listed() == own and page.texts("#facts th") == ["phil[3].s"] and marked(page, "followed") == ["phil[3]"]
    page.press("ArrowRight", "ArrowRight", *"+" * 8)
    assert status(page) == f"step {own[1]} of 120" and inside(page.boxes(box)[0], page.boxes("#scene")[0])

    (before,) = page.boxes(box)
    page.mouse("mouseWheel", before["left"], before["top"], deltaX=0, deltaY=-100)
    page.value("new Promise((done) => setTimeout(done, 100))")
    (after,) = page.boxes(box)
    assert after["width"] > before["width"] * 1.1 and near(
        (after["left"], after["top"]), before | {"right": before["left"], "bottom": before["top"]}, 2
    )
    page.drag(start := centre(page.boxes("#scene")[0]), (start[0] + 30, start[1] + 50))
    assert round(page.boxes(box)[0]["top"] - after["top"]) == 50 and marked(page, "followed") == ["phil[3]"]
    page.click("#fit")
    assert inside(page.boxes("#scene .graph")[0], page.boxes("#scene")[0])
    assert page.each("#link", "e.hash") == [f"#step={own[1]}"]


def test_loops_branches_and_odd_names(browser, tmp_path):
    page = browser.open(saved(tmp_path, lasso(), ODD_TEXT), "#step=3")
    assert page.texts(".looping .caption") == ["<i>up", "down = 7", "again from step 2"]
    page.press("ArrowRight")
    assert (status(page), marked(page, "current")) == ("step 2 of 3, in the loop", [ODD_TEXT])
    assert page.texts("#scene .moving text") == ["<i>up [P]"] and len(page.boxes("#scene .node:has(text)")) == 3
    page.press("ArrowLeft")
    assert status(page) == "step 3 of 3, in the loop"
    page.press("ArrowLeft", "ArrowLeft", "v")
    assert status(page) == "step 1 of 3"
    assert page.texts("h1") == [ODD_TEXT] and not page.value("document.querySelector('#odd, i')")

    page.click("#play")
    assert page.texts("#play") == ["Pause"]
    page.click("#steps li:nth-child(2)")
    assert page.texts("#play") == ["Play"]
    page.value("document.getElementById('paths').focus()")
    page.press("ArrowDown")
    assert (status(page), page.texts("#steps .number")) == ("step 1 of 2", ["1", "2"])
    page.value("new Promise((done) => { addEventListener('hashchange', () => done()); history.back(); })")
    assert page.each("#paths", "e.selectedIndex") == [0] and len(page.texts("#steps .looping")) == 3


def test_what_the_product_lacks_is_faded_and_has_no_state(browser, tmp_path):
    network = read_rsl("FEATURE P; CIRCUIT main { if (P) { f = new FIFO1(a; b); } else { g = new FIFO1(a; b); } }")
    page = browser.open(saved(tmp_path, (network, Evidence("run", first_choices(network, 1, frozenset("P"))))))
    assert marked(page, "absent") == ["g"] and page.texts("#facts tr") == ["f empty"]


def test_a_long_trace_lists_the_steps_near_the_current_one(browser, tmp_path):
    network = read_rsl("MODULE M { var: int(0,9999) x; -[ ]-> x := x + 1; }")
    steps = tuple(Step({0: frozenset()}, {}, ((x,),)) for x in range(1, 3001))
    page = browser.open(saved(tmp_path, (network, Evidence("run", Trace(frozenset(), ((0,),), steps)))), "#step=1234")
    assert page.texts("#facts tr") == ["x 1234"] and len(page.boxes("#steps li")) < 400
    assert inside(page.boxes("[aria-current]")[0], page.boxes("section:has(#steps)")[0])
    page.press("End")
    assert page.texts("[aria-current] .changes") == ["x = 3000"]


def test_a_page_whose_layout_fails_has_its_sequence_chart(browser, tmp_path, monkeypatch):
    (tmp_path / "pygraphviz.py").write_text("raise MemoryError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    page = browser.open(saved(tmp_path, deadlock()))
    page.press("End", "v", "+")
    assert "could not lay this picture out" in page.texts("#about p")[0] and not page.boxes("#scene, #show-scene")
    assert page.texts("#chart .head") == ["w", "f", "r"] and page.texts("#causes b") == ["Cause:"]


def test_the_page_gives_the_reason_why_a_team_fails(tmp_path):
    result = reoverify.load(EXAMPLES / "auth.feta").check(team="receptive")
    assert "too few can receive" in result.notes[0] and result.notes[0] in saved_run(tmp_path, result.run).read_text(
        "utf-8"
    )


def test_the_page_refers_to_nothing_outside_itself():
    page = render_evidence(*deadlock(), "title", "c.html").decode()
    assert "default-src 'none'" in page and not re.search(r"\b(src|href)=|url\(|@import", page)
