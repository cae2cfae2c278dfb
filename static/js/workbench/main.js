// The annotator's page: one text after another.

import { ask, byId } from "../marking/dom.js";
import { Editor } from "../marking/editor.js";
import { connect } from "../marking/input.js";
import { combined, count, fitting } from "../marking/marks.js";
import { drafts, isPassing, request, trouble } from "../marking/server.js";
import { Clock } from "./clock.js";
import { comment, reasonToSkip, restoreRevision, toggleUnsure } from "./notes.js";
import { Outbox } from "./outbox.js";
import { missedMarks, showDifferences } from "./practice.js";

const RETRY_MS = 3000;
const { next: nextUrl, assignment: assignmentUrl, drafts: draftPrefix } = byId("bench").dataset;
const urlOf = (id) => assignmentUrl.replace(/0\/$/, `${id}/`);

const clock = new Clock();
let task, outbox, isLoading, isWarned, lastId;

const editor = new Editor({
  undecidedLabel: ({ role }) => `${task.practice ? "should be" : "suggested"} ${role}`,
  onChange: () => save(),
  onShow: showControls,
});

connect(editor, {
  accept,
  acceptAll,
  back,
  finish,
  skip,
  unsure: () => toggleUnsure(editor),
  comment: () => comment(editor),
  history: () => restoreRevision(editor, urlOf(task.id)),
});
addEventListener("online", () => outbox?.flush());
addEventListener("beforeunload", (event) => outbox?.isAtRisk && event.preventDefault());
load(new URLSearchParams(location.search).get("assignment")?.match(/^\d+$/)?.[0]);

// Unsent work comes first, then the text that was asked for, and then the next one.
async function load(wanted) {
  isLoading = editor.readOnly = true;
  const key = drafts.find(draftPrefix);
  const draft = key && drafts.read(key);
  const id = draft?.id ?? wanted;
  const answer = await (id ? request("GET", urlOf(id)) : request("POST", nextUrl));
  if (answer.status === 404 && id) {
    drafts.drop(key);
    return load(draft && wanted);
  }
  history.replaceState(null, "", wanted && answer.data.id === Number(wanted) ? `?assignment=${wanted}` : location.pathname);
  byId("bench").hidden = answer.status !== 200;
  byId("all-done").hidden = answer.status !== 204;
  const comfort = draft ? " Your unsent marks are kept in this browser." : "";
  byId("trouble").textContent = answer.status === 200 || answer.status === 204 ? "" : trouble(answer) + comfort;
  if (isPassing(answer.status)) setTimeout(() => load(wanted), RETRY_MS);
  if (answer.status === 204) byId("all-done").focus();
  if (answer.status !== 200) return;
  open(answer.data, draft?.waiting);
  if (draft) outbox.resume(key, draft);
}

function open(record, unsent) {
  task = record;
  isLoading = isWarned = false;
  outbox = new Outbox(task, urlOf(task.id), draftPrefix, { onSaved, onConflict });
  clock.restart(unsent?.active_seconds ?? task.active_seconds);
  const { mentions, suggestions } = unsent ?? task;
  const expected = task.practice?.expected;
  const undecided = expected ? missedMarks(mentions, expected) : fitting(suggestions, mentions);
  showHeading();
  byId("feedback").hidden = !expected;
  editor.open(task, mentions, undecided, task.locked);
  if (expected) showDifferences(editor, expected);
  else if (task.locked) editor.say("This text has been reviewed, so its marks can no longer change.");
  else if (task.done) editor.say("You have finished this text. You can change it until it is reviewed.");
  else if (undecided.length) editor.say(`Accept or reject the dashed suggestions for ${task.text.title}. First: ${editor.describe(editor.selection)}`);
  else editor.say(`Select the words that refer to ${task.text.title}, and give them a role.`);
}

function showHeading() {
  const { text, practice, locked, done, skip_reason: skipped } = task;
  const state = practice ? `Practice ${practice.number} of ${practice.of}` : locked ? "Reviewed" : done ? "Finished" : skipped && "Skipped";
  byId("title").textContent = text.title;
  Object.assign(byId("subdomain"), { textContent: text.subdomain, hidden: !text.subdomain });
  Object.assign(byId("state"), { textContent: state, hidden: !state });
  byId("finish-label").textContent = locked || done ? "Next text" : practice ? "Check" : "Finish";
  byId("skip").hidden = done;
  byId("back").hidden = !lastId || lastId === task.id;
  for (const button of document.querySelectorAll("[data-edits]")) button.disabled = locked;
}

function showControls() {
  const waiting = task.locked ? 0 : editor.undecided.length;
  byId("suggestions").hidden = !waiting;
  byId("suggestion-count").textContent = waiting;
  byId("undo").disabled = !editor.past.length;
  byId("redo").disabled = !editor.future.length;
}

function save(more = {}) {
  isWarned = false;
  outbox.put({ mentions: editor.marks, suggestions: editor.undecided, active_seconds: clock.seconds, ...more });
}

function onSaved({ mentions, done, skip_reason: skipped }, { revision, practice }) {
  if (done && practice) open({ ...task, mentions, revision, practice, done, locked: true });
  else if (done || skipped) moveOn();
}

function moveOn() {
  lastId = task.id;
  load();
}

function back() {
  if (outbox.waiting) editor.say("Wait until these marks are saved.", true);
  else if (!isLoading) load(lastId);
}

async function onConflict(latest, reason) {
  byId("conflict-reason").textContent = reason;
  byId("combine").hidden = latest.locked;
  const own = editor.marks;
  let choice = "";
  while (!choice) choice = await ask(byId("conflict-dialog"));
  outbox.discard();
  open(latest);
  if (choice === "combine") editor.replace(combined(editor.marks, own), "Your marks are added to the newer ones.");
}

function accept() {
  const suggestion = editor.selectedUndecided;
  if (suggestion) editor.decide(suggestion, [suggestion], `Accepted ${editor.words.quoted(suggestion)}.`);
  else editor.step(1, editor.undecided);
}

function acceptAll() {
  const marks = combined(editor.marks, editor.undecided);
  editor.change({ marks, undecided: [] }, `Accepted ${count(marks.length - editor.marks.length, "suggestion")}.`);
}

// A text that looks unfinished takes a second press, so that a doubled key cannot finish one unread.
function finish() {
  if (isLoading) return;
  if (task.locked || (task.done && !outbox.waiting)) return moveOn();
  const waiting = editor.undecided.length;
  if (!isWarned && (waiting || !editor.marks.length)) {
    isWarned = true;
    const doubt = waiting ? `${count(waiting, "suggestion")} will be left out.` : "Nothing is marked.";
    return editor.say(`${doubt} Press ${byId("finish-label").textContent} again to go on.`, true);
  }
  save({ done: true, skip_reason: "" });
}

async function skip() {
  const reason = !isLoading && (await reasonToSkip());
  if (reason) save({ done: false, skip_reason: reason });
}
