// Keeping in touch with the server, and saying so for as long as an order has not been carried out.
const GAME = `games/${location.pathname.split("/").at(-1)}`;
const API = `api/${GAME}`;
const POLL_MILLISECONDS = { rival: 250, person: 1500 };
const SLOW_MILLISECONDS = 1500;
const TIMEOUT_MILLISECONDS = 10000;
const UNDONE = {
  move: "Your move is not made",
  retry: "The rival has not been asked again",
  "give-up": "The game is not given up",
};

// The last order, until the game shows that it was carried out: { what, at, sending, told }.
let unconfirmed = null;
let outOfTouch = "";

const drawTrouble = () => showTrouble(unconfirmed?.told || outOfTouch);

// An order may have been carried out although its answer was lost, so every answer can confirm it.
function hear(answer) {
  accept(answer);
  const { what, at } = unconfirmed ?? {};
  if (latest.over || (what !== "give-up" && steps.length !== at)) unconfirmed = null;
  outOfTouch = "";
}

async function refresh() {
  try {
    hear(await request(`${API}?since=${steps.length}`, undefined, AbortSignal.timeout(TIMEOUT_MILLISECONDS)));
  } catch (error) {
    outOfTouch = error.message + (error.status ? "" : " The game goes on from here when it is back.");
  }
  drawTrouble();
}

// Giving up does not wait for an order that is under way.
async function send(what, fields = {}) {
  if (unconfirmed?.sending && what !== "give-up") return;
  const order = (unconfirmed = { what, at: steps.length, sending: true, told: unconfirmed?.told });
  const tell = (words) => {
    order.told = UNDONE[what] + words;
    drawTrouble();
  };
  const slow = setTimeout(() => tell(" yet. Waiting for the server…"), SLOW_MILLISECONDS);
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
    hear(await request(`${API}/${what}`, { at: order.at, ...fields }, signal));
    if (unconfirmed === order) unconfirmed = null;
  } catch (error) {
    if (error.status === 409) await refresh();
    tell(`. ${capitalised(error.message)} Try again.`);
  }
  clearTimeout(slow);
  order.sending = false;
  drawTrouble();
}

// This notices a slow rival's move, another tab's, and a server that has come back.
async function keepUp() {
  if (!document.hidden || !latest) await refresh();
  if (latest?.over) return;
  const rival = latest && !latest.question && !latest.problem;
  setTimeout(keepUp, POLL_MILLISECONDS[rival ? "rival" : "person"]);
}

// They stay beside the table, and above it until they are dismissed.
async function showCautions() {
  const { cautions } = await request(`${API}/cautions`).catch(() => ({ cautions: [] }));
  if (!cautions.length) return;
  const [text, banner] = [cautions.join(" "), byId("cautions")];
  banner.firstChild.textContent = byId("cautioned").textContent = text;
  byId("cautioned").hidden = false;
  banner.hidden = remembered("dismissed") === GAME + text;
  banner.lastChild.onclick = () => {
    banner.hidden = true;
    remembered("dismissed", GAME + text);
  };
}
