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

// If the present choice is barred, the first that is not takes its place.
function bar(choices, isBarred, chosen = "checked") {
  for (const choice of choices) choice.disabled = isBarred(choice.value);
  if (choices.some((choice) => choice[chosen] && choice.disabled)) {
    choices.find((choice) => !choice.disabled)[chosen] = true;
  }
}

function choosePreset() {
  const { sizes, unfit } = data[form.rules.value];
  bar([...form.players], (size) => !sizes.includes(Number(size)));
  bar([...form.rival], (name) => unfit.includes(name));
  for (const menu of others) bar([...menu.options], (name) => unfit.includes(name), "selected");
  for (const menu of ruleMenus) menu.value = presetValue(menu);
  const { told } = form.querySelector("[name=rules]:checked").dataset;
  const barred = unfit.length ? " The rivals that are greyed out cannot play by them." : "";
  byId("told").textContent = told + barred;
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
