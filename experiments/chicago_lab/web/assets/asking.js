// The person's turn. The server lists every legal move, and this only helps to pick one.
let picked = new Set();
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
  forgetAdvice();
}

// `key` is the name of the key that presses it too.
function action(id, label, key, act) {
  const name = key === "enter" ? "Enter" : key.toUpperCase();
  const words = element("span", "", ...sentence(label));
  const button = element("button", key === "enter" ? "primary" : "", words);
  button.append(element("kbd", "wide", name));
  button.id = id;
  button.addEventListener("click", (event) => isSecondPress(event) || act());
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

function drawQuestion(question) {
  const usable = question.moves.flatMap((offer) => offer.cards);
  const advised = advisedCards(question);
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
  if (adviceAwaited) byId("prompt").replaceChildren("Asking for a hint… The first can take a minute.");
  drawAdvice();
  const buttons = offersToShow(question).map(({ move, label, key }) =>
    action(key ? move : "confirm", label, key ?? "enter", () => makeMove(move)),
  );
  const hint = question.moves.length > 1 && hintButton(question);
  // This keeps Hint from sliding under the pointer, where a stray click would mark the game.
  showActions(hint, ...buttons, !buttons.length && element("span", "awaited", "Pick a card"));
}

function clearQuestion(prompt) {
  for (const node of ownCards()) node.disabled = true;
  byId("prompt").replaceChildren(prompt);
  drawAdvice();
  showActions();
}

function touchCard(question, card, event) {
  if (picksSeveral(question)) {
    picksAreOwn = true;
    if (!picked.delete(card)) picked.add(card);
    drawQuestion(question);
  } else if (!isSecondPress(event)) makeMove(offerFor(question, [card]).move);
}

function moveFocus(by) {
  const cards = ownCards().filter((node) => !node.disabled);
  const at = cards.indexOf(document.activeElement);
  cards.at(at < 0 ? Math.min(by, 0) : (at + by) % cards.length)?.focus();
}
