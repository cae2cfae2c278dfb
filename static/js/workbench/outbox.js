// Sends saves in order. Whatever the server has not acknowledged is also kept in the browser.

import { checksum, Correction } from "../marking/corrections.js";
import { byId } from "../marking/dom.js";
import { drafts, isPassing, request, trouble } from "../marking/server.js";

const RETRY_MS = 3000;
const TAB = Math.random().toString(36).slice(2); // so that two tabs never write over each other's draft

const signature = ({ mentions, entities = [] }) =>
  JSON.stringify([
    ...mentions.map((m) => [m.start, m.end, m.role, m.comment || "", Boolean(m.unsure), ...(m.entity ? [m.entity] : [])]),
    ...entities.map(({ id, name }) => [id, name]),
  ]);
const marksOf = ({ mentions, entities = [] }) => ({ mentions, entities });

// A signature's marks, and its entities.
function parts(signature) {
  const [marks, entities] = [true, false].map((isMark) => JSON.parse(signature).filter(([first]) => Number.isInteger(first) === isMark));
  return { marks: marks.map(([start, end, ...rest]) => ({ start, end, rest })), entities };
}

// An outbox's draft as it would be had it been made on the corrected text, with news for its annotator. Null if the server refuses.
export async function carriedOver(draft, record, url) {
  const { base = { mentions: [] }, waiting } = draft;
  const known = draft.known.map(parts);
  const spans = [base.mentions, waiting.mentions, waiting.suggestions ?? [], ...known.map(({ marks }) => marks)].flat();
  const correction = await Correction.of(`${url}moved/`, draft.body, record.text.body, spans);
  if (!correction) return null;
  const mentions = correction.carried(waiting.mentions);
  const signed = ({ marks, entities }) => JSON.stringify([...correction.carried(marks).map(({ start, end, rest }) => [start, end, ...rest]), ...entities]);
  // Whoever has lost a mark gets to look at the text again before it is finished.
  const done = waiting.done && mentions.length === waiting.mentions.length;
  return {
    ...draft,
    body: checksum(record.text.body),
    known: known.map(signed),
    base: { entities: [], ...base, mentions: correction.carried(base.mentions) },
    waiting: { ...waiting, mentions, suggestions: correction.carried(waiting.suggestions ?? []), done, next: waiting.next && (done || Boolean(waiting.skip_reason)) },
    news: correction.news(waiting.mentions),
  };
}

// What a subclass's `send(save)` does not report as `saved` is kept and sent again. `noun` names it in advice.
export class BaseOutbox {
  constructor(prefix, noun, listeners) {
    Object.assign(this, listeners, { key: prefix + TAB, noun, waiting: null });
    showState("Saved", "success");
  }

  put(save) {
    this.waiting = { ...this.waiting, ...save };
    this.keep();
    this.flush();
  }

  discard() {
    this.waiting = null;
    drafts.drop(this.key);
  }

  get draft() {
    return { waiting: this.waiting };
  }

  get isAtRisk() {
    return Boolean(this.waiting) && !this.isKept;
  }

  async flush() {
    if (this.isBusy || !this.waiting) return;
    clearTimeout(this.retry);
    this.isBusy = true;
    if (!this.isFailing) showState("Saving…", "");
    await this.send(this.waiting);
  }

  saved(save, answer) {
    if (this.waiting !== save) return this.flush();
    this.discard();
    showState("Saved", "success");
    this.onSaved(save, answer);
  }

  failed(answer) {
    if (!isPassing(answer.status)) {
      showState("Not saved", "error", trouble(answer));
      return this.onRefused(answer);
    }
    const kept = `Your ${this.noun} are kept ${this.isKept ? "in this browser" : "on this page, so keep it open"}`;
    if (answer.status) showState("Waiting for the server", "warning", `${trouble(answer)} ${kept}, and will be sent again.`);
    else showState("Waiting for the network", "warning", `${kept}, and will be sent when the network is back.`);
    this.retry = setTimeout(() => this.flush(), RETRY_MS);
  }

  keep() {
    this.isKept = drafts.keep(this.key, this.draft);
  }
}

// For the marks of one assignment.
export class Outbox extends BaseOutbox {
  constructor(task, url, prefix, listeners) {
    super(`${prefix}${task.id}:`, "marks", listeners);
    // `known` is the marks that this tab has seen on the server or sent to it. Saving over those loses nothing.
    // `base` is the marks that the server last acknowledged, which tells this tab's changes from another's.
    Object.assign(this, { url, id: task.id, revision: task.revision, known: [signature(task)], base: marksOf(task) });
    this.body = checksum(task.text.body);
  }

  // Takes over what an earlier page left unsent.
  resume(key, { revision, known, base = { mentions: [], entities: [] }, body = this.body, waiting }) {
    Object.assign(this, { revision, known, base, body });
    if (key !== this.key) drafts.drop(key);
    this.put(waiting);
  }

  // False once a researcher has corrected the text of an outbox or of its stored draft.
  static fits({ body }, record) {
    return body === undefined || body === checksum(record.text.body);
  }

  get draft() {
    const { id, revision, known, base, body, waiting } = this;
    return { id, revision, known, base, body, waiting };
  }

  async send(save) {
    this.known = [...new Set([...this.known, signature(save)])];
    this.keep();
    const answer = await request("PUT", this.url, { ...save, revision: this.revision });
    const latest = answer.status === 409 ? await request("GET", this.url) : answer;
    this.isBusy = false;
    this.isFailing = latest.status !== 200;
    if (this.isFailing) this.failed(latest);
    else if (answer.status === 409) this.#refused(save, latest.data, answer.data.detail);
    else this.saved(save, answer.data);
  }

  saved(save, answer) {
    Object.assign(this, { revision: answer.revision, known: [signature(save)], base: marksOf(save) });
    super.saved(save, answer);
  }

  // A save may arrive although its answer is lost. The next one then looks stale, but is not.
  #refused(save, latest, reason) {
    const stored = signature(latest);
    if (latest.locked && stored === signature(save)) return this.saved(save, latest);
    if (!latest.locked && Outbox.fits(this, latest) && this.known.includes(stored)) {
      this.revision = latest.revision;
      if (latest.done) delete this.waiting.skip_reason;
      return this.flush();
    }
    this.isBusy = true; // and stays so: whatever the annotator chooses next gets a new outbox
    showState("Not saved", "error");
    this.onConflict(latest, reason);
  }
}

function showState(label, tone, advice = "") {
  Object.assign(byId("saved"), { textContent: label, className: `badge ${tone}` });
  if (byId("advice").textContent !== advice) byId("advice").textContent = advice;
}
