// The table after some steps, gathered from their events. No rule of the game is known here.
const players = data.names.length;
const startsARound = (step) => ["round", "opening", "roll_off"].includes(step.events[0].kind);

// A step's events, without what the seats that are not seen kept to themselves.
const eventsOf = (step, sees) =>
  step.events.map((event) => (sees(event.seat) ? event : (event.hidden ?? event)));

const told = (step, sees) =>
  eventsOf(step, sees)
    .filter((event) => event.kind !== "deal")
    .flatMap((event) => [...sentence(event.text), " "]);

const PASS_MEANS = "Pass: no pair, or a better hand was named first.";

// Each seat's hand is named on the table too, so a small screen may go straight to the outcome.
function captionOf(step, sees) {
  const outcome = step.events.findIndex((event) => !["announce", "hand"].includes(event.kind));
  if (outcome <= 0) return told(step, sees);
  const part = (...range) => told({ events: step.events.slice(...range) }, sees);
  const passes = step.events.some((e) => e.kind === "announce" && !e.category && e.round === 1);
  const gloss = passes ? element("small", "gloss", PASS_MEANS) : "";
  return [element("span", "on-the-table", ...part(0, outcome)), ...part(outcome), gloss];
}

// Short, for a seat's plate.
const handName = (category) =>
  category?.replace("three", "3").replace("four", "4").replaceAll("_", " ") ?? "pass";

// A hand holds cards, and for each hidden one a name that starts with "?".
const isHidden = (card) => card.startsWith("?");

function receive(own, event) {
  const hidden = () => `?${event.seat}.${own.received++}`;
  own.fresh = event.cards ?? Array.from({ length: event.count ?? 0 }, hidden);
  own.hand.push(...own.fresh);
}

function discard(state, own, { discarded, count = 0, number }) {
  const gone = discarded ?? own.hand.slice(own.hand.length - count);
  own.hand = own.hand.filter((card) => !gone.includes(card));
  own.discarded.push(...(discarded ?? []));
  own.drew.push(count);
  state.discards ||= count > 0;
  state.doing = `draw ${number} of ${data.draws}`;
}

function clearTable(state) {
  state.seats = data.names.map(() => ({
    ...{ hand: [], fresh: [], discarded: [], played: [], won: [], faces: [] },
    ...{ drew: [], said: [], shown: [], opened: [], gains: [], received: 0 },
  }));
  Object.assign(state, { trick: [], origins: {}, caller: null, call: null, discards: false });
  state.openCard = null;
}

const EFFECTS = {
  round(state, own, event) {
    clearTable(state);
    Object.assign(state, { dealer: event.seat, target: event.target, round: event.round });
    state.stage = event.number
      ? `Game ${event.number}, round ${event.round}`
      : `Round ${event.round}`;
    state.doing = event.target ? `the target is ${event.target}` : data.goal;
    state.sheet.push({ label: event.target ?? event.round });
  },
  opening(state) {
    Object.assign(state, { stage: "Opening", doing: "the highest roll starts" });
  },
  roll_off(state) {
    clearTable(state);
    Object.assign(state, { target: null, stage: "Roll-off", doing: "the highest roll wins" });
  },
  roll(state, own, event) {
    own.faces = event.faces;
  },
  deal(state, own, event) {
    receive(own, event);
    own.fresh = [];
  },
  locked(state, own) {
    own.locked = true;
  },
  show(state, own, event) {
    own.shown.push(event.cards);
  },
  reshuffle(state) {
    state.discards = false;
  },
  draw(state, own, event) {
    // After a refusal, the hand is already one card short.
    if (own.hand.length === data.tricks) discard(state, own, event);
    receive(own, event);
  },
  open(state, own, event) {
    discard(state, own, event);
    [state.openCard] = event.cards;
    own.fresh = [];
    own.opened.push({ card: state.openCard, answer: "offered" });
  },
  answer(state, own, event) {
    const [card, taken] = [state.openCard, event.move === "take"];
    const concealed = own.hand.some(isHidden);
    own.opened.at(-1).answer = taken ? "took" : "refused";
    state.openCard = null;
    if (!taken) return concealed || own.discarded.push(card);
    // In a hidden hand it turns face down, since a later draw may take it away unseen.
    receive(own, concealed ? { seat: event.seat, count: 1 } : event);
    if (concealed) state.origins[own.fresh[0]] = card;
  },
  reset(state, own, event) {
    state.seats.forEach((each, seat) => {
      const points = event.scores[seat] - state.earlier[seat];
      if (points) each.gains.push({ source: "reset", by: event.seat, points });
    });
    if (event.source !== "final_hand") own.said.push(`${own.said.pop()}\u00a0(reset)`);
  },
  announce(state, own, event) {
    own.said.push(handName(event.category));
    state.doing = "the best hand";
  },
  call(state, own, event) {
    if (event.move === "chicago") state.caller = event.seat;
    state.doing = "the calls";
  },
  play(state, own, event) {
    const [card] = event.cards;
    if (state.trick.length === players) state.trick = [];
    state.origins[card] = own.hand.includes(card) ? card : own.hand.at(-1);
    own.hand = own.hand.filter((held) => held !== state.origins[card]);
    own.played.push(card);
    own.fresh = [];
    state.trick.push([event.seat, card]);
    state.doing = `trick ${event.number} of ${data.tricks}`;
  },
  trick(state, own, event) {
    own.won.push(...event.cards);
  },
  hand(state, own, event) {
    Object.assign(own, { hand: [...event.cards], played: [], held: event.category });
    Object.assign(state, { trick: [], doing: "the final hands" });
  },
  points(state, own, event) {
    if (event.points) own.gains.push(event);
    if (own && ["first_hand", "second_hand"].includes(event.source)) {
      own.said.push(`${own.said.pop()}\u00a0${signed(event.points ?? 0)}`);
    }
    if (event.source === "chicago") state.call = "made";
    if (event.source === "failed_chicago") {
      Object.assign(state, { call: "failed", doing: "the Chicago fails" });
    }
  },
  end(state, own, event) {
    Object.assign(state, { stage: "Game over", winner: event.seat });
    state.doing = own ? `won by ${data.names[event.seat]}` : event.source === "tie" ? "a tie" : "no winner";
  },
};

function stateAfter(steps, sees) {
  const state = { sheet: [] };
  clearTable(state);
  for (const step of steps) {
    state.before = state.scores;
    state.events = eventsOf(step, sees);
    for (const event of state.events) {
      state.earlier = state.scores;
      state.scores = event.scores ?? state.scores;
      state.opening ??= state.scores;
      EFFECTS[event.kind]?.(state, state.seats[event.seat], event);
      if (state.sheet.length) state.sheet.at(-1).scores = state.scores;
    }
  }
  return state;
}
