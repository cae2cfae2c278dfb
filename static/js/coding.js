// Coding typed answers, with one key for each code. Answers come in batches, so the next is there at once, and offline.

import { byId, element } from "./marking/dom.js";
import { drafts, isPassing, request, trouble } from "./marking/server.js";
import { BaseOutbox } from "./workbench/outbox.js";

const RETRY_MS = 3000;
const RUNNING_LOW = 10;
const { url, prefix, done } = byId("coding").dataset;
const answers = []; // all that this page was given. Those before `position` are coded
const history = []; // the codes that each key press gave, for undo
let position = 0;
let isFetching = false;
let isStarting = true;
let isExhausted = false;

// What waits is each answer's latest codes, by its id.
class CodesOutbox extends BaseOutbox {
  async send(save) {
    const answer = await request("PUT", url, Object.values(save));
    this.isBusy = false;
    this.isFailing = answer.status !== 204;
    if (this.isFailing) return this.failed(answer);
    if (this.waiting !== save) {
      this.waiting = Object.fromEntries(Object.entries(this.waiting).filter(([id, codes]) => save[id] !== codes));
    }
    this.saved(save);
  }
}

const outbox = new CodesOutbox(prefix, "codes", {
  onSaved: () => (show(), fetchMore()),
  onRefused: (answer) => (byId("trouble").textContent = trouble(answer)),
});

const openCode = (answer) => answer.codes.find(({ name, labels }) => !labels.includes(answer.labels[name]));
const hasProposal = ({ proposal }) => Object.keys(proposal).length > 0;

// Characters go by number. Any other label gets its initial, or else another of its letters, or else a digit.
function keysOf({ labels, numbered }) {
  const keys = labels.map((_, index) => (index < numbered ? String(index + 1) : ""));
  for (const offered of [(label) => label[0], (label) => `${label}123456789`]) {
    labels.forEach((label, index) => {
      keys[index] ||= [...offered(label.toLowerCase())].find((key) => /[a-z0-9]/.test(key) && !keys.includes(key)) ?? "";
    });
  }
  return keys;
}

async function fetchMore() {
  const left = answers.length - position;
  if (isFetching || outbox.waiting || left > RUNNING_LOW || (left && isExhausted)) return;
  isFetching = true;
  const answer = await request("POST", url, { starting: isStarting });
  isFetching = false;
  byId("trouble").textContent = answer.status === 200 || (left && isPassing(answer.status)) ? "" : trouble(answer);
  if (answer.status !== 200) return void (isPassing(answer.status) && setTimeout(fetchMore, RETRY_MS));
  const known = new Set(answers.map(({ id }) => id));
  const fresh = answer.data.filter(({ id }) => !known.has(id));
  answers.push(...fresh.filter(openCode));
  isStarting = false;
  isExhausted = !fresh.length;
  show();
}

function change(answer, labels) {
  answer.labels = labels;
  outbox.put({ [answer.id]: { id: answer.id, labels, saw_rule: hasProposal(answer) } });
}

function give(labels) {
  const answer = answers[position];
  history.push({ position, before: answer.labels });
  change(answer, { ...answer.labels, ...labels });
  while (answers[position] && !openCode(answers[position])) position += 1;
  show();
}

function undo() {
  const last = history.pop();
  if (!last) return;
  position = last.position;
  change(answers[position], last.before);
  show();
}

// The rule's labels for the codes that are still open, if the next one is among them.
function proposed(answer) {
  if (!answer.proposal[openCode(answer).name]) return null;
  return Object.fromEntries(Object.entries(answer.proposal).filter(([name]) => !answer.labels[name]));
}

function codeRow(answer, code) {
  const isOpen = code === openCode(answer);
  const keys = keysOf(code);
  const buttons = code.labels.map((label, index) => {
    const button = element("button", { type: "button" }, element("kbd", {}, keys[index]), element("bdi", {}, label));
    button.ariaPressed = answer.labels[code.name] === label;
    if (answer.proposal[code.name] === label) button.append(element("span", { className: "badge info" }, "rule"));
    button.onclick = () => give({ [code.name]: label });
    return button;
  });
  const row = element("div", { className: "row" }, ...buttons);
  return element("fieldset", { className: isOpen ? "open" : "" }, element("legend", {}, code.name), row);
}

function show() {
  const answer = answers[position];
  const isDone = !answer && isExhausted && !outbox.waiting;
  byId("answer").hidden = !answer;
  byId("all-done").hidden = !isDone;
  byId("loading").hidden = Boolean(answer) || isDone;
  byId("undo").disabled = !history.length;
  byId("count").textContent = `You have coded ${(Number(done) + position).toLocaleString("en")}`;
  byId("accept").hidden = !answer || !proposed(answer);
  if (!answer) return;
  const shown = JSON.stringify([answer.id, answer.labels]);
  if (byId("codes").dataset.shown === shown) return;
  byId("codes").dataset.shown = shown;
  byId("prompt").textContent = answer.prompt;
  byId("words").textContent = answer.words;
  byId("codes").replaceChildren(...answer.codes.map((code) => codeRow(answer, code)));
}

function press(event) {
  const [answer, key] = [answers[position], event.key.toLowerCase()];
  const isCommand = event.ctrlKey || event.metaKey;
  if (key === "backspace" || (isCommand && key === "z")) return undo(), event.preventDefault();
  if (!answer || isCommand || event.altKey || event.repeat) return;
  const code = openCode(answer);
  const label = code.labels[keysOf(code).indexOf(key)];
  const accepted = key === "enter" && !event.target.closest("a, button, summary") && proposed(answer);
  if (!label && !accepted) return;
  event.preventDefault();
  give(accepted || { [code.name]: label });
}

document.addEventListener("keydown", press);
byId("undo").onclick = ({ currentTarget }) => (undo(), currentTarget.blur());
byId("accept").onclick = ({ currentTarget }) => (give(proposed(answers[position])), currentTarget.blur());
addEventListener("online", () => outbox.flush());
addEventListener("beforeunload", (event) => outbox.isAtRisk && event.preventDefault());

// Whatever earlier pages left unsent goes first.
const unsent = {};
for (let key; (key = drafts.find(prefix)); drafts.drop(key)) Object.assign(unsent, drafts.read(key)?.waiting);
if (Object.keys(unsent).length) outbox.put(unsent);
show();
fetchMore();
