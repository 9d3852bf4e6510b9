// A reviewer's marks: on the timeline, in a list, and in full at the present step.
const COSTLIEST_LISTED = 5;

// A verdict names the cards of its seat, so it is as hidden as they are.
const verdictOn = (at) => (sees(data.steps[at]?.review?.seat) ? data.steps[at]?.review : undefined);
// A mark lies at the step before its move, where the table shows what the seat had to choose from.
const markAt = (at) => (verdictOn(at + 1)?.instead ? verdictOn(at + 1) : undefined);

function objection(verdict) {
  const cost = verdict.costText ? ` (cost: ${verdict.costText}).` : ".";
  const name = data.names[verdict.seat];
  const more = element("button", "below", verdict.why?.length ? "Why?" : "More");
  more.addEventListener("click", () => byId("verdict").scrollIntoView({ block: "center" }));
  return element(
    "span",
    "objection",
    element("span", "chosen", `${name} will `, ...sentence(verdict.played), ". "),
    element("span", "instead", `${data.reviewer} would `, ...sentence(verdict.instead), cost),
    " ",
    more,
  );
}

function ringCards({ seat, played, instead }) {
  for (const node of byId("table").querySelectorAll(`[data-seat="${seat}"] .hand .card`)) {
    node.classList.toggle("chosen", cardsIn(played).includes(node.dataset.card));
    node.classList.toggle("advised", cardsIn(instead).includes(node.dataset.card));
  }
}

function verdictPanel(verdict) {
  if (!verdict) return "";
  if (verdict.agrees) return element("p", "agrees", "It would have made the same move.");
  const options = verdict.options.map(({ move, text, value }) =>
    element(
      "tr",
      move === verdict.move ? "chosen" : "",
      element("td", "", ...sentence(text), move === verdict.move && " (chosen)"),
      element("td", "", value),
    ),
  );
  const heads = element("tr", "", element("th", "", "move"), element("th", "", verdict.unit));
  return element(
    "div",
    "differs",
    element("p", "", "Holding ", ...chips(verdict.hand)),
    element("p", "", "It would ", ...sentence(verdict.instead), "."),
    reasons(verdict),
    verdict.costText && element("p", "", `Estimated cost: ${verdict.costText}.`),
    options.length && element("table", "", heads, ...options),
  );
}

function tick(at, kind) {
  const node = element("i", kind);
  node.style.left = `${(100 * at) / Math.max(last, 1)}%`;
  return node;
}

function drawMarks() {
  const marks = positions.filter(markAt);
  byId("marks").replaceChildren(
    ...roundStarts.map((at) => tick(at, "")),
    ...marks.map((at) => tick(at, markAt(at).cost === 0 ? "mark slight" : "mark")),
  );
  if (!data.reviewer) return;
  const choices = positions.filter(verdictOn).length;
  const name = data.names[viewer ?? data.seat];
  const of = name === undefined ? "" : name === "You" ? " of yours" : ` by ${name}`;
  byId("summary").textContent = choices
    ? `Of ${choices} choices${of}, it would have made ${marks.length} otherwise.`
    : `No choices${of} were reviewed.`;
  const costly = marks
    .filter((at) => markAt(at).cost)
    .sort((a, b) => markAt(b).cost - markAt(a).cost);
  byId("costliest").hidden = !costly.length;
  byId("costliest").lastChild.replaceChildren(
    ...costly.slice(0, COSTLIEST_LISTED).map((at) => {
      const { seat, played, costText } = markAt(at);
      const who = name === undefined ? `, ${data.names[seat]}` : "";
      const where = `Round ${data.steps[at].events[0].round}${who}: `;
      return line(at, at, where, ...sentence(played), " ", element("small", "", `−${costText}`));
    }),
  );
}
