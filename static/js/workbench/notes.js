// The workbench's dialogs: a comment, a reason for skipping, and earlier revisions.

import { ask, byId, element } from "../marking/dom.js";
import { count, sameSpan } from "../marking/marks.js";
import { request, trouble } from "../marking/server.js";

const NO_MARK = "Select a mark first.";
const CHANGES_LISTED = 3;

export function toggleUnsure(editor) {
  const mark = editor.selectedMark;
  if (!mark) return editor.say(NO_MARK, true);
  editor.amend(mark, { unsure: !mark.unsure }, `${editor.words.quoted(mark)} is ${mark.unsure ? "no longer" : "now"} unsure.`);
}

export async function comment(editor) {
  const mark = editor.selectedMark;
  if (!mark) return editor.say(NO_MARK, true);
  byId("comment-label").textContent = `Comment on ${editor.words.quoted(mark)}`;
  byId("comment").value = mark.comment ?? "";
  if (await ask(byId("comment-dialog"))) editor.amend(mark, { comment: typed("comment") }, "The comment is updated.");
}

export async function reasonToSkip() {
  byId("reason").value = "";
  return (await ask(byId("skip-dialog"))) && typed("reason");
}

export async function restoreRevision(editor, url) {
  const answer = await request("GET", `${url}revisions/?page_size=1000`);
  if (answer.status !== 200) return editor.say(trouble(answer), true);
  const revisions = answer.data.results;
  if (!revisions.length) return editor.say("No marks have been saved on this text yet.");
  const when = (revision) => new Date(revision.saved_at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });
  const row = (revision, index) =>
    element(
      "li",
      {},
      element("strong", {}, `${when(revision)}, ${count(revision.mentions.length, "mark")}`),
      element("button", { className: "small", value: index + 1, ariaLabel: `Restore revision ${revision.number}` }, "Restore"),
      element("span", { className: "hint" }, changes(editor.words, revisions[index + 1]?.mentions ?? [], revision.mentions)),
    );
  byId("revisions").replaceChildren(...revisions.map(row));
  const chosen = revisions[(await ask(byId("history-dialog"))) - 1];
  if (chosen) editor.replace(chosen.mentions, `Restored the marks of ${when(chosen)}.`);
}

function changes(words, before, after) {
  const twin = (mark, marks) => marks.find((other) => sameSpan(other, mark));
  const change = (mark) => {
    const earlier = twin(mark, before);
    if (earlier?.role !== mark.role) return `Marked ${words.quoted(mark)} as ${mark.role}.`;
    if (earlier.comment !== mark.comment) return `Changed the comment on ${words.quoted(mark)}.`;
    return earlier.unsure !== mark.unsure && `${mark.unsure ? "Unsure" : "Sure"} of ${words.quoted(mark)}.`;
  };
  const deleted = before.filter((mark) => !twin(mark, after)).map((mark) => `Deleted ${words.quoted(mark)}.`);
  const all = [...after.map(change).filter(Boolean), ...deleted];
  const more = all.length - CHANGES_LISTED;
  return [...all.slice(0, CHANGES_LISTED), ...(more > 0 ? [`And ${count(more, "more change")}.`] : [])].join(" ");
}

// Without what the server cannot store.
const typed = (id) => byId(id).value.toWellFormed().replaceAll("\0", "").trim();
