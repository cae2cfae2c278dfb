// What changed between two sets of marks, and how to merge changes that were made side by side.

import { bySpan, count, fitting, spanKey } from "./marks.js";
import { roleName } from "./roles.js";

const CHANGES_LISTED = 3;

// The server leaves out a field that is empty or false.
const same = (a, b) => JSON.stringify(a || null) === JSON.stringify(b || null);

// What a person sets. A mark's type is among them only in review: elsewhere the server fills it in.
const FIELDS = ["role", "entity", "unsure", "comment", "options"];
const differs = (a, b) => FIELDS.some((field) => !same(a[field], b[field]));

// Applies to `newer` what `own` has changed since `base`. Where both changed one thing, the newer change stays,
// and the mark is listed in `clashes`.
export function merged(base, own, newer) {
  const [before, mine, result] = [base, own, newer].map(bySpan);
  const clashes = [];
  const added = [];
  for (const [key, old] of before) {
    if (mine.has(key) || !result.has(key)) continue;
    if (differs(old, result.get(key))) clashes.push(old);
    else result.delete(key);
  }
  for (const [key, mark] of mine) {
    const [old, theirs] = [before.get(key), result.get(key)];
    if (theirs) result.set(key, mergedMark(old ?? {}, mark, theirs, clashes));
    else if (!old) added.push(mark);
    else if (differs(old, mark)) clashes.push(mark);
  }
  const kept = [...result.values()];
  const fits = new Set(fitting(added, kept));
  return { marks: [...kept, ...fits], clashes: [...new Set(clashes), ...added.filter((mark) => !fits.has(mark))] };
}

function mergedMark(old, own, theirs, clashes) {
  const mark = { ...theirs };
  for (const field of [...FIELDS, ...(own.type && old.type ? ["type"] : [])]) {
    if (same(own[field], old[field]) || same(own[field], theirs[field])) continue;
    if (same(theirs[field], old[field])) mark[field] = own[field];
    else if (field === "comment" && own.comment && theirs.comment) mark.comment = `${theirs.comment} / ${own.comment}`.slice(0, 2000);
    else clashes.push(own);
  }
  return mark;
}

// The newer entities with this side's new ones and new names. Of those that one side has dropped, any that a mark
// still needs comes back.
export function mergedEntities(base, own, newer, marks) {
  const [before, mine, theirs] = [base, own, newer].map((entities) => new Map(entities.map(({ number, ...entity }) => [entity.id, entity])));
  const used = new Set(marks.map((mark) => mark.entity));
  const isDropped = (id) => before.has(id) && !(mine.has(id) && theirs.has(id)) && !used.has(id);
  const isRenamed = (id) => mine.has(id) && before.has(id) && mine.get(id).name !== before.get(id).name;
  const ids = [...new Set([...theirs.keys(), ...mine.keys()])].filter((id) => !isDropped(id));
  return ids.map((id) => (isRenamed(id) || !theirs.has(id) ? mine : theirs).get(id));
}

export function describeClashes(words, clashes) {
  if (!clashes.length) return "";
  return `Left out, because the newer marks differ there: your changes to ${clashes.map((mark) => words.quoted(mark)).join(", ")}.`;
}

export function describeChanges(words, before, after) {
  const [earlier, later] = [before, after].map(bySpan);
  const change = (mark) => {
    const old = earlier.get(spanKey(mark));
    if (old?.role !== mark.role) return `Marked ${words.quoted(mark)} as ${roleName(mark.role)}.`;
    if (!same(old.entity, mark.entity)) return `Gave ${words.quoted(mark)} to another entity.`;
    if (!same(old.comment, mark.comment)) return `Changed the comment on ${words.quoted(mark)}.`;
    return !same(old.unsure, mark.unsure) && `${mark.unsure ? "Unsure" : "Sure"} of ${words.quoted(mark)}.`;
  };
  const deleted = before.filter((mark) => !later.has(spanKey(mark))).map((mark) => `Deleted ${words.quoted(mark)}.`);
  const all = [...after.map(change).filter(Boolean), ...deleted];
  const more = all.length - CHANGES_LISTED;
  return [...all.slice(0, CHANGES_LISTED), ...(more > 0 ? [`And ${count(more, "more change")}.`] : [])].join(" ");
}
