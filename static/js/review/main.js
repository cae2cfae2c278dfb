// The reviewer's page: settle each disagreement, and save the result as gold.

import { byId, element } from "../marking/dom.js";
import { Editor } from "../marking/editor.js";
import { connect } from "../marking/input.js";
import { count, sameSpan } from "../marking/marks.js";
import { drafts, request, trouble } from "../marking/server.js";
import { editOptions } from "./options.js";

const { url, options: optionsUrl, onward, drafts: draftKey } = byId("bench").dataset;
const record = JSON.parse(byId("review").textContent);
// A draft is of no use once the gold or the annotators' marks have changed under it.
const basis = JSON.stringify([record.revision, record.agreed, record.disputes]);
let isAtRisk = false;

const editor = new Editor({ undecidedLabel: () => "disputed", onChange: keepDraft, onShow: showDispute, showsTypes: true });

connect(editor, {
  adopt,
  finish,
  later: () => location.assign(onward),
  options: () => editOptions(editor, optionsUrl),
  nextDispute: () => editor.step(1, editor.undecided),
  restart: () => editor.change({ marks: record.agreed, undecided: record.disputes }, "Back to the annotators’ marks."),
  show: ({ dataset }) => editor.select({ start: Number(dataset.start), end: Number(dataset.end) }),
});
addEventListener("beforeunload", (event) => isAtRisk && event.preventDefault());

const draft = drafts.read(draftKey);
if (draft?.basis === basis) {
  editor.open(record, draft.marks, draft.undecided);
  keepDraft();
} else {
  editor.open(record, record.mentions, record.has_gold ? [] : record.disputes);
}
editor.say(editor.undecided.length ? editor.describe(editor.selection) : "Read the marks through, and correct any that are wrong.");

function keepDraft() {
  isAtRisk = !drafts.keep(draftKey, { basis, marks: editor.marks, undecided: editor.undecided });
  Object.assign(byId("saved"), { textContent: "Changes not yet saved as gold", className: "badge warning" });
}

function showDispute() {
  const dispute = editor.selectedUndecided;
  const place = dispute && record.disputes.findIndex((other) => sameSpan(other, dispute)) + 1;
  byId("dispute").hidden = !editor.undecided.length;
  byId("dispute-title").textContent = dispute ? `Disagreement ${place} of ${record.disputes.length}` : `${count(editor.undecided.length, "disagreement")} left`;
  byId("readings").replaceChildren(...(dispute?.readings ?? []).map(readingButton));
  byId("undo").disabled = !editor.past.length;
  byId("redo").disabled = !editor.future.length;
}

function readingButton({ annotators, mentions }, index) {
  const mark = (mention) =>
    element("span", { className: mention.role }, element("b", { className: "tag" }, mention.role), " ", editor.words.quoted(mention));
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
  if (editor.undecided.length) {
    editor.select(editor.undecided[0]);
    return editor.say(`Settle ${count(editor.undecided.length, "more disagreement")} first.`, true);
  }
  const answer = await request("PUT", url, { revision: record.revision, mentions: editor.marks });
  if (answer.status === 409) return editor.say(`${answer.data.detail} Reload the page to work on the newer gold.`, true);
  if (answer.status !== 200) return editor.say(`${trouble(answer)} Nothing was saved, so try again.`, true);
  isAtRisk = false;
  drafts.drop(draftKey);
  location.assign(onward);
}
