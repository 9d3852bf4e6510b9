// Drawing the table.
const game = JSON.parse(document.getElementById("data").textContent);
const players = game.names.length;
const SUITS = { c: "♣", d: "♦", h: "♥", s: "♠" };
const PLACES = {
  2: ["south", "north"],
  3: ["south", "west", "east"],
  4: ["south", "west", "north", "east"],
};
const cardNumber = (card) => 4 * "23456789TJQKA".indexOf(card[0]) + "cdhs".indexOf(card[1]);

// Children that are strings become text, never markup.
function element(tag, classes, ...children) {
  const node = document.createElement(tag);
  if (classes) node.className = classes;
  node.append(...children.filter(Boolean));
  return node;
}

function drawing(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function cardPicture(card, classes = "") {
  const label = card === "back" ? "a hidden card" : card;
  const attributes = {
    class: `card ${classes}`,
    viewBox: "-125 -175 250 350",
    role: "img",
    "aria-label": label,
  };
  return drawing("svg", attributes, drawing("use", { href: `#card-${card}` }));
}

function chip(card) {
  const text = `${card[0].replace("T", "10")}${SUITS[card[1]]}\ufe0e`;
  return element("span", "dh".includes(card[1]) ? "chip red" : "chip", text);
}

// A sentence comes as words and cards by turns.
const sentence = (pieces) => pieces.map((piece, index) => (index % 2 ? chip(piece) : piece));
const signed = (points) => (points < 0 ? `−${-points}` : `+${points}`);

function plate(state, seat, facts, events) {
  const gain = events.find((event) => event.seat === seat && event.points)?.points;
  const name = element("span", "name", game.names[seat]);
  name.title = game.names[seat];
  return element(
    "div",
    "plate",
    name,
    element("span", "score", `${state.scores[seat]}`),
    facts && element("span", "facts", facts),
    state.dealer === seat && element("span", "badge dealer", "D"),
    state.caller === seat && element("span", "badge caller", "CHICAGO!"),
    gain && element("span", "badge gain", signed(gain)),
  );
}

// The cards beside a seat: those that it has just thrown, or else has played or shown.
function pile(state, seat, draw, visible) {
  const own = state.seats[seat];
  const played = own.played.filter((card) => !state.trick.some(([, onTable]) => onTable === card));
  const [label, cards] =
    draw?.discarded && visible
      ? ["discarded", draw.discarded]
      : played.length
        ? ["played", played]
        : own.shown
          ? ["showed", own.shown]
          : ["", []];
  return element(
    "div",
    "pile",
    label,
    element("div", "row", ...cards.map((card) => cardPicture(card))),
  );
}

function cardTable(state, events, sees, southSeat) {
  const placeOf = (seat) => PLACES[players][(seat - southSeat + players) % players];
  const active = events[0].kind === "round" ? null : events.at(-1).seat;
  const seats = state.seats.map((own, seat) => {
    const visible = sees(seat) || own.open;
    const draw = events.find((event) => event.kind === "draw" && event.seat === seat);
    const hand = [...own.hand]
      .sort((a, b) => cardNumber(a) - cardNumber(b))
      .map((card, slot) => {
        const picture = visible
          ? cardPicture(card, draw?.cards?.includes(card) ? "fresh" : "")
          : cardPicture("back");
        picture.style.setProperty("--slot", slot - (own.hand.length - 1) / 2);
        return picture;
      });
    const drew = own.locked ? "may not draw" : own.drew.length && `drew ${own.drew.join(", ")}`;
    const node = element(
      "div",
      `seat ${placeOf(seat)} ${seat === active ? "active" : ""}`,
      element("div", "hand", ...hand),
      plate(state, seat, [drew, ...own.said].filter(Boolean).join(" · "), events),
      pile(state, seat, draw, visible),
    );
    node.dataset.seat = seat;
    return node;
  });
  const taken = events.find((event) => event.kind === "trick")?.cards[0];
  const trick = state.trick.map(([seat, card]) =>
    cardPicture(card, `${placeOf(seat)} ${card === taken ? "fresh" : ""}`),
  );
  return [
    ...seats,
    element("div", "middle", ...(trick.length ? trick : [cardPicture("back", "stock")])),
  ];
}

function diePicture(face) {
  const look = face === 1 ? { r: 14, fill: "#c8202f" } : { r: 9.5 };
  const pips = game.pips[face].map(([x, y]) =>
    drawing("circle", { cx: 25 * x, cy: 25 * y, ...look }),
  );
  return drawing(
    "svg",
    { class: "die", viewBox: "-50 -50 100 100", role: "img", "aria-label": face },
    ...pips,
  );
}

function diceTable(state, events) {
  const targets = game.targets.map((target) =>
    element("span", target === state.target ? "now" : "", `${target}`),
  );
  const tiles = state.seats.map((own, seat) => {
    const total = own.faces.reduce((sum, face) => sum + face, 0);
    return element(
      "div",
      seat === events.at(-1).seat ? "tile active" : "tile",
      plate(state, seat, total && `rolled ${total}`, events),
      element("div", "faces", ...own.faces.map(diePicture)),
    );
  });
  return [element("div", "targets", ...targets), element("div", "tiles", ...tiles)];
}

function scoreSheet(state) {
  const titles = [game.game === "dice" ? "Target" : "Round", ...game.names];
  const rows = state.sheet.map(({ label, scores }, index) => {
    const before = state.sheet[index - 1]?.scores ?? state.opening;
    const cells = scores.map((score, seat) =>
      element(
        "td",
        "",
        score !== before[seat] && element("small", "", signed(score - before[seat])),
        `${score}`,
      ),
    );
    return element("tr", "", element("td", "", `${label}`), ...cells);
  });
  return [element("tr", "", ...titles.map((title) => element("th", "", title))), ...rows];
}
