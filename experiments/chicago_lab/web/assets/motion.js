// Cards glide from where they lay before a redrawing to where they lie after it.
const FLIGHT_MILLISECONDS = 380;
const STAGGER_MILLISECONDS = 45;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

function placeOnScreen(node) {
  const box = node.getBoundingClientRect();
  return { node, x: box.x + box.width / 2, y: box.y + box.height / 2, width: node.offsetWidth };
}

const cardsOn = (table) =>
  new Map([...table.querySelectorAll("[data-key]")].map((n) => [n.dataset.key, placeOnScreen(n)]));

// What must be added to a card at `here` for it to look as if it lay `there`.
const shift = (here, there) => ({
  translate: `${there.x - here.x}px ${there.y - here.y}px`,
  scale: there.width / here.width,
});
const AT_REST = { translate: "0px 0px", scale: 1 };

function flyIn(here, origin, timing) {
  here.node.animate([shift(here, origin), AT_REST], { ...timing, composite: "add" });
}

// It lies outside the table, so that nothing mistakes it for a card in play.
function flyOut(here, pile, timing) {
  const ghost = cardPicture(here.node.dataset.card);
  ghost.classList.add("ghost");
  ghost.setAttribute("aria-hidden", true);
  ghost.style.cssText = `--card:${here.width}px;left:${here.x}px;top:${here.y}px`;
  document.body.append(ghost);
  const flight = ghost.animate([AT_REST, { ...shift(here, pile), opacity: 0.2 }], timing);
  flight.onfinish = flight.oncancel = () => ghost.remove();
}

// A pace of 1 is the usual one, and 0 moves nothing.
function moveCards(table, pace, redraw) {
  if (!pace || stillness.matches) return redraw();
  const before = cardsOn(table);
  redraw();
  if (!table.querySelector(".stock")) return;
  const [stock, discards] = [".stock", ".discards"].map((s) => placeOnScreen(table.querySelector(s)));
  const duration = FLIGHT_MILLISECONDS * Math.min(pace, 1.3);
  const timing = { duration, easing: "cubic-bezier(.2,.7,.3,1)", fill: "backwards" };
  const dealt = [];
  for (const [key, here] of cardsOn(table)) {
    const from = before.has(key) ? key : here.node.dataset.from;
    if (before.has(from)) flyIn(here, before.get(from), timing);
    else dealt.push(here);
    before.delete(from);
  }
  for (const gone of before.values()) flyOut(gone, discards, timing);
  dealt.forEach((here, order) => {
    const delay = (before.size ? duration * 0.6 : 0) + order * STAGGER_MILLISECONDS * pace;
    flyIn(here, stock, { ...timing, delay });
    here.node.animate([{ opacity: 0 }, { opacity: 0 }], { duration: delay });
  });
}
