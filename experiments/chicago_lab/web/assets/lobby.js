// Choosing a table.
const form = byId("new-game");
const others = [...form.querySelectorAll("[name=other]")];
const ruleMenus = [...form.querySelectorAll("[data-rule]")];
const PATIENCE_MILLISECONDS = 2500;
const CHOICES = ["rival", "players", "rules"];

const presetValue = (menu) => JSON.stringify(data[form.rules.value][menu.dataset.rule]);

function showChoices() {
  others.forEach((menu, index) => (menu.hidden = index + 3 > Number(form.players.value)));
  for (const menu of ruleMenus) menu.classList.toggle("changed", menu.value !== presetValue(menu));
}

function choosePreset() {
  const { sizes } = data[form.rules.value];
  for (const choice of form.players) choice.disabled = !sizes.includes(Number(choice.value));
  if (!sizes.includes(Number(form.players.value))) form.players.value = sizes.at(-1);
  for (const menu of ruleMenus) menu.value = presetValue(menu);
  byId("told").textContent = form.querySelector("[name=rules]:checked").dataset.told;
}

async function deal(event) {
  event.preventDefault();
  const seated = others.filter((menu) => !menu.hidden);
  const changed = ruleMenus.filter((menu) => menu.value !== presetValue(menu));
  const table = {
    rivals: [form.rival.value, ...seated.map((menu) => menu.value || form.rival.value)],
    rules: form.rules.value,
    changes: Object.fromEntries(changed.map((menu) => [menu.dataset.rule, JSON.parse(menu.value)])),
  };
  const patience = setTimeout(
    () => showTrouble("A rival's first game by these rules compiles it, which can take a minute."),
    PATIENCE_MILLISECONDS,
  );
  showTrouble("");
  byId("deal").disabled = true;
  try {
    const { name } = await request("/api/games", table);
    remembered(offer, JSON.stringify(CHOICES.map((choice) => form[choice].value)));
    location.assign(`/games/${name}`);
  } catch (error) {
    showTrouble(error.message);
    byId("deal").disabled = false;
  }
  clearTimeout(patience);
}

// The last choice holds until the server is started with other agents or rules.
const offer = `table-${CHOICES.map((choice) => form[choice].value)}`;
JSON.parse(remembered(offer) ?? "[]").forEach((value, at) => (form[CHOICES[at]].value = value));

byId("fan").append(
  ...["Th", "Js", "Qd", "Kc", "As"].map((card, slot) => {
    const node = cardPicture(card);
    node.style.setProperty("--slot", slot - 2);
    return node;
  }),
);
form.addEventListener("change", (event) => {
  if (event.target.name === "rules") choosePreset();
  showChoices();
});
form.addEventListener("submit", deal);
// Back from a game, a browser may show the page as it was left.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
choosePreset();
showChoices();
