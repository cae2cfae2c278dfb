// Keeps whatever is filled in on a participant's page: at once in this browser, and soon after on the server.
// Only changed fields are sent, so one tab cannot wipe another's. The page works without all this.

const PAUSE_MS = 2000;
const NOT_THEIR_PAGE = 409;
const page = document.querySelector("input[name=page]");
const form = page?.form;
const store = `draft ${location.pathname.split("/")[2]}`; // one for each study, so the next page replaces it
const pageKey = form && [page.value, page.dataset.shown, form.elements.attempt?.value].join();
const unsent = new Set();
let sending = false;
let submitted = false;

const valueOf = (name) => new FormData(form).get(name) ?? "";

// Some browsers refuse storage. The server's copy still works there.
function stored(change = (values) => values) {
  try {
    const kept = JSON.parse(localStorage.getItem(store));
    const values = change(kept?.pageKey === pageKey ? kept.values : {});
    if (Object.keys(values).length) localStorage.setItem(store, JSON.stringify({ pageKey, values }));
    else localStorage.removeItem(store);
    return values;
  } catch {
    return {};
  }
}

function draft(names) {
  const body = new URLSearchParams({ draft: "1" });
  for (const name of ["step", "trial", "page"]) body.set(name, valueOf(name));
  for (const name of names) body.append(...(valueOf(name) ? [name, valueOf(name)] : ["cleared", name]));
  return body;
}

// One request at a time, or an older draft could land after a newer one. The pause lets quick changes share one.
async function send() {
  if (sending) return;
  sending = true;
  do {
    const names = [...unsent];
    unsent.clear();
    const response = await fetch(location.pathname, { method: "POST", body: draft(names), keepalive: true }).catch(() => null);
    if (submitted) break;
    if ([NOT_THEIR_PAGE, 404].includes(response?.status)) {
      return location.replace(location.pathname + (names.length ? "?not-stored" : ""));
    }
    if (!response?.ok) names.forEach((name) => unsent.add(name));
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  } while (unsent.size && !submitted);
  sending = false;
}

function noteChange({ target: { name } }) {
  if (!name) return;
  submitted = false;
  stored((values) => ({ ...values, [name]: valueOf(name) }));
  unsent.add(name);
  send();
}

function restore() {
  for (const [name, value] of Object.entries(stored())) {
    const field = form.elements[name];
    if (!field || valueOf(name) === value) continue;
    if (field.type === "checkbox") field.checked = Boolean(value);
    else field.value = value;
    unsent.add(name);
  }
  if (unsent.size) send();
}

// A first trial that is closed with nothing filled in gives its place back.
function leave({ type }) {
  const isClosing = type === "pagehide" && valueOf("trial") === "1";
  if (submitted || !(unsent.size || isClosing)) return;
  const body = draft(unsent);
  if (isClosing) body.set("closed", "1");
  navigator.sendBeacon(location.pathname, body);
}

// The reply to a form can be the next page itself, which spares a redirect. Replacing its entry in the history makes
// Reload and Back fetch it afresh. Safari's engine would offer to send the form again, so it keeps the redirect.
function skipRedirect() {
  if ("GestureEvent" in window) return;
  history.replaceState(null, "", form ? new URL(form.action).pathname : location.href);
  document.forms[0]?.append(Object.assign(document.createElement("input"), { type: "hidden", name: "direct", value: "1" }));
}

skipRedirect();
if (form) {
  restore();
  form.addEventListener("input", noteChange);
  form.addEventListener("submit", () => (submitted = true));
  // Coming back to the tab asks whether the place is still held. A phone may end a hidden tab without a pagehide.
  document.addEventListener("visibilitychange", (event) => (document.hidden ? leave(event) : send()));
  addEventListener("pagehide", leave);
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
} else if (document.getElementById("ended")?.dataset.outcome === "completed") {
  stored(() => ({}));
}
