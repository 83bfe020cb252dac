// Connects the parts.
const account = JSON.parse(byId("account").textContent);
const player = new Player(account.paths, render);
const scene = byId("scene").querySelector("svg") && new Scene(byId("scene"), account);
const chart = new Chart(byId("chart"));
const stepList = new StepList(byId("steps"), player);
const stateTable = new StateTable(byId("facts"), account);
const deadlockPanel = new DeadlockPanel(render);
const address = new Address(byId("link"), player);
const lacking = new Set(account.lacking);
const PAN_PIXELS = 80;

let loaded = null;
let view = account.chartFirst ? chart : (scene ?? chart);
const followed = () => (byId("follow").value === "" ? null : Number(byId("follow").value));

function render() {
  const { path, taken, atDeadlock } = player;
  if (loaded !== path) {
    loaded = path;
    stepList.filter(byId("search").value, followed());
    stateTable.load(path);
    deadlockPanel.load(path.deadlock);
  }
  byId("deadlock").hidden = !atDeadlock;
  for (const [id, one] of [["scene", scene], ["chart", chart]]) {
    byId(id).hidden = view !== one;
    byId(`show-${id}`).ariaPressed = view === one;
  }
  showControls(player);
  stepList.show();
  stateTable.show(taken, !atDeadlock, followed());
  renderPicture();
  showLegend(view.viewport.svg);
  address.show(false);
}

function renderPicture() {
  const { path, taken, atDeadlock } = player;
  if (view === chart) return chart.show(account.paths.indexOf(path), path.offset + taken, followed());
  scene.showState(path.frames[taken], (name) => stateTable.valueOf(name), followed());
  if (atDeadlock) scene.showWaits(path.frames[taken], deadlockPanel.marks);
  else scene.showStep(path.frames[taken], path.frames[taken - 1]);
}

function refilter() {
  stepList.filter(byId("search").value, followed());
  render();
}

function pick(target) {
  const [instance, step] = ["instance", "step"].map((key) => target.closest(`[data-${key}]`)?.dataset[key]);
  if (step) player.go(step - player.path.offset);
  if (!instance || lacking.has(Number(instance))) return;
  byId("follow").value = instance === byId("follow").value ? "" : instance;
  refilter();
}

function show(wanted) {
  view = wanted ?? chart;
  render();
}

function clearFilters() {
  byId("search").value = byId("follow").value = "";
  byId("search").blur();
  refilter();
}

const pan = (right, down) => () => view.viewport.shove(right * PAN_PIXELS, down * PAN_PIXELS);
bindCommands([
  ["first", ["Home"], () => player.go(0)],
  ["back", ["ArrowLeft"], () => player.back()],
  ["next", ["ArrowRight"], () => player.next()],
  ["last", ["End"], () => player.go(player.last)],
  ["play", ["p", "P"], () => player.toggle()],
  ["smaller", ["-"], () => view.viewport.zoom(0.8)],
  ["larger", ["+", "="], () => view.viewport.zoom(1.25)],
  ["fit", ["0"], () => view.viewport.fit()],
  ["show-scene", [], () => show(scene)],
  ["show-chart", [], () => show(chart)],
  [null, ["v", "V"], () => show(view === chart ? scene : chart)],
  [null, ["Shift+ArrowLeft"], pan(-1, 0)],
  [null, ["Shift+ArrowRight"], pan(1, 0)],
  [null, ["Shift+ArrowUp"], pan(0, -1)],
  [null, ["Shift+ArrowDown"], pan(0, 1)],
  [null, ["/"], () => byId("search").focus()],
  [null, ["Escape"], clearFilters],
]);

for (const one of [scene, chart]) if (one) one.viewport.onPick = pick;
for (const { name } of account.paths) append(byId("paths"), "option", name);
for (const [at, name] of account.instances.entries()) if (!lacking.has(at)) byId("follow").add(new Option(name, at));
byId("show-scene").hidden = !scene;
byId("paths").hidden = account.paths.length === 1;
byId("paths").onchange = (event) => {
  player.go(0, account.paths[event.target.selectedIndex]);
  address.show(true);
};
byId("search").oninput = byId("follow").onchange = refilter;
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") player[event.shiftKey ? "back" : "next"]();
};
address.follow();
