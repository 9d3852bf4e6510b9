// Asking for a hint, and showing it.
let advice = null;
let adviceAwaited = false;
let picksAreOwn = false; // whether the person has picked a card, which no hint then undoes

const advisedCards = (question) =>
  question.moves.find((offer) => offer.move === advice?.move)?.cards ?? [];

function forgetAdvice() {
  [advice, adviceAwaited, picksAreOwn] = [null, false, false];
}

function drawAdvice() {
  byId("advice").hidden = !advice;
  byId("words").classList.toggle("advising", Boolean(advice));
  if (!advice) return;
  const options = advice.options.map(({ move, text, value }) => {
    const row = element("span", move === advice.move ? "option best" : "option");
    row.append(element("span", "", ...sentence(text)), element("b", "", value));
    return row;
  });
  const measure = advice.unit === "win chance" ? "Win chance" : `Estimates, in ${advice.unit}`;
  const after = [".", advice.asGood, options.length && `${measure}:`].filter(Boolean).join(" ");
  byId("advice").replaceChildren(
    element("p", "", `${advice.adviser} would `, ...sentence(advice.text), after),
    element("div", "options", ...options),
    reasons(advice) || "",
  );
}

function pickAsAdvised(question) {
  picked = new Set(advisedCards(question));
  drawQuestion(question);
}

function hintButton(question) {
  if (advice && picksSeveral(question) && offerFor(question, [...picked]).move !== advice.move) {
    return action("hint", ["Pick as hinted"], "h", () => pickAsAdvised(question));
  }
  const costIsKnown = () => latest.hinted || remembered("hints-understood");
  const button = action("hint", ["Hint"], "h", () =>
    costIsKnown() ? askForAdvice() : byId("first-hint").showModal(),
  );
  button.title = "A game with a hint is counted apart in your record.";
  button.disabled = Boolean(advice) || adviceAwaited;
  return button;
}

async function askForAdvice() {
  const [question, at] = [asked(), steps.length];
  if (!question || adviceAwaited) return;
  const stillAsked = () => at === steps.length && !latest.over;
  adviceAwaited = true;
  drawQuestion(question);
  try {
    const given = await request(`${API}/hint`, { at });
    showCautions();
    byId("hinted").hidden = false;
    if (!stillAsked()) return;
    [advice, adviceAwaited] = [given, false];
    if (picksSeveral(question) && !picksAreOwn && !unconfirmed) pickAsAdvised(question);
    else drawQuestion(question);
  } catch (error) {
    if (!stillAsked()) return;
    adviceAwaited = false;
    drawQuestion(question);
    byId("prompt").replaceChildren(error.message);
  }
}

byId("first-hint").addEventListener("submit", (event) => {
  if (!event.submitter.value) return;
  remembered("hints-understood", "yes");
  askForAdvice();
});
