// The keys and clicks at a served table.
const DOUBLE_PRESS_MILLISECONDS = 500; // the usual limit for a double click
let lastPress = {};

function notePress({ key, timeStamp }) {
  const again = key === lastPress.key && timeStamp - lastPress.timeStamp < DOUBLE_PRESS_MILLISECONDS;
  lastPress = { key, timeStamp, again };
}

// The second half of a double click would answer the next question. A key's click has no count.
const isSecondPress = (click) =>
  click.detail > 1 ||
  (!click.detail && lastPress.again && click.timeStamp - lastPress.timeStamp < DOUBLE_PRESS_MILLISECONDS);

function onKey(event) {
  const key = event.key.toLowerCase();
  notePress(event);
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("select")) return;
  const picking = event.target.matches("button.card") && asked() && picksSeveral(asked());
  if (key === "enter" && event.repeat) return event.preventDefault();
  if (key === "enter" && event.target.matches("a, button:enabled") && !picking) return;
  if (event.repeat && !key.startsWith("arrow")) return;
  if (key === "?") byId("guide").showModal();
  else if (key === "escape" && playback !== null) settle();
  else if (key === "arrowleft" || key === "arrowright") moveFocus(key === "arrowleft" ? -1 : 1);
  else if (/^[1-9]$/.test(key)) ownCards()[key - 1]?.click();
  else if (Object.hasOwn(shortcuts, key)) shortcuts[key].click();
  else return;
  event.preventDefault();
}

byId("table").addEventListener("click", (event) => {
  const card = event.target.closest("button.card")?.dataset.card;
  if (card && asked()) touchCard(asked(), card, event);
  else if (playback !== null && event.detail < 2) playOn();
});
byId("open-guide").addEventListener("click", () => byId("guide").showModal());
byId("guide").addEventListener("click", (event) => event.target === byId("guide") && event.target.close());
// Or else Enter would open it again.
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => document.activeElement.blur());
}
byId("give-up").addEventListener("click", () => byId("giving-up").showModal());
byId("giving-up").addEventListener("submit", (event) => event.submitter.value && send("give-up"));
byId("pace").addEventListener("change", (event) => {
  remembered("pace", event.target.value);
  event.target.blur();
});
byId("pace").value = remembered("pace") ?? byId("pace").value;
document.addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
keepUp().then(() => latest?.over || showCautions());
