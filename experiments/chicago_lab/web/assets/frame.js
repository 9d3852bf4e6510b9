// Keeping the whole table in view, and getting from it to the panels where they lie below it.
const ZOOMS = [1, 0.95, 0.9, 0.85, 0.8, 0.75];
const main = document.querySelector("main");

const overflows = () =>
  main.scrollHeight > (parseFloat(getComputedStyle(main).minHeight) || main.clientHeight) + 1;

// The plates grow with what a seat has done, and the dock with a hint, so no fixed size fits all.
function fitTable() {
  for (const zoom of ZOOMS) {
    byId("table").style.zoom = zoom;
    if (!overflows()) return;
  }
  main.scrollTop = main.scrollHeight;
}

// In the next frame, since fitting may change what is being observed.
const resizes = new ResizeObserver(() => requestAnimationFrame(fitTable));
for (const part of main.querySelectorAll(":scope > :not(#table)")) resizes.observe(part);
window.addEventListener("resize", fitTable);
byId("to-panels").addEventListener("click", () => byId("panels").scrollIntoView());
byId("to-table").addEventListener("click", () => main.scrollIntoView());
// After a click, Enter and Space should mean what they mean on the page, and not press it again.
document.addEventListener("click", (event) => {
  if (event.detail) event.target.closest("header button, aside button, nav button, summary, input")?.blur();
});
