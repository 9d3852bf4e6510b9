// Stepping through the game, the side panels and the review.
const byId = (id) => document.getElementById(id);
const last = game.steps.length - 1;
const positions = game.steps.map((_, index) => index);
const roundStarts = positions.filter((at) =>
  ["round", "opening", "roll_off"].includes(game.steps[at].events[0].kind),
);
const STEP_MILLISECONDS = 1100;
const SWIPE_PIXELS = 40;

let position = 0;
let viewer = game.seat; // null shows every hand
let southSeat = game.seat ?? 0;
let timer = null;

const sees = (seat) => viewer === null || viewer === seat;
// A verdict names the cards of its seat, so it is as hidden as they are.
const verdictAt = (at) => (sees(game.steps[at].review?.seat) ? game.steps[at].review : undefined);
const isMark = (at) => Boolean(verdictAt(at)?.instead);
const before = (stops) => stops.filter((at) => at < position).at(-1);
const after = (stops) => stops.find((at) => at > position);

const destinations = {
  first: () => (position > 0 ? 0 : undefined),
  "previous-round": () => before(roundStarts),
  previous: () => before(positions),
  next: () => after(positions),
  "next-round": () => after([...roundStarts, last]),
  last: () => after([last]),
  "previous-mark": () => before(positions.filter(isMark)),
  "next-mark": () => after(positions.filter(isMark)),
};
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

function told(events) {
  return events.flatMap((event) => [
    ...sentence(sees(event.seat) ? event.text : (event.hidden ?? event.text)),
    " ",
  ]);
}

function line(at, ...children) {
  const button = element("button", isMark(at) ? "line mark" : "line", ...children);
  button.addEventListener("click", () => jump(at));
  return button;
}

function caption() {
  const events = game.steps[position].events.filter((event) => event.kind !== "deal");
  const verdict = verdictAt(position);
  const cost = verdict?.costText ? ` (cost: ${verdict.costText}).` : ".";
  return [
    ...told(events),
    isMark(position)
      ? element("span", "instead", `${game.reviewer} would `, ...sentence(verdict.instead), cost)
      : "",
    position === last && !game.finished ? " The record ends here, with the game unfinished." : "",
  ];
}

function verdictPanel(verdict) {
  if (!verdict) return "";
  if (verdict.agrees) return element("p", "agrees", "It would have made the same move.");
  const options = verdict.options.map((option) =>
    element(
      "tr",
      option.played ? "played" : "",
      element("td", "", ...sentence(option.move), option.played && " (chosen)"),
      element("td", "", option.value),
    ),
  );
  return element(
    "div",
    "differs",
    element("p", "", "Holding ", ...verdict.hand.flatMap((card) => [chip(card), " "])),
    element("p", "", "It would ", ...sentence(verdict.instead), "."),
    verdict.costText && element("p", "", `Estimated cost: ${verdict.costText}.`),
    options.length &&
      element(
        "table",
        "",
        element("tr", "", element("th", "", "move"), element("th", "", verdict.unit)),
        ...options,
      ),
  );
}

function drawReview() {
  const marks = positions.filter(isMark);
  const ticks = [...roundStarts.map((at) => [at, ""]), ...marks.map((at) => [at, verdictAt(at).cost === 0 ? "mark slight" : "mark"])];
  byId("marks").replaceChildren(
    ...ticks.map(([at, kind]) => {
      const tick = element("i", kind);
      tick.style.left = `${(100 * at) / Math.max(last, 1)}%`;
      return tick;
    }),
  );
  if (!game.reviewer) return;
  const choices = positions.filter(verdictAt).length;
  const whose = viewer ?? game.seat;
  const of =
    whose === null ? "" : game.names[whose] === "You" ? " of yours" : ` by ${game.names[whose]}`;
  byId("summary").textContent = choices
    ? `Of ${choices} choices${of}, it would have made ${marks.length} otherwise.`
    : `No choices${of} were reviewed.`;
  const costly = marks
    .filter((at) => verdictAt(at).cost)
    .sort((a, b) => verdictAt(b).cost - verdictAt(a).cost);
  byId("costliest").hidden = !costly.length;
  byId("costliest").lastChild.replaceChildren(
    ...costly.slice(0, 10).map((at) => {
      const { seat, played, costText } = verdictAt(at);
      return line(
        at,
        `Round ${game.steps[at].events[0].round}, ${game.names[seat]}: `,
        ...sentence(played),
        ` cost ${costText}`,
      );
    }),
  );
}

function draw() {
  const state = stateAt(position);
  const events = game.steps[position].events;
  const table =
    game.game === "dice" ? diceTable(state, events) : cardTable(state, events, sees, southSeat);
  byId("table").replaceChildren(...table);
  byId("table").scrollTop =
    (document.querySelector(".tile.active")?.offsetTop ?? 0) - byId("table").clientHeight / 2;
  byId("stage").textContent = state.stage;
  byId("doing").textContent = state.doing;
  byId("caption").replaceChildren(...caption());
  byId("position").textContent = `${position + 1} / ${last + 1}`;
  byId("slider").value = position;
  byId("sheet").replaceChildren(...scoreSheet(state));
  const thisRound = positions.slice(
    roundStarts.filter((at) => at <= position).at(-1),
    position + 1,
  );
  byId("log").replaceChildren(...thisRound.map((at) => line(at, ...told(game.steps[at].events))));
  byId("log").scrollTop = byId("log").scrollHeight;
  byId("verdict")?.replaceChildren(verdictPanel(verdictAt(position)));
  for (const [id, destination] of Object.entries(destinations)) {
    byId(id)?.toggleAttribute("disabled", destination() === undefined);
  }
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

function show(at) {
  position = Math.max(0, Math.min(last, at));
  draw();
  try {
    history.replaceState(null, "", `#${position + 1}`);
  } catch {
    // Some browsers refuse this in a frame, or when a key is held down. The page works without it.
  }
}

function jump(at) {
  run(false);
  if (at !== undefined) show(at);
}

function changeView(index) {
  byId("view").selectedIndex = index;
  viewer = index === players ? null : index;
  southSeat = viewer ?? southSeat;
  drawReview();
  draw();
}

function onKey(event) {
  const key = event.key.toLowerCase();
  const target = event.target.tagName;
  const ownKey =
    (target === "SELECT" && ["arrowup", "arrowdown", " "].includes(key)) ||
    (key === " " && ["BUTTON", "SUMMARY"].includes(target));
  if (event.ctrlKey || event.metaKey || event.altKey || ownKey) return;
  if (Object.hasOwn(KEYS, key)) jump(destinations[KEYS[key]]());
  else if (key === " ") run(timer === null);
  else if (key === "v") changeView((byId("view").selectedIndex + 1) % (players + 1));
  else return;
  event.preventDefault();
}

function listenForSwipes(surface) {
  let start = null;
  surface.addEventListener("pointerdown", (event) => (start = event.isPrimary ? event : null));
  surface.addEventListener("pointerup", (event) => {
    if (!start) return;
    const [across, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(down)))
      jump(position - Math.sign(across));
    start = null;
  });
}

const positionInAddress = () => (parseInt(location.hash.slice(1), 10) || 1) - 1;

byId("view").append(...[...game.names, "All cards open"].map((name) => new Option(name)));
byId("view").addEventListener("change", (event) => changeView(event.target.selectedIndex));
byId("slider").max = last;
byId("slider").addEventListener("input", (event) => jump(Number(event.target.value)));
byId("run").addEventListener("click", () => run(timer === null));
for (const [id, destination] of Object.entries(destinations))
  byId(id)?.addEventListener("click", () => jump(destination()));
if (game.game === "cards") byId("table").classList.add(`seats-${players}`);
listenForSwipes(byId("table"));
document.addEventListener("keydown", onKey);
window.addEventListener("hashchange", () => jump(positionInAddress()));
position = Math.max(0, Math.min(last, positionInAddress()));
changeView(viewer ?? players);
