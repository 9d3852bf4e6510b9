// The replay's address, as in `#12&seat=1`, which holds the step and the view.
function writeAddress(leap) {
  const seat = viewer === NOBODY ? "none" : (viewer ?? "all");
  const view = viewer === data.seat ? "" : `&seat=${seat}`;
  try {
    history[leap ? "pushState" : "replaceState"]("visited", "", `#${position + 1}${view}`);
  } catch {
    // Some browsers refuse this in a frame, or when a key is held down. The page works without it.
  }
}

// A link may have picked up a full stop or an escape. One whose seat cannot be read opens no hand.
function viewIn(hash) {
  const [asks, seat] = /seat(?:=|%3d)?(\d+|all|)/i.exec(hash) ?? [];
  if (!asks || data.game !== "cards") return viewer;
  if (seat.toLowerCase() === "all") return null;
  return seat && seat < players ? Number(seat) : NOBODY;
}

// Back and Forward revisit a step, and leave the view as it was last chosen.
function readAddress(revisited) {
  run(false);
  position = withinGame((parseInt(location.hash.slice(1), 10) || 1) - 1);
  setView(revisited ? viewer : viewIn(location.hash));
}
