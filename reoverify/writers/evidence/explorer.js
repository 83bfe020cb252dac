"use strict";

const byId = (id) => document.getElementById(id);
const { paths, waits, buffers } = JSON.parse(byId("trace").textContent);
const svg = document.querySelector("#circuit svg");
const PLAY_MILLISECONDS = 900;
const LEAST_SCALE = 0.8;
const GREATEST_SCALE = 2.2;

let path = paths[0];
let position = 0;
let timer = null;
let zoom = 1;

function append(parent, tag, text, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

// pictures/circuit.py explains the ids and classes.
const ofNode = (node) => [byId(`n${node}`)];
const ofInstance = (instance) => (byId(`i${instance}`) ? [byId(`i${instance}`)] : svg.querySelectorAll(`.i${instance}`));
const ofMove = ([instance, ports]) =>
  svg.querySelectorAll([`#i${instance}`, ...ports.map((port) => `.p${instance}_${port}`)].join());

function mark(className, items, find) {
  for (const element of svg.querySelectorAll(`.${className}`)) element.classList.remove(className);
  const found = items.flatMap((item) => [...find(item)]);
  for (const element of found) element.classList.add(className);
}

function showData(data) {
  for (const old of svg.querySelectorAll(".datum")) old.remove();
  const dots = Object.keys(data).map((node) => [node, byId(`n${node}`).querySelector("ellipse")]);
  for (const [node, dot] of dots) {
    const text = document.createElementNS(svg.namespaceURI, "text");
    text.textContent = data[node];
    text.classList.add("datum");
    text.setAttribute("x", dot.cx.baseVal.value);
    text.setAttribute("y", dot.cy.baseVal.value + 20);
    dot.parentNode.append(text);
  }
  mark("firing", Object.keys(data), ofNode);
}

function showState() {
  const frames = path.frames.slice(0, position + 1);
  const contents = Object.assign({}, ...frames.map((frame) => frame.contents));
  for (const [instance, held] of Object.entries(contents)) {
    const text = byId(`i${instance}`).querySelectorAll("text")[1];
    text.textContent = held;
    text.classList.add("content");
  }
  mark("full", buffers.filter((instance) => contents[instance]), ofInstance);
  const changed = new Map(position ? frames[position].variables : []);
  byId("variables").replaceChildren();
  for (const [name, value] of new Map(frames.flatMap((frame) => frame.variables))) {
    const row = append(byId("variables"), "tr", "", changed.has(name) ? "changed" : "");
    append(row, "td", name);
    append(row, "td", value);
  }
}

function showWaits(shown) {
  mark("waiting", shown.map((wait) => wait.instance), ofInstance);
  mark("refusing", shown.flatMap((wait) => wait.refusers), ofInstance);
  mark("stuck", shown.map((wait) => wait.node).filter((node) => node !== null), ofNode);
}

// Not scrollIntoView, which would also scroll a notebook that holds this page.
function reveal(element, scroller) {
  if (!element) return;
  const [inner, outer] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  const visible = (low, high) => inner[low] >= outer[low] && inner[high] <= outer[high];
  if (!visible("top", "bottom")) scroller.scrollTop += inner.top - outer.top - outer.height / 2;
  if (!visible("left", "right")) scroller.scrollLeft += inner.left - outer.left - outer.width / 2;
}

const last = () => path.frames.length - 1;
const inLoop = (number) => path.loop !== null && number > path.loop;
const atEnd = () => position === last() && path.loop === null;
const currentWaits = () => (path === paths[0] && position === last() ? waits : []);

function go(target) {
  position = Math.max(0, Math.min(target, last()));
  const frame = path.frames[position];
  showState();
  showData(frame.data);
  mark("moving", Object.entries(frame.movers), ofMove);
  mark("absent", frame.absent, (instance) => svg.querySelectorAll(`.i${instance}`));
  showWaits(currentWaits());
  byId("blocked").hidden = !currentWaits().length;
  byId("steps").querySelector(".current")?.classList.remove("current");
  const line = byId("steps").children[position];
  line.classList.add("current");
  reveal(line, line.closest("section"));
  const remark = path.deadlock && position === last() ? ", then deadlock" : inLoop(position) ? ", in the loop" : "";
  byId("status").textContent = `step ${path.offset + position} of ${path.offset + last()}${remark}`;
  byId("first").disabled = byId("back").disabled = position === 0;
  byId("next").disabled = atEnd();
  byId("last").disabled = position === last();
  if (timer && atEnd()) play();
  fit();
  reveal(svg.querySelector(".firing, .moving"), byId("circuit"));
}

function next() {
  go(position === last() && path.loop !== null ? path.loop + 1 : position + 1);
}

function play() {
  if (!timer && atEnd()) go(0);
  timer = timer ? clearInterval(timer) : setInterval(next, PLAY_MILLISECONDS);
  byId("play").textContent = timer ? "Pause" : "Play";
}

function choosePath(number) {
  path = paths[number];
  byId("steps").replaceChildren();
  path.frames.forEach((frame, at) => {
    const line = append(byId("steps"), "li", frame.caption, inLoop(at) ? "looping" : "");
    line.dataset.number = path.offset + at;
    line.onclick = () => go(at);
  });
  if (path.loop !== null) append(byId("steps"), "li", `again from step ${path.offset + path.loop + 1}`, "remark looping");
  if (path.deadlock) append(byId("steps"), "li", "deadlock", "remark deadlock");
  go(0);
}

// A large circuit scrolls rather than shrink past reading.
function fit(factor = 1) {
  zoom *= factor;
  const { width, height } = svg.viewBox.baseVal;
  const room = byId("circuit");
  const fitting = Math.min((room.offsetWidth - 20) / width, (room.offsetHeight - 20) / height);
  const scale = zoom * Math.max(LEAST_SCALE, Math.min(fitting, GREATEST_SCALE));
  Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px` });
}

const commands = [
  ["first", ["Home"], () => go(0)],
  ["back", ["ArrowLeft"], () => go(position - 1)],
  ["next", ["ArrowRight"], next],
  ["last", ["End"], () => go(last())],
  ["play", ["p", "P"], play],
  ["smaller", ["-"], () => fit(0.8)],
  ["larger", ["+", "="], () => fit(1.25)],
];
for (const [id, , command] of commands) byId(id).onclick = command;
document.onkeydown = (event) => {
  const command = commands.find(([, keys]) => keys.includes(event.key));
  if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  command[2]();
};
window.onresize = () => fit();

for (const wait of waits) {
  const line = append(byId("waits"), "li", wait.reason);
  line.onmouseenter = () => showWaits([wait]);
  line.onmouseleave = () => showWaits(currentWaits());
}
for (const { name } of paths) append(byId("paths"), "option", name);
byId("paths").hidden = paths.length === 1;
byId("paths").onchange = (event) => choosePath(event.target.selectedIndex);
// Graphviz's tooltips are only the vertices' ids.
for (const tooltip of svg.querySelectorAll("title")) tooltip.remove();
choosePath(0);
