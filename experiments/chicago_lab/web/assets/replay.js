// Stepping through a recorded game.
const last = data.steps.length - 1;
const positions = data.steps.map((_, index) => index);
const roundStarts = positions.filter((at) => startsARound(data.steps[at]));
const STEP_MILLISECONDS = 1100;
const SWIPE_PIXELS = 40;
const NOBODY = -1;

let position = 0;
let viewer = data.seat; // null shows every hand, and NOBODY none
let timer = null;

const sees = (seat) => viewer === null || viewer === seat;
const before = (stops) => stops.findLast((at) => at < position);
const after = (stops) => stops.find((at) => at > position);

// Back undoes a leap, but not each small step.
const STEPS = {
  previous: () => before(positions),
  next: () => after(positions),
};
const LEAPS = {
  "previous-round": () => before(roundStarts),
  "next-round": () => after([...roundStarts, last]),
  first: () => before([0]),
  last: () => after([last]),
  "previous-mark": () => before(positions.filter(markAt)),
  "next-mark": () => after(positions.filter(markAt)),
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

// A line stands for the step `at`, and opens the `mark` that belongs to it if there is one.
function line(at, mark, ...children) {
  const button = element("button", markAt(mark) ? "line mark" : "line", ...children);
  button.dataset.at = at;
  button.addEventListener("click", () => {
    go(markAt(mark) ? mark : at, true);
    byId("table").scrollIntoView({ block: "nearest" });
  });
  return button;
}

function closesARound(at) {
  const next = data.steps[at + 1];
  return next ? startsARound(next) || next.events[0].kind === "end" : data.roundOver;
}

function draw(pace = 0) {
  const mark = markAt(position);
  const state = stateAfter(data.steps.slice(0, position + 1), sees);
  byId("caption").replaceChildren(
    ...captionOf(data.steps[position], sees),
    mark ? objection(mark) : "",
    position === last && !data.finished ? " The record ends here, with the game unfinished." : "",
  );
  const south = Math.max(viewer ?? data.seat ?? 0, 0);
  drawTable(state, { south, pace, closed: closesARound(position), ...(mark && { active: mark.seat }) });
  if (mark) ringCards(mark);
  byId("position").textContent = `${position + 1} / ${last + 1}`;
  byId("slider").value = position;
  const roundStart = roundStarts.findLast((at) => at <= position);
  const thisRound = positions.slice(roundStart, position + 1);
  byId("log").replaceChildren(...thisRound.map((at) => line(at, at - 1, ...told(data.steps[at], sees))));
  byId("log").scrollTop = byId("log").scrollHeight;
  byId("verdict")?.replaceChildren(verdictPanel(mark ?? verdictOn(position)));
  for (const node of document.querySelectorAll(".line")) {
    node.setAttribute("aria-current", Number(node.dataset.at) === position);
  }
  for (const [id, destination] of Object.entries(DESTINATIONS)) {
    // In Firefox, a disabled button that has the focus swallows the keys.
    if (byId(id)?.toggleAttribute("disabled", destination() === undefined)) byId(id).blur();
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

// The menu lists the seats, and then these.
const OTHER_VIEWS = [null, NOBODY];

function setView(seat) {
  viewer = seat;
  byId("view").selectedIndex = OTHER_VIEWS.includes(seat) ? players + OTHER_VIEWS.indexOf(seat) : seat;
  drawMarks();
  draw();
  writeAddress(false);
}

const chooseView = (index) => setView(index < players ? index : OTHER_VIEWS[index - players]);

function belongsToControl({ target, key }) {
  const scrolls = /^(Arrow|Page|Home|End)/.test(key);
  if (target.matches("select") || (scrolls && target.matches("input, #log"))) return true;
  // In a window too small even for a shrunken table, these must scroll to the rest of it.
  if (/^Arrow(Up|Down)/.test(key) && overflows()) return true;
  return key === " " && target.matches("button, summary");
}

function onKey(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || belongsToControl(event)) return;
  if (Object.hasOwn(KEYS, key)) goTo(KEYS[key]);
  else if (key === " ") run(timer === null);
  else if (key === "v" && data.game === "cards") chooseView(viewer === null ? 0 : viewer + 1);
  else return;
  event.preventDefault();
}

// After a choice by mouse or touch, an arrow key should step, and not open other hands.
function listenForChoices(menu) {
  let byPointer = false;
  menu.closest("label").addEventListener("pointerdown", () => (byPointer = true));
  menu.addEventListener("blur", () => (byPointer = false));
  menu.addEventListener("change", () => {
    chooseView(menu.selectedIndex);
    if (byPointer) menu.blur();
  });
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

// One drag of the slider is one leap, and an arrow key on it is a step.
function listenForDrags(slider) {
  let drag = null;
  slider.addEventListener("pointerdown", () => (drag = { leapt: false }));
  slider.addEventListener("keydown", () => (drag = null));
  slider.addEventListener("input", () => {
    go(Number(slider.value), drag ? !drag.leapt : Math.abs(slider.value - position) > 1);
    if (drag) drag.leapt = true;
  });
}

byId("view").append(...[...data.names, "All cards open"].map((name) => new Option(name)));
byId("view").append(Object.assign(new Option("No cards open"), { hidden: true }));
listenForChoices(byId("view"));
byId("slider").max = last;
byId("run").addEventListener("click", () => run(timer === null));
for (const name of Object.keys(DESTINATIONS)) byId(name)?.addEventListener("click", () => goTo(name));
listenForDrags(byId("slider"));
listenForSwipes(byId("table"));
document.addEventListener("keydown", onKey);
window.addEventListener("popstate", (event) => readAddress(event.state !== null));
readAddress(false);
