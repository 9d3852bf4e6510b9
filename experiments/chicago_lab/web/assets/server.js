// Talking to the server. An error has the server's `status`, or none if no answer came.
async function request(address, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response, text;
  try {
    response = await fetch(address, body && { ...post, body: JSON.stringify(body) });
    text = await response.text();
  } catch {
    throw new Error("The server does not answer. Your games are saved, and go on when it is back.");
  }
  const json = response.headers.get("Content-Type") === "application/json";
  if (response.ok) return JSON.parse(text);
  throw Object.assign(new Error(json ? JSON.parse(text).error : text), { status: response.status });
}

function showTrouble(text) {
  byId("trouble").hidden = !text;
  byId("trouble").textContent = text && text[0].toUpperCase() + text.slice(1);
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
