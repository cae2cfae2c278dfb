// The builder hides what does not apply, and keeps the design, the plan and the participant's page current.
// Without this script every field shows, and a button does the updating.

const form = document.querySelector("form[data-builder]");
const PAUSE = 400; // milliseconds without typing

// The participant's page on which a setting shows. Any other setting leaves the page as it is.
const PAGE_OF = {
  title: "consent", consent: "consent", screening: "screening", questions: "questions",
  instructions: "instructions", criterion: "instructions", comprehension_check: "instructions", comprehension_question: "instructions",
  scales: "trial", highlight: "trial", debriefing: "end", on_completed: "end",
};

const setting = (name) => form.querySelector(`[data-setting="${name}"]`);

function hideWhatDoesNotApply() {
  const data = new FormData(form);
  const factors = data.getAll("factors");
  const lacks = (name) => setting(name) && !Number(data.get(name)) && data.get(name) !== "on";
  const hasScreening = !setting("screening") || [...data].some(([name, typed]) => name.startsWith("screening-") && typed);
  const hasPlatform = data.get("recruitment") !== "link";
  const hidden = {
    between: !factors.length,
    per_item: Number(data.get("participants")) > 0,
    per_participant: factors.length > 0,
    may_continue: factors.length > 0 || hasPlatform,
    id_parameter: hasPlatform && !data.get("id_parameter"),
    comprehension_question: lacks("comprehension_check"),
    exclude_failed_checks: lacks("attention_checks"),
    on_ineligible: !hasScreening,
    on_screened_out: lacks("comprehension_check") && !data.get("on_screened_out"),
    on_failed_attention: lacks("attention_checks"),
  };
  for (const [name, isHidden] of Object.entries(hidden)) {
    const field = setting(name);
    if (field) field.hidden = Boolean(isHidden) && !field.querySelector(".errorlist");
  }
  for (const tick of form.querySelectorAll('[type="checkbox"][name="between"]')) {
    tick.closest("div").hidden = !factors.includes(tick.value);
  }
  const perItem = setting("per_item");
  if (perItem) perItem.querySelector("label").textContent = `Participants per ${factors.length ? "list" : "item"}`;
  perItem?.querySelector(".hint")?.toggleAttribute("hidden", factors.length > 0);
}

let timer, pending, wantedPage;

async function update() {
  pending?.abort();
  pending = new AbortController();
  const body = new FormData(form);
  body.set("look", "");
  if (wantedPage) body.set("shown", wantedPage);
  // In a header, the token does not make the server remember this as a form that was sent.
  const headers = { "X-CSRFToken": body.get("csrfmiddlewaretoken") };
  body.delete("csrfmiddlewaretoken");
  const html = await fetch(location.href, { method: "POST", body, headers, signal: pending.signal })
    .then((response) => (response.ok ? response.text() : ""))
    .catch(() => "");
  const page = new DOMParser().parseFromString(html, "text/html");
  page.querySelector("[autofocus]")?.removeAttribute("autofocus");
  for (const part of form.querySelectorAll("[data-current]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh || fresh.isEqualNode(part)) continue;
    if (part.srcdoc) part.srcdoc = fresh.srcdoc;
    else part.innerHTML = fresh.innerHTML;
  }
  // A fault that has been mended goes from beside its field too.
  for (const errors of html ? form.querySelectorAll("[data-setting] .errorlist") : []) {
    if (page.getElementById(errors.id)) continue;
    errors.closest("[data-setting]").querySelectorAll("[aria-invalid]").forEach((field) => field.removeAttribute("aria-invalid"));
    errors.remove();
  }
}

function updateSoon() {
  clearTimeout(timer);
  timer = setTimeout(update, PAUSE);
}

function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  const isStep = target?.matches(".step");
  target?.scrollIntoView({ block: isStep ? "start" : "center" });
  if (!isStep) target?.focus();
}

if (form) {
  const isOfAStoredStudy = form.dataset.builder !== "";
  let isUnsaved = form.dataset.builder === "unsaved";
  form.querySelectorAll("[data-automatic]").forEach((button) => (button.hidden = true));
  form.addEventListener("input", ({ target }) => {
    if (target.matches('[type="file"], [name="encoding"]')) {
      if (target.value) form.requestSubmit(form.querySelector('[name="look"]'));
      return;
    }
    if (target.closest(".goal") || target.name === "slug") return;
    if (target.name === "shown") wantedPage = target.value;
    else isUnsaved = isOfAStoredStudy;
    if (target.name === "recruitment" && target.value !== "link") setting("on_completed").closest("details").open = true;
    hideWhatDoesNotApply();
    updateSoon();
  });
  form.addEventListener("focusin", ({ target }) => {
    const page = PAGE_OF[target.closest("[data-setting]")?.dataset.setting];
    if (!page || page === wantedPage) return;
    wantedPage = page;
    updateSoon();
  });
  form.addEventListener("submit", () => {
    clearTimeout(timer);
    isUnsaved = false;
  });
  // The plan and the page already show the changes, so it is easy to think that they are stored.
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
  form.querySelector(".goal")?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    form.requestSubmit(form.elements.propose);
  });
  // Opening a step closes the one above it, which can move its heading out of view.
  for (const step of form.querySelectorAll(".step")) {
    const showHeading = () => step.getBoundingClientRect().top < 0 && step.scrollIntoView();
    step.firstElementChild.addEventListener("click", () => requestAnimationFrame(showHeading));
  }
  addEventListener("hashchange", revealTarget);
  form.addEventListener("click", ({ target }) => target.hash && target.hash === location.hash && revealTarget());
  hideWhatDoesNotApply();
  if (!form.querySelector(".errorlist")) revealTarget();
}
