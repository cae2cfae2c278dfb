// A reviewer's unsaved work. The browser keeps it, and it is carried over when the text or its marks change under it.

import { describeChanges, describeClashes, merged, mergedEntities } from "../marking/changes.js";
import { checksum, Correction } from "../marking/corrections.js";
import { count, inOrder } from "../marking/marks.js";
import { drafts } from "../marking/server.js";
import { Words } from "../marking/words.js";

export const startOf = (record) => ({ marks: record.mentions, undecided: record.has_gold ? [] : record.disputes, entities: record.entities });

const asText = ({ marks, undecided, entities }) => JSON.stringify([inOrder(marks), inOrder(undecided), entities.map(({ name }) => name)]);

const offered = (disputes) => disputes.flatMap(({ readings }) => readings.flatMap(({ mentions }) => mentions));
const marksIn = (draft) => [draft, draft.from].filter(Boolean).flatMap(({ marks, undecided }) => [...marks, ...offered(undecided)]);

// The draft as it would be had it been made on the corrected text.
function corrected(draft, correction) {
  if (!correction) return null;
  const dispute = ({ readings: old }) => {
    const readings = old.map((reading) => ({ ...reading, mentions: correction.carried(reading.mentions) }));
    const marks = offered([{ readings }]);
    return marks.length ? { start: Math.min(...marks.map(({ start }) => start)), end: Math.max(...marks.map(({ end }) => end)), readings } : [];
  };
  const carried = (state) => state && { ...state, marks: correction.carried(state.marks), undecided: state.undecided.flatMap(dispute) };
  return { ...carried(draft), from: carried(draft.from), news: correction.news(draft.marks) };
}

export class Draft {
  constructor(key, record) {
    Object.assign(this, { key, record, isAtRisk: false });
  }

  // The marks and disagreements to open the page with, and what the reviewer must be told of them.
  async resume(url) {
    const { record } = this;
    let draft = drafts.read(this.key);
    if (!draft) return { ...startOf(record), news: "" };
    const body = draft.body ?? draft.from?.body ?? record.text.body;
    if (body !== record.text.body) draft = corrected(draft, await Correction.of(url, checksum(body), record.text.body, marksIn(draft)));
    if (!draft) return { ...startOf(record), news: "This text was corrected after you opened it, and your unsaved changes could not be moved." };
    if (!draft.from || draft.from.revision === record.revision) return { entities: record.entities, news: "", ...draft };
    return this.#carryOver(draft);
  }

  // Keeps the editor's work if it differs from what the server has, and says whether it does.
  update(editor) {
    const isChanged = asText(editor) !== asText(startOf(this.record));
    if (isChanged) this.#keep(editor);
    else this.drop();
    return isChanged;
  }

  // False if the browser has no room for it.
  keepRefused(editor) {
    return this.#keep(editor, { wasRefused: true });
  }

  keepWithdrawn(editor) {
    this.#keep(editor, { from: null });
  }

  drop() {
    this.isAtRisk = false;
    drafts.drop(this.key);
  }

  #keep({ marks, undecided, entities }, more = {}) {
    const { revision, has_gold: hadGold, text } = this.record;
    const from = { revision, hadGold, ...startOf(this.record) };
    this.isAtRisk = !drafts.keep(this.key, { marks, undecided, entities, body: text.body, from, ...more });
    return !this.isAtRisk;
  }

  // A disagreement stays settled only if every reading of it is as it was.
  #carryOver({ from, wasRefused, news: correction, ...own }) {
    const [now, words] = [startOf(this.record), new Words(this.record)];
    const [before, unsettled] = [from.undecided, own.undecided].map((disputes) => new Set(disputes.map((dispute) => JSON.stringify(dispute))));
    const fresh = now.undecided.filter((dispute) => !before.has(JSON.stringify(dispute)));
    const undecided = [...fresh, ...now.undecided.filter((dispute) => unsettled.has(JSON.stringify(dispute)))];
    const { marks, clashes } = merged(from.marks, own.marks, now.marks);
    const news = [
      wasRefused && "Nothing was saved.",
      correction ?? this.#cause(from),
      fresh.length ? `${count(fresh.length, "disagreement")} to settle afresh.` : describeChanges(words, from.marks, now.marks),
      describeClashes(words, clashes) || (asText(own) !== asText(from) && "Your own changes are kept."),
    ];
    const entities = mergedEntities(from.entities, own.entities, now.entities, [...marks, ...offered(undecided)]);
    return { marks, undecided, entities, news: news.filter(Boolean).join(" ") };
  }

  #cause({ hadGold }) {
    if (hadGold && this.record.has_gold) return "This text’s gold or an annotator’s marks changed after you opened it.";
    if (this.record.has_gold) return "This text was given gold after you opened it.";
    return hadGold ? "This text’s gold was taken back after you opened it." : "An annotator’s marks changed after you opened this text.";
  }
}
