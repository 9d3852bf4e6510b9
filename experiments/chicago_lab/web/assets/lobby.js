// Choosing a table.
const form = byId("new-game");
const others = [...form.querySelectorAll("[name=other]")];
const ruleMenus = [...form.querySelectorAll("[data-rule]")];
const PATIENCE_MILLISECONDS = 2500;
const CHOICES = ["rival", "players", "rules"];
let guidesAsked = 0;

const presetValue = (menu) => JSON.stringify(data[form.rules.value][menu.dataset.rule]);
const changedMenus = () => ruleMenus.filter((menu) => menu.value !== presetValue(menu));
const chosenRules = () => ({
  rules: form.rules.value,
  changes: Object.fromEntries(changedMenus().map((menu) => [menu.dataset.rule, JSON.parse(menu.value)])),
});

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
  byId("barred").hidden = !unfit.length;
}

async function showGuide() {
  const asked = ++guidesAsked;
  const { guide, told } = await request("api/guide", chosenRules()).catch((error) => ({
    told: capitalised(error.message),
  }));
  if (asked !== guidesAsked) return;
  byId("told").textContent = told;
  // The server's own template made this, and it holds no user's text.
  if (guide) byId("rules-chosen").innerHTML = guide;
  else byId("rules-chosen").replaceChildren(element("p", "note", told));
  showListedCards();
}

function rememberTable() {
  const choices = CHOICES.map((choice) => form[choice].value);
  const table = { choices, others: others.map((menu) => menu.value), changes: chosenRules().changes };
  remembered(offer, JSON.stringify(table));
}

// What is no longer on offer is left as it is.
function recallTable(table) {
  const choose = (menu, value) => {
    if ([...menu.options].some((option) => option.value === value && !option.disabled)) menu.value = value;
  };
  table.choices.forEach((value, at) => (form[CHOICES[at]].value = value));
  choosePreset();
  others.forEach((menu, at) => choose(menu, table.others[at]));
  for (const menu of ruleMenus) choose(menu, JSON.stringify(table.changes[menu.dataset.rule]));
  byId("single-rules").open = changedMenus().length > 0;
  showGuide();
}

async function deal(event) {
  event.preventDefault();
  const seated = others.filter((menu) => !menu.hidden);
  const table = {
    rivals: [form.rival.value, ...seated.map((menu) => menu.value || form.rival.value)],
    ...chosenRules(),
  };
  const patience = setTimeout(
    () => showTrouble("A rival's first game by these rules compiles it, which can take a minute."),
    PATIENCE_MILLISECONDS,
  );
  showTrouble("");
  byId("deal").disabled = true;
  try {
    const { name } = await request("api/games", table);
    rememberTable();
    location.assign(linkTo(`games/${name}`));
  } catch (error) {
    showTrouble(error.message);
    byId("deal").disabled = false;
  }
  clearTimeout(patience);
}

// The last choice holds until the server is started with other agents or rules.
const offer = `last-table-${CHOICES.map((choice) => form[choice].value)}`;

byId("fan").append(
  ...["Th", "Js", "Qd", "Kc", "As"].map((card, slot) => {
    const node = cardPicture(card);
    node.style.setProperty("--slot", slot - 2);
    return node;
  }),
);
form.addEventListener("change", (event) => {
  if (event.target.name === "rules") choosePreset();
  if (event.target.matches("[name=rules], [data-rule]")) showGuide();
  showChoices();
});
form.addEventListener("submit", deal);
// Back from a game, a browser may show the page as it was left.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
choosePreset();
if (remembered(offer)) recallTable(JSON.parse(remembered(offer)));
showChoices();
