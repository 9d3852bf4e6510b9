// The table after a step, gathered from the events so far. No rule of the game is known here.
function stateAt(position) {
  const state = { sheet: [], seats: [], trick: [], stage: "", doing: "" };
  const clear = () => {
    state.seats = game.names.map(() => ({ hand: [], drew: [], said: [], played: [], faces: [] }));
    state.trick = [];
  };
  clear();
  for (const event of game.steps.slice(0, position + 1).flatMap((step) => step.events)) {
    const own = state.seats[event.seat];
    state.scores = event.scores ?? state.scores;
    state.opening ??= state.scores;
    switch (event.kind) {
      case "round":
        clear();
        state.dealer = event.seat;
        state.caller = null;
        state.target = event.target;
        state.stage = event.number
          ? `Game ${event.number}, round ${event.round}`
          : `Round ${event.round}`;
        state.doing = event.target
          ? `the target is ${event.target}`
          : `the deal; playing to ${game.target}`;
        state.sheet.push({ label: event.target ?? event.round });
        break;
      case "opening":
      case "roll_off":
        clear();
        state.target = null;
        state.stage = event.kind === "opening" ? "Opening" : "Roll-off";
        state.doing = `the highest roll ${event.kind === "opening" ? "starts" : "wins"}`;
        break;
      case "roll":
        own.faces = event.faces;
        break;
      case "deal":
        own.hand = event.cards;
        break;
      case "locked":
        own.locked = true;
        break;
      case "show":
        own.shown = event.cards;
        break;
      case "draw":
        own.hand = [
          ...own.hand.filter((card) => !event.discarded?.includes(card)),
          ...(event.cards ?? []),
        ];
        own.drew.push(event.count ?? 0);
        state.doing = `draw ${event.number} of ${game.draws}`;
        break;
      case "announce":
        own.said.push(event.category?.replaceAll("_", " ") ?? "pass");
        state.doing = "the best hand";
        break;
      case "call":
        if (event.move === "chicago") state.caller = event.seat;
        state.doing = "the calls";
        break;
      case "play":
        if (state.trick.length === players) state.trick = [];
        own.hand = own.hand.filter((card) => card !== event.cards[0]);
        own.played.push(event.cards[0]);
        state.trick.push([event.seat, event.cards[0]]);
        state.doing = `trick ${event.number} of 5`;
        break;
      case "hand":
        Object.assign(own, { hand: event.cards, played: [], shown: null, open: true });
        state.trick = [];
        state.doing = "the final hands";
        break;
      case "points":
        if (own && ["first_hand", "second_hand"].includes(event.source)) {
          own.said.push(`${own.said.pop()} ${signed(event.points ?? 0)}`);
        }
        break;
      case "end":
        state.stage = "Game over";
        state.doing = own ? `won by ${game.names[event.seat]}` : "no winner";
    }
    if (state.sheet.length) state.sheet.at(-1).scores = state.scores;
  }
  return state;
}
