// A reviewer's marks: on the timeline, in a list, and in full at the present step.
const COSTLIEST_LISTED = 5;

// A verdict names the cards of its seat, so it is as hidden as they are.
const verdictAt = (at) => (sees(data.steps[at].review?.seat) ? data.steps[at].review : undefined);
const isMark = (at) => Boolean(verdictAt(at)?.instead);

function objection(verdict) {
  const cost = verdict.costText ? ` (cost: ${verdict.costText}).` : ".";
  return element("span", "instead", `${data.reviewer} would `, ...sentence(verdict.instead), cost);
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
  const marks = positions.filter(isMark);
  byId("marks").replaceChildren(
    ...roundStarts.map((at) => tick(at, "")),
    ...marks.map((at) => tick(at, verdictAt(at).cost === 0 ? "mark slight" : "mark")),
  );
  if (!data.reviewer) return;
  const choices = positions.filter(verdictAt).length;
  const name = data.names[viewer ?? data.seat];
  const of = name === undefined ? "" : name === "You" ? " of yours" : ` by ${name}`;
  byId("summary").textContent = choices
    ? `Of ${choices} choices${of}, it would have made ${marks.length} otherwise.`
    : `No choices${of} were reviewed.`;
  const costly = marks
    .filter((at) => verdictAt(at).cost)
    .sort((a, b) => verdictAt(b).cost - verdictAt(a).cost);
  byId("costliest").hidden = !costly.length;
  byId("costliest").lastChild.replaceChildren(
    ...costly.slice(0, COSTLIEST_LISTED).map((at) => {
      const { seat, played, costText } = verdictAt(at);
      const who = name === undefined ? `, ${data.names[seat]}` : "";
      const where = `Round ${data.steps[at].events[0].round}${who}: `;
      return line(at, where, ...sentence(played), " ", element("small", "", `−${costText}`));
    }),
  );
}
