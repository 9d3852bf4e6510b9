// Stepping through a recorded game.
const last = data.steps.length - 1;
const positions = data.steps.map((_, index) => index);
const roundStarts = positions.filter((at) => startsARound(data.steps[at]));
const STEP_MILLISECONDS = 1100;
const SWIPE_PIXELS = 40;

let position = 0;
let viewer = data.seat; // null shows every hand
let timer = null;

const sees = (seat) => viewer === null || viewer === seat;
const before = (stops) => stops.findLast((at) => at < position);
const after = (stops) => stops.find((at) => at > position);

// Back undoes a leap, but not each small step.
const STEPS = {
  "previous-round": () => before(roundStarts),
  previous: () => before(positions),
  next: () => after(positions),
  "next-round": () => after([...roundStarts, last]),
};
const LEAPS = {
  first: () => before([0]),
  last: () => after([last]),
  "previous-mark": () => before(positions.filter(isMark)),
  "next-mark": () => after(positions.filter(isMark)),
};
const DESTINATIONS = { ...STEPS, ...LEAPS };
const KEYS = {
  home: "first",
  end: "last",
  arrowleft: "previous",
  arrowright: "next",
  p: "previous-mark",
  n: "next-mark",
  arrowup: "previous-round",
  pageup: "previous-round",
  arrowdown: "next-round",
  pagedown: "next-round",
};

function line(at, ...children) {
  const button = element("button", isMark(at) ? "line mark" : "line", ...children);
  button.dataset.at = at;
  button.addEventListener("click", () => {
    go(at, true);
    byId("table").scrollIntoView({ block: "nearest" });
  });
  return button;
}

function draw(pace = 0) {
  const state = stateAfter(data.steps.slice(0, position + 1), sees);
  byId("caption").replaceChildren(
    ...captionOf(data.steps[position], sees),
    isMark(position) ? objection(verdictAt(position)) : "",
    position === last && !data.finished ? " The record ends here, with the game unfinished." : "",
  );
  drawTable(state, { south: viewer ?? data.seat ?? 0, pace });
  byId("position").textContent = `${position + 1} / ${last + 1}`;
  byId("slider").value = position;
  const roundStart = roundStarts.findLast((at) => at <= position);
  const thisRound = positions.slice(roundStart, position + 1);
  byId("log").replaceChildren(...thisRound.map((at) => line(at, ...told(data.steps[at], sees))));
  byId("log").scrollTop = byId("log").scrollHeight;
  byId("verdict")?.replaceChildren(verdictPanel(verdictAt(position)));
  for (const node of document.querySelectorAll(".line")) {
    node.setAttribute("aria-current", Number(node.dataset.at) === position);
  }
  for (const [id, destination] of Object.entries(DESTINATIONS)) {
    byId(id)?.toggleAttribute("disabled", destination() === undefined);
  }
}

function writeAddress(leap) {
  const view = viewer === data.seat ? "" : `&seat=${viewer ?? "all"}`;
  try {
    history[leap ? "pushState" : "replaceState"](null, "", `#${position + 1}${view}`);
  } catch {
    // Some browsers refuse this in a frame, or when a key is held down. The page works without it.
  }
}

const withinGame = (at) => Math.max(0, Math.min(last, at));

function show(at, leap = false) {
  const from = position;
  position = withinGame(at);
  draw(position === from + 1 ? 1 : 0);
  writeAddress(leap && position !== from);
}

function run(running) {
  clearInterval(timer);
  timer = running
    ? setInterval(() => (position < last ? show(position + 1) : run(false)), STEP_MILLISECONDS)
    : null;
  byId("run").setAttribute("aria-pressed", running);
  byId("run")
    .querySelector("path")
    .setAttribute("d", running ? "M9 6v12M15 6v12" : "M8 5l11 7-11 7z");
}

function go(at, leap = false) {
  run(false);
  if (at !== undefined) show(at, leap);
}

const goTo = (name) => go(DESTINATIONS[name](), name in LEAPS);

// The menu's last entry opens every hand.
function setView(index) {
  byId("view").selectedIndex = index;
  viewer = index === players ? null : index;
  drawMarks();
  draw();
}

function changeView(index) {
  setView(index);
  writeAddress(false);
}

function readAddress() {
  const [step, ...settings] = location.hash.slice(1).split("&");
  const asked = new URLSearchParams(settings.join("&")).get("seat");
  const index = [...data.names.keys(), "all"].map(String).indexOf(asked);
  run(false);
  position = withinGame((parseInt(step, 10) || 1) - 1);
  setView(index < 0 ? (data.seat ?? players) : index);
}

// The keys mean the same wherever the focus is. Enter still works a button or the menu.
function onKey(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (Object.hasOwn(KEYS, key)) goTo(KEYS[key]);
  else if (key === " ") run(timer === null);
  else if (key === "v" && data.game === "cards") {
    changeView((byId("view").selectedIndex + 1) % (players + 1));
  } else return;
  // Firefox works a focused menu or button by these keys whatever a script says.
  if (event.target.matches("select, button, summary")) event.target.blur();
  event.preventDefault();
}

function listenForSwipes(surface) {
  let start = null;
  surface.addEventListener("pointerdown", (event) => (start = event.isPrimary ? event : null));
  surface.addEventListener("pointerup", (event) => {
    if (!start) return;
    const [across, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(down))) go(position - Math.sign(across));
    start = null;
  });
}

// One drag of the slider is one leap.
function listenForDrags(slider) {
  let dragging = false;
  slider.addEventListener("input", () => {
    go(Number(slider.value), !dragging);
    dragging = true;
  });
  slider.addEventListener("change", () => (dragging = false));
}

byId("view").append(...[...data.names, "All cards open"].map((name) => new Option(name)));
byId("view").addEventListener("change", (event) => changeView(event.target.selectedIndex));
byId("slider").max = last;
byId("run").addEventListener("click", () => run(timer === null));
for (const name of Object.keys(DESTINATIONS)) byId(name)?.addEventListener("click", () => goTo(name));
listenForDrags(byId("slider"));
listenForSwipes(byId("table"));
document.addEventListener("keydown", onKey);
window.addEventListener("hashchange", readAddress);
readAddress();
