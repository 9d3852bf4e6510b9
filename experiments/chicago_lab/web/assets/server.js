// Talking to the server. Addresses start from its first page, which a proxy may put anywhere.
const linkTo = (path) => document.documentElement.dataset.root + path;

// An error has the server's `status`, or none if no answer came.
async function request(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response, text;
  try {
    response = await fetch(linkTo(path), { signal, ...(body && { ...post, body: JSON.stringify(body) }) });
    text = await response.text();
  } catch {
    throw new Error("The server does not answer.");
  }
  const [kind] = (response.headers.get("Content-Type") ?? "").split(";");
  if (kind === "application/json") {
    if (response.ok) return JSON.parse(text);
    text = JSON.parse(text).error;
  } else if (kind !== "text/plain") text = "";
  // Any other answer is a proxy's own page.
  if (!text) throw new Error(`The server does not answer (status ${response.status}).`);
  throw Object.assign(new Error(text), { status: response.status });
}

const capitalised = (text) => text && text[0].toUpperCase() + text.slice(1);

function showTrouble(text) {
  byId("trouble").hidden = !text;
  // A screen reader would say it again each time that it is set.
  if (byId("trouble").textContent !== capitalised(text)) byId("trouble").textContent = capitalised(text);
}

// A browser may refuse storage, and the page works without it.
function remembered(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`chicago-${name}`, value);
    return localStorage.getItem(`chicago-${name}`);
  } catch {
    return null;
  }
}
