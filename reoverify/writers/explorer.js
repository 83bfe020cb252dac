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

// The picture has a vertex n7 for node 7, and gives everything of instance 7 the class i7.
const ofNode = (node) => [byId(`n${node}`)];
const ofInstance = (instance) => svg.getElementsByClassName(`i${instance}`);

function mark(className, numbers, find) {
  for (const element of svg.querySelectorAll(`.${className}`)) element.classList.remove(className);
  const found = numbers.flatMap((number) => [...find(number)]);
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
  mark("full", buffers.filter((instance) => contents[instance]), (instance) => [byId(`i${instance}`)]);
  const changed = new Map(position ? frames[position].variables : []);
  byId("variables").replaceChildren();
  for (const [name, value] of new Map(frames.flatMap((frame) => frame.variables))) {
    const row = append(byId("variables"), "tr", "", changed.has(name) ? "changed" : "");
    append(row, "td", name);
    append(row, "td", value);
  }
}

function showWaits(shown) {
  mark("waiting", shown.map((wait) => wait.instance), (n) => (byId(`i${n}`) ? [byId(`i${n}`)] : ofInstance(n)));
  mark("refusing", shown.flatMap((wait) => wait.refusers), ofInstance);
  mark("stuck", shown.map((wait) => wait.node).filter((node) => node !== null), ofNode);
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
  mark("moving", frame.movers, ofInstance);
  showWaits(currentWaits());
  byId("blocked").hidden = !currentWaits().length;
  byId("steps").querySelector(".current")?.classList.remove("current");
  const line = byId("steps").children[position];
  line.classList.add("current");
  // Not scrollIntoView, which would also scroll a notebook that holds this page.
  const list = line.closest("section");
  list.scrollTop += line.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
  const remark = path.deadlock && position === last() ? ", then deadlock" : inLoop(position) ? ", in the loop" : "";
  byId("status").textContent = `step ${path.offset + position} of ${path.offset + last()}${remark}`;
  byId("first").disabled = byId("back").disabled = position === 0;
  byId("next").disabled = atEnd();
  byId("last").disabled = position === last();
  if (timer && atEnd()) play();
  fit();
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
