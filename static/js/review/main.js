// The reviewer's page: settle each disagreement, and save the result as gold.

import { ask, byId, element } from "../marking/dom.js";
import { Editor } from "../marking/editor.js";
import { numberTag } from "../marking/entities.js";
import { connect } from "../marking/input.js";
import { count, sameSpan } from "../marking/marks.js";
import { lookOf, roleName } from "../marking/roles.js";
import { request, trouble } from "../marking/server.js";
import { Draft, startOf } from "./draft.js";
import { editOptions, markedUp } from "./options.js";

const { url, options: optionsUrl, onward, drafts: draftKey } = byId("bench").dataset;
const record = JSON.parse(byId("review").textContent);
const draft = new Draft(draftKey, record);

const editor = new Editor({ undecidedLabel: () => "disputed", onChange: keepDraft, onShow: showDispute, showsTypes: true });

connect(editor, {
  adopt,
  finish,
  withdraw,
  back: ({ dataset }) => location.assign(dataset.url),
  later: () => location.assign(onward),
  options: () => editOptions(editor, optionsUrl),
  nextDispute: () => editor.step(1, editor.undecided),
  discard: () => editor.change(startOf(record), "Your changes are discarded. Undo brings them back."),
  restart: () => editor.change({ marks: record.agreed, undecided: record.disputes, entities: record.entities }, "Back to the annotators’ marks."),
  show: ({ dataset }) => editor.select({ start: Number(dataset.start), end: Number(dataset.end) }),
});
addEventListener("beforeunload", (event) => draft.isAtRisk && event.preventDefault());

const { news, ...start } = await draft.resume(`${url}moved/`);
editor.open(record, start);
byId("news").textContent = news;
keepDraft();
editor.say(editor.undecided.length ? editor.describe(editor.selection) : "Read the marks through, and correct any that are wrong.");

function keepDraft() {
  const isChanged = draft.update(editor);
  const [label, tone] = record.has_gold ? ["Gold", "success"] : ["Not yet gold", ""];
  byId("saved").textContent = isChanged ? "Changes not yet saved as gold" : label;
  byId("saved").className = `badge ${isChanged ? "warning" : tone}`;
  byId("discard").hidden = !isChanged;
}

function showDispute() {
  const dispute = editor.selectedUndecided;
  const place = dispute && record.disputes.findIndex((other) => sameSpan(other, dispute)) + 1;
  byId("dispute").hidden = !editor.undecided.length;
  byId("dispute-title").textContent = dispute ? `Disagreement ${place} of ${record.disputes.length}${isAboutEntity(dispute) ? ": which entity?" : ""}` : `${count(editor.undecided.length, "disagreement")} left`;
  byId("readings").replaceChildren(...(dispute?.readings ?? []).map(readingButton));
  byId("undo").disabled = !editor.past.length;
  byId("redo").disabled = !editor.future.length;
}

function isAboutEntity({ readings }) {
  const apartFromEntities = ({ mentions }) => JSON.stringify(mentions.map(({ start, end, role }) => [start, end, role]));
  return new Set(readings.map(apartFromEntities)).size === 1;
}

function readingButton({ annotators, mentions }, index) {
  const mark = (mention) => {
    const entity = editor.entityOf(mention);
    const whose = entity ? element("span", { className: "whose" }, numberTag(entity), " ", element("bdi", {}, entity.name)) : "";
    return element("span", { className: lookOf(mention.role) }, element("b", { className: "tag" }, roleName(mention.role)), " ", editor.words.quoted(mention), " ", whose);
  };
  const button = element(
    "button",
    { type: "button", value: index, ariaKeyShortcuts: index + 1 },
    index < 9 ? element("kbd", {}, index + 1) : "",
    element("span", { className: "reading" }, ...(mentions.length ? mentions.map(mark) : ["No mark"])),
    element("span", { className: "hint" }, annotators.join(", ")),
  );
  button.dataset.command = "adopt";
  return button;
}

function adopt({ value }) {
  const dispute = editor.selectedUndecided;
  const { annotators, mentions } = dispute.readings[value];
  editor.decide(dispute, mentions, `Adopted the version of ${annotators.join(", ")}.`);
}

async function finish() {
  if (byId("back") && editor.hasJustOpened) return;
  if (editor.undecided.length) {
    editor.select(editor.undecided[0]);
    return editor.say(`Settle ${count(editor.undecided.length, "more disagreement")} first.`, true);
  }
  if (!editor.marks.length && !(await ask(byId("empty-dialog")))) return;
  if (!(await send("PUT", url, { revision: record.revision, ...markedUp(editor) }))) return;
  draft.drop();
  location.assign(onward);
}

async function withdraw() {
  if (!(await ask(byId("withdraw-dialog"))) || !(await send("DELETE", `${url}?revision=${record.revision}`))) return;
  draft.keepWithdrawn(editor);
  location.reload();
}

// True if the server did it. If the text has changed meanwhile, the page reloads to show how.
async function send(method, address, body) {
  editor.isPaused = true;
  const answer = await request(method, address, body);
  if (answer.status === 200 || answer.status === 204) return true;
  editor.isPaused = false;
  if (answer.status === 409 && draft.keepRefused(editor)) location.reload();
  else if (answer.status === 409) editor.say(`${answer.data.detail} Nothing was saved. Reload the page to see the change.`, true);
  else if (answer.status === 404) editor.say("This text has been deleted, so nothing was saved.", true);
  else editor.say(`${trouble(answer)} ${answer.status ? "Nothing was saved" : "It may not have been saved"}, so try again.`, true);
  return false;
}
