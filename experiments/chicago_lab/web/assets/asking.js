// The person's turn. The server lists every legal move, and this only helps to pick one.
let picked = new Set();
let advice = null;
let shortcuts = {};

const ownCards = () => [...byId("table").querySelectorAll("button.card")];
const picksSeveral = (question) => question.phase === "discard";
const offerFor = (question, cards) =>
  question.moves.find(
    (offer) =>
      offer.cards.length === cards.length && offer.cards.every((card) => cards.includes(card)),
  );

function forgetChoice() {
  picked = new Set();
  advice = null;
}

// `key` is the name of the key that presses it too.
function action(id, label, key, act) {
  const name = key === "enter" ? "Enter" : key.toUpperCase();
  const words = element("span", "", ...sentence(label));
  const button = element("button", key === "enter" ? "primary" : "", words);
  button.append(element("kbd", "wide", name));
  button.id = id;
  // The second half of a double click would answer the next question.
  button.addEventListener("click", (event) => event.detail < 2 && act());
  shortcuts[key] = button;
  return button;
}

function showActions(...buttons) {
  const focused = document.activeElement.id;
  byId("actions").replaceChildren(...buttons.filter(Boolean));
  shortcuts = Object.fromEntries(Object.entries(shortcuts).filter(([, node]) => node.isConnected));
  if (focused === "confirm") byId(focused)?.focus();
}

function offersToShow(question) {
  if (picksSeveral(question)) return [offerFor(question, [...picked])];
  if (question.phase !== "trick" || question.moves.length === 1) return question.moves;
  return question.moves.filter((offer) => offer.move === advice?.move);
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
  );
}

function drawQuestion(question) {
  const usable = question.moves.flatMap((offer) => offer.cards);
  const advised = question.moves.find((offer) => offer.move === advice?.move)?.cards ?? [];
  ownCards().forEach((node, slot) => {
    const { card } = node.dataset;
    node.disabled = !usable.includes(card);
    node.dataset.shortcut = slot + 1;
    node.classList.toggle("barred", node.disabled && usable.length > 0);
    node.classList.toggle("advised", advised.includes(card));
    if (picksSeveral(question)) node.setAttribute("aria-pressed", picked.has(card));
  });
  const holding = question.holding && element("b", "", `You hold ${question.holding}. `);
  byId("prompt").replaceChildren(holding || "", ...sentence(question.prompt));
  drawAdvice();
  const buttons = offersToShow(question).map(({ move, label, key }) =>
    action(key ? move : "confirm", label, key ?? "enter", () => makeMove(move)),
  );
  const hint = question.moves.length > 1 && action("hint", ["Hint"], "h", askForAdvice);
  if (hint) hint.disabled = Boolean(advice);
  // This keeps Hint from sliding under the pointer, where a stray click would mark the game.
  showActions(hint, ...buttons, !buttons.length && element("span", "awaited", "Pick a card"));
}

function clearQuestion(prompt) {
  for (const node of ownCards()) node.disabled = true;
  byId("prompt").replaceChildren(prompt);
  drawAdvice();
  showActions();
}

function takeAdvice(question, given) {
  advice = given;
  const { cards } = question.moves.find((offer) => offer.move === given.move);
  if (picksSeveral(question)) picked = new Set(cards);
  drawQuestion(question);
}

function touchCard(question, card, clicks) {
  if (picksSeveral(question)) {
    if (!picked.delete(card)) picked.add(card);
    drawQuestion(question);
  } else if (clicks < 2) makeMove(offerFor(question, [card]).move);
}

function moveFocus(by) {
  const cards = ownCards().filter((node) => !node.disabled);
  const at = cards.indexOf(document.activeElement);
  cards.at(at < 0 ? Math.min(by, 0) : (at + by) % cards.length)?.focus();
}
