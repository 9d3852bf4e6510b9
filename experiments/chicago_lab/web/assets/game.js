// A game at the server: following it step by step.
const PATIENCE_MILLISECONDS = 4000;
// How long a step stays in view before the next, by the kind of its first event.
const PAUSES = { round: 1300, show: 2200, announce: 1900, open: 1500, choice: 2200, trick: 1100, hand: 1500, play: 650 };
const USUAL_PAUSE = 950;
const POINTS_PAUSE = 900;

let steps = [];
let shown = 0; // how many of the steps have been drawn
let latest = null; // the server's last word
let settled = false; // whether the page has caught up with that
let playback = null;
let waitingSince = Date.now();

const seesAll = () => true; // the server sends only what this seat saw
const pace = () => Number(byId("pace").value);
const asked = () => (settled && !unconfirmed?.sending ? latest.question : null);

function drawSteps(speed, settling) {
  const visible = steps.slice(0, shown);
  const state = stateAfter(visible, seesAll);
  const options = { south: data.seat, player: data.seat, pace: speed };
  if (settling) {
    options.active = latest.turn;
    options.closed = latest.turn === null;
    // A trick that is over makes way for the next lead, or for the result.
    if (latest.over || (state.trick.length === players && latest.turn !== null)) state.trick = [];
    if (latest.turn !== null) state.doing = latest.headline[1];
  }
  byId("caption").replaceChildren(...captionOf(visible.at(-1), seesAll));
  drawTable(state, options);
  const thisRound = visible.slice(visible.findLastIndex(startsARound));
  byId("log").replaceChildren(...thisRound.map((step) => element("p", "line", ...told(step, seesAll))));
  byId("log").scrollTop = byId("log").scrollHeight;
}

function pauseAfter(step) {
  const points = step.events.some((event) => event.points) && step.events[0].kind === "trick";
  return (PAUSES[step.events[0].kind] ?? USUAL_PAUSE) + (points ? POINTS_PAUSE : 0);
}

// The last step's pause is cut short, since it stays in the caption while the person thinks.
function playOn() {
  clearTimeout(playback);
  playback = null;
  if (shown === steps.length || !pace() || document.hidden) return settle();
  shown += 1;
  drawSteps(pace(), false);
  clearQuestion("");
  const pause = pauseAfter(steps[shown - 1]);
  playback = setTimeout(playOn, pace() * (shown < steps.length ? pause : Math.min(pause, 900)));
}

function settle() {
  clearTimeout(playback);
  const speed = shown === steps.length ? pace() : 0;
  [playback, shown, settled, waitingSince] = [null, steps.length, true, Date.now()];
  drawSteps(speed, true);
  drawStatus();
}

function resultTitle({ winner, givenUp, truncated }) {
  if (givenUp) return "You gave up";
  if (winner === null) return truncated ? "No winner" : "A tie";
  return winner === data.seat ? "You win!" : `${data.names[winner]} wins`;
}

async function showLuck() {
  const { luck } = await request(`${API}/luck`).catch(() => ({}));
  if (luck && !byId("prompt").textContent) byId("prompt").replaceChildren(luck);
}

function drawEnding() {
  const { givenUp } = latest;
  byId("table").querySelector(".middle").replaceChildren(element("div", "result", resultTitle(latest)));
  forgetAdvice();
  if (givenUp) [byId("stage").textContent, byId("doing").textContent] = ["Game over", "given up"];
  clearQuestion("");
  showActions(
    action("again", ["New game"], "n", () => location.assign(linkTo(""))),
    action("review", ["See the review"], "enter", () => {
      byId("prompt").replaceChildren("The review is being written…");
      location.assign(linkTo(`${GAME}/review`));
    }),
  );
  showLuck();
}

function drawStatus() {
  byId("hinted").hidden = !latest.hinted;
  byId("give-up").hidden = latest.over;
  document.body.dataset.at = latest.at;
  if (latest.over) drawEnding();
  else if (latest.question) drawQuestion(latest.question);
  else if (latest.problem) {
    clearQuestion(latest.problem);
    showActions(action("retry", ["Try again"], "enter", () => send("retry")));
  } else {
    const slow = Date.now() - waitingSince > PATIENCE_MILLISECONDS;
    const why = slow ? " An agent's first move can take a minute, while it is compiled." : "";
    clearQuestion(`${data.names[latest.turn]} is thinking…${why}`);
  }
}

// Answers can overtake each other, and only one that follows on from the steps here is of use.
function accept(answer) {
  const restarts = answer.since === 0 && answer.at < steps.length;
  if (!restarts && (answer.at < steps.length || (latest?.over && !answer.over))) return;
  const [earlier, grew] = [latest, answer.at !== steps.length];
  steps = [...steps.slice(0, answer.since), ...answer.steps];
  latest = answer;
  if (grew) {
    forgetChoice();
    settled = false;
    // A new game is shown from its deal, and one under way as it stands.
    const underWay = steps.some((step) => step.events.some((e) => e.move && e.seat === data.seat));
    if (restarts || (!earlier && underWay)) settle();
    else if (playback === null) playOn();
  } else if (settled && (answer.over !== earlier.over || !(answer.question || answer.over))) {
    if (!answer.problem || answer.problem !== earlier.problem) drawStatus();
  }
}

const makeMove = (move) => asked() && send("move", { move });
