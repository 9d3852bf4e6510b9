// The score sheet. Many players are written narrowly, and in several blocks if need be.
const ROOMY_PLAYERS = 4;
const DIGITS_IN_A_ROW = 32;

function sheetBlock(state, seats) {
  const heads = seats.map((seat) =>
    element("th", "", element("span", "", ...breakable(data.names[seat]))),
  );
  const rows = state.sheet.map(({ label, scores }, index) => {
    const before = state.sheet[index - 1]?.scores ?? state.opening;
    const cells = seats.map((seat) => {
      const gain = scores[seat] - before[seat];
      const change = gain && element("small", "", signed(gain), " ");
      return element("td", gain ? "changed" : "", change, `${scores[seat]}`);
    });
    return element("tr", "", element("td", "", `${label}`), ...cells);
  });
  const corner = element("th", "", data.game === "dice" ? "Target" : "Round");
  const classes = players > ROOMY_PLAYERS ? "crowded" : "";
  return element("table", classes, element("tr", "", corner, ...heads), ...rows);
}

function scoreSheet(state) {
  const digits = state.scores.reduce((most, score) => Math.max(most, `${score}`.length), 3);
  const size = Math.floor(DIGITS_IN_A_ROW / (digits + 1));
  const seats = data.names.map((_, seat) => seat);
  return seats
    .filter((seat) => seat % size === 0)
    .map((first) => sheetBlock(state, seats.slice(first, first + size)));
}
