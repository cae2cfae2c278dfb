// The annotator's page: one text after another.

import { describeClashes, merged, mergedEntities } from "../marking/changes.js";
import { ask, byId } from "../marking/dom.js";
import { Editor } from "../marking/editor.js";
import { connect } from "../marking/input.js";
import { combined, count, fitting } from "../marking/marks.js";
import { drafts, isPassing, request, trouble } from "../marking/server.js";
import { Clock } from "./clock.js";
import { announceNewGuidelines, isPageOutdated } from "./guidelines.js";
import { comment, reasonToSkip, restoreRevision, toggleUnsure } from "./notes.js";
import { carriedOver, Outbox } from "./outbox.js";
import { missedMarks, showDifferences } from "./practice.js";

const RETRY_MS = 3000;
const SURPLUS = "has all its annotators without you. Your marks on it are kept, but do not count.";
const { next: nextUrl, assignment: assignmentUrl, drafts: draftPrefix } = byId("bench").dataset;
const urlOf = (id) => assignmentUrl.replace(/0\/$/, `${id}/`);

const clock = new Clock();
let task, outbox, isWarned, lastId;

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
announceNewGuidelines();
load(new URLSearchParams(location.search).get("assignment")?.match(/^\d+$/)?.[0]);

// Unsent work comes first, then the text that was asked for, and then the next one.
async function load(wanted) {
  editor.isPaused = true;
  const key = drafts.find(draftPrefix);
  const draft = key && drafts.read(key);
  const id = draft?.id ?? wanted;
  const answer = await (id ? request("GET", urlOf(id)) : request("POST", nextUrl));
  if (answer.status === 404 && id) {
    drafts.drop(key);
    byId("news").textContent = `A text that you worked on is no longer yours.${draft ? " Your unsent marks on it could not be saved." : ""}`;
    return load(draft && wanted);
  }
  history.replaceState(null, "", wanted && answer.data.id === Number(wanted) ? `?assignment=${wanted}` : location.pathname);
  if (answer.status === 200) {
    if (draft) await resume(answer.data, key, draft);
    else arrive(answer.data);
  } else if (answer.status === 204) {
    arrive(null);
  } else {
    byId("bench").hidden = true;
    byId("trouble").textContent = trouble(answer) + (draft ? " Your unsent marks are kept in this browser." : "");
    if (isPassing(answer.status)) setTimeout(() => load(wanted), RETRY_MS);
  }
}

// Opens a text with the marks that are still unsent, which first follow any correction of it.
async function resume(record, key, unsent) {
  editor.isPaused = true;
  const draft = Outbox.fits(unsent, record) ? unsent : await carriedOver(unsent, record, urlOf(record.id));
  if (!draft) {
    drafts.drop(key);
    byId("news").textContent = "This text has changed in a way that your unsent marks could not follow. These are your saved ones.";
    return arrive(record);
  }
  arrive(record, draft.waiting);
  if (draft.news) byId("news").textContent = draft.news;
  outbox.resume(key, draft);
}

// `record` is null when no work is left.
function arrive(record, unsent) {
  byId("trouble").textContent = "";
  byId("bench").hidden = !record;
  byId("all-done").hidden = Boolean(record);
  byId("too-long").hidden = true;
  if (record) open(record, unsent);
  else byId("all-done").focus();
}

function open(record, unsent) {
  task = record;
  isWarned = false;
  outbox = new Outbox(task, urlOf(task.id), draftPrefix, { onSaved, onConflict, onRefused });
  clock.restart(unsent?.active_seconds ?? task.active_seconds);
  const { mentions, suggestions, entities = task.entities } = { ...task, ...unsent };
  const expected = task.practice?.expected;
  const undecided = expected ? missedMarks(mentions, expected) : fitting(suggestions, mentions);
  showHeading();
  byId("feedback").hidden = !expected;
  editor.open(task, { marks: mentions, undecided, entities: task.practice?.entities ?? entities }, task.locked);
  editor.isPaused = Boolean(unsent?.done || unsent?.skip_reason);
  const title = editor.words.isolated(task.text.title);
  if (expected) showDifferences(editor, expected);
  else if (task.surplus) editor.say(`This text ${SURPLUS}`, true);
  else if (task.locked) editor.say("This text has been reviewed, so its marks can no longer change.");
  else if (task.done) editor.say("You have finished this text. You can change it until it is reviewed.");
  else if (undecided.length) editor.say(`Accept or reject the dashed suggestions for ${title}. First: ${editor.describe(editor.selection)}`);
  else if (editor.withoutRole.length) editor.say(`Give each grey mark its role. First: ${editor.describe(editor.selection)}`);
  else if (editor.entity) editor.say("Select words that refer to something, and give them a role and an entity.");
  else editor.say(`Select the words that refer to ${title}, and give them a role.`);
}

function showHeading() {
  const { text, practice, locked, done } = task;
  const state = stateOf(task);
  byId("title").textContent = text.title;
  Object.assign(byId("subdomain"), { textContent: text.subdomain, hidden: !text.subdomain });
  Object.assign(byId("state"), { textContent: state, hidden: !state });
  byId("finish-label").textContent = locked || done ? "Next text" : practice ? "Check" : "Finish";
  byId("skip").hidden = done || Boolean(practice);
  byId("back").hidden = !lastId || lastId === task.id;
  for (const button of document.querySelectorAll("[data-edits]")) button.disabled = locked;
}

function stateOf({ practice, surplus, locked, done, skip_reason: skipped }) {
  if (practice) return `Practice ${practice.number} of ${practice.of}`;
  if (surplus) return "Not counted";
  if (locked) return "Reviewed";
  if (done) return "Finished";
  return skipped ? "Skipped" : "";
}

function showControls() {
  const waiting = task.locked ? 0 : editor.undecided.length;
  byId("suggestions").hidden = !waiting;
  byId("suggestion-count").textContent = waiting;
  byId("too-long").hidden = editor.marks.length + waiting < byId("too-long").dataset.limit;
  byId("undo").disabled = !editor.past.length;
  byId("redo").disabled = !editor.future.length;
}

function save(more = {}) {
  isWarned = false;
  const entities = editor.entity ? editor.entities : undefined;
  outbox.put({ mentions: editor.marks, entities, suggestions: editor.undecided, active_seconds: clock.seconds, ...more });
}

// Finishes or skips the text. Until the answer comes, a key could only be meant for the next one.
function handIn(how) {
  editor.isPaused = true;
  save({ ...how, next: !task.practice });
}

function onSaved({ mentions, done, skip_reason: skipped }, { revision, practice, surplus, next }) {
  if (done && practice?.expected) return open({ ...task, mentions, revision, practice, done, locked: true });
  const { title } = task.text;
  if (done || skipped) moveOn(next);
  if (surplus) byId("news").textContent = `“${title}” ${SURPLUS}`;
}

// `next` is undefined unless it came with the answer to a save.
async function moveOn(next) {
  lastId = task.id;
  byId("news").textContent = "";
  byId("new-guidelines").hidden = true;
  history.replaceState(null, "", location.pathname);
  if (next === undefined || drafts.find(draftPrefix)) await load();
  else arrive(next);
  if (isPageOutdated(task)) location.reload();
}

function back() {
  if (outbox.waiting) editor.say("Wait until these marks are saved.", true);
  else load(lastId);
}

async function onRefused({ status }) {
  editor.isPaused = false;
  if (status !== 404) return;
  await ask(byId("gone-dialog"));
  outbox.discard();
  load();
}

async function onConflict(latest, reason) {
  if (!Outbox.fits(outbox, latest)) return resume(latest, outbox.key, outbox.draft);
  const { base } = outbox;
  byId("conflict-reason").textContent = reason;
  byId("combine").hidden = latest.locked;
  const own = { marks: editor.marks, entities: editor.entities };
  let choice = "";
  while (!choice) choice = await ask(byId("conflict-dialog"));
  outbox.discard();
  open(latest);
  if (choice !== "combine") return;
  const { marks, clashes } = merged(base.mentions, own.marks, latest.mentions);
  const entities = mergedEntities(base.entities, own.entities, latest.entities, marks);
  editor.replace({ marks, entities }, "This page’s changes are added to the newer marks.");
  if (clashes.length) editor.say(describeClashes(editor.words, clashes), true);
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
  if (task.locked || (task.done && !outbox.waiting)) return moveOn();
  if (lastId && editor.hasJustOpened) return;
  const doubt = doubtAboutFinishing();
  if (!isWarned && doubt) {
    isWarned = true;
    return editor.say(`${doubt} Press ${byId("finish-label").textContent} again to go on.`, true);
  }
  handIn({ done: true, skip_reason: "" });
}

function doubtAboutFinishing() {
  const { undecided, withoutRole, marks } = editor;
  if (undecided.length) return `${count(undecided.length, "suggestion")} will be left out.`;
  if (withoutRole.length) return `${count(withoutRole.length, "mark")} will stay without a role.`;
  return marks.length ? "" : "Nothing is marked.";
}

async function skip() {
  editor.isPaused = true; // the dialog closes a moment before its answer is known
  const reason = await reasonToSkip();
  editor.isPaused = false;
  if (reason) handIn({ done: false, skip_reason: reason });
}
