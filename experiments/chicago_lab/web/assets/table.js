// Drawing the table.
const PLACES = {
  2: ["south", "north"],
  3: ["south", "west", "east"],
  4: ["south", "west", "north", "east"],
};
const cardNumber = (card) => 4 * "23456789TJQKA".indexOf(card[0]) + "cdhs".indexOf(card[1]);
const inOrder = (hand) =>
  hand.some(isHidden) ? hand : [...hand].sort((a, b) => cardNumber(a) - cardNumber(b));

// A card keeps its key from step to step, which is how it is seen to move.
function tableCard(state, card, tag) {
  const node = cardPicture(isHidden(card) ? null : card, tag);
  node.dataset.key = `${state.round}:${card}`;
  if (state.origins[card]) node.dataset.from = `${state.round}:${state.origins[card]}`;
  return node;
}

const note = (label, ...content) =>
  element("span", "fact", element("i", "", label), " ", ...content);

function cardFacts(own) {
  return [
    own.locked && note("may not draw"),
    own.drew.length && note("drew", own.drew.join(", ")),
    own.said.length && Object.assign(note("said", own.said.join(", ")), { title: PASS_MEANS }),
    ...["took", "refused", "offered"].map((answer) => {
      const cards = own.opened.filter((each) => each.answer === answer).map(({ card }) => card);
      return cards.length && note(answer, ...chips(cards));
    }),
    ...own.shown.map((cards) => note("showed", ...chips(cards))),
    own.discarded.length && element("span", "thrown", note("discarded", ...chips(own.discarded))),
  ];
}

const SOURCES = {
  first_hand: "draw 1:",
  second_hand: "draw 2:",
  final_hand: "final hand:",
  last_trick: "last trick",
  chicago: "Chicago made",
  failed_chicago: "Chicago failed",
};

function gainFacts(own) {
  const lines = own.gains.map(({ source, category, by, points }) => {
    const why = SOURCES[source] ?? `reset by ${data.names[by]}`;
    const words = note(why, category && handName(category));
    return element("span", "gained", words, " ", element("b", points < 0 ? "lost" : "", signed(points)));
  });
  return lines.length ? lines : [note("no points this round")];
}

// Once the round is closed, the gain is that of the whole round, and else that of the step.
function plate(state, seat, facts, target) {
  const gain = state.closed
    ? state.seats[seat].gains.reduce((sum, { points }) => sum + points, 0)
    : state.scores[seat] - (state.before ?? state.scores)[seat];
  const name = element("span", "name", ...breakable(data.names[seat]));
  name.title = data.fullNames[seat];
  const call = state.call ? `Chicago ${state.call}` : "Chicago!";
  return element(
    "div",
    "plate",
    element(
      "div",
      "heading",
      name,
      element(
        "span",
        "standing",
        state.dealer === seat && element("span", "badge dealer", "dealer"),
        gain && element("span", `badge gain ${gain < 0 ? "loss" : ""}`, signed(gain)),
        element("span", "score", `${state.scores[seat]}`),
        target && element("span", "target", `/ ${target}`),
      ),
    ),
    element(
      "div",
      "facts",
      state.caller === seat && !(state.closed && state.call) && element("span", `badge caller ${state.call ?? ""}`, call),
      ...facts,
    ),
  );
}

const SPEECH = {
  draw: (event) => (event.count ? `draws ${event.count}` : "keeps"),
  open: () => "draws 1",
  answer: (event) => `${event.move}s it`,
  reset: () => "reset!",
  announce: (event) => handName(event.category),
  call: (event) => (event.move === "chicago" ? "Chicago!" : "no call"),
  hand: (event) => handName(event.category),
};

function bubble(state, seat) {
  const event = state.events.findLast((each) => each.seat === seat && each.kind in SPEECH);
  const scored = state.events.some((each) => each.seat === seat && (each.points > 0 || each.kind === "reset"));
  return event && element("span", `bubble ${scored ? "scored" : ""}`, SPEECH[event.kind](event));
}

function cardSeat(state, seat, { place, active, cardTag }) {
  const own = state.seats[seat];
  const hand = inOrder(own.hand).map((card, slot) => {
    const node = tableCard(state, card, cardTag);
    node.classList.toggle("fresh", !isHidden(card) && own.fresh.includes(card));
    node.style.setProperty("--slot", slot - (own.hand.length - 1) / 2);
    return node;
  });
  const played = own.played
    .filter((card) => !state.trick.some(([, onTable]) => onTable === card))
    .map((card) => {
      const node = tableCard(state, card);
      node.classList.toggle("won", own.won.includes(card));
      return node;
    });
  const node = element(
    "div",
    `seat ${place} ${active ? "active" : ""} ${state.winner === seat ? "winner" : ""}`,
    plate(state, seat, state.closed ? gainFacts(own) : cardFacts(own), place === "south" && data.target),
    element("div", "holding", element("div", "hand", ...hand), bubble(state, seat)),
    element("div", "played", ...played),
  );
  node.dataset.seat = seat;
  return node;
}

function middle(state, placeOf) {
  const trick = state.trick.map(([seat, card]) => {
    const node = tableCard(state, card);
    node.classList.add(placeOf(seat));
    node.classList.toggle("won", state.seats[seat].won.includes(card));
    return node;
  });
  const [stock, discards] = [cardPicture(), cardPicture()];
  stock.classList.add("stock");
  discards.classList.add("discards", state.discards ? "used" : "empty");
  for (const pile of [stock, discards]) pile.setAttribute("aria-hidden", true);
  const open = state.openCard && tableCard(state, state.openCard);
  open?.classList.add("open");
  const playing = state.seats.some((own) => own.played.length || own.held);
  return element("div", `middle ${playing ? "playing" : ""}`, stock, discards, open, ...trick);
}

// `south` sits nearest. With `player`, that seat's cards are buttons.
function cardTable(state, { south, player, active }) {
  const placeOf = (seat) => PLACES[players][(seat - south + players) % players];
  const seats = state.seats.map((_, seat) =>
    cardSeat(state, seat, {
      place: placeOf(seat),
      active: seat === active,
      cardTag: seat === player ? "button" : "span",
    }),
  );
  return [...seats, middle(state, placeOf)];
}

function diePicture(face) {
  const look = face === 1 ? { r: 14, fill: "#c8202f" } : { r: 9.5 };
  const pips = data.pips[face].map(([x, y]) =>
    drawing("circle", { cx: 25 * x, cy: 25 * y, ...look }),
  );
  return drawing(
    "svg",
    { class: "die", viewBox: "-50 -50 100 100", role: "img", "aria-label": face },
    ...pips,
  );
}

function diceTable(state, { active }) {
  const targets = data.targets.map((target) =>
    element("span", target === state.target ? "now" : "", `${target}`),
  );
  const tiles = state.seats.map((own, seat) => {
    const total = own.faces.reduce((sum, face) => sum + face, 0);
    return element(
      "div",
      seat === active ? "tile active" : "tile",
      plate(state, seat, [total && note("rolled", `${total}`)]),
      element("div", "faces", ...own.faces.map(diePicture)),
    );
  });
  return [element("div", "targets", ...targets), element("div", "tiles", ...tiles)];
}

// The seat that a step is about, if it is about one.
function actorOf(state) {
  const [first] = state.events;
  const event = state.events.findLast((each) => each.kind !== "remark");
  return first.kind === "round" ? null : event.seat;
}

function drawTable(state, options) {
  const [table, dice] = [byId("table"), data.game === "dice"];
  state.closed = options.closed && !dice;
  const parts = (dice ? diceTable : cardTable)(state, { active: actorOf(state), ...options });
  table.className = dice ? "felt dice" : `felt cards seats-${players}`;
  byId("stage").textContent = state.stage;
  byId("doing").textContent = state.doing;
  moveCards(table, options.pace ?? 0, () => {
    table.replaceChildren(...parts);
    fitTable();
  });
  if (dice) {
    table.scrollTop = (table.querySelector(".active")?.offsetTop ?? 0) - table.clientHeight / 2;
  }
  byId("sheet").replaceChildren(...scoreSheet(state));
}
