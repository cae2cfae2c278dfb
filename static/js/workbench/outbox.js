// Sends an assignment's saves in order. Whatever the server has not acknowledged is also kept in the browser.

import { byId } from "../marking/dom.js";
import { drafts, isPassing, request, trouble } from "../marking/server.js";

const RETRY_MS = 3000;
const TAB = Math.random().toString(36).slice(2); // so that two tabs never write over each other's draft

const signature = (marks) => JSON.stringify(marks.map((m) => [m.start, m.end, m.role, m.comment || "", Boolean(m.unsure)]));

export class Outbox {
  constructor(task, url, prefix, { onSaved, onConflict }) {
    Object.assign(this, { url, onSaved, onConflict, id: task.id, key: `${prefix}${task.id}:${TAB}` });
    // `known` is the marks that this tab has seen on the server or sent to it. Saving over those loses nothing.
    Object.assign(this, { revision: task.revision, known: [signature(task.mentions)], waiting: null });
    showState("Saved", "success");
  }

  // Takes over what an earlier page left unsent.
  resume(key, { revision, known, waiting }) {
    Object.assign(this, { revision, known });
    if (key !== this.key) drafts.drop(key);
    this.put(waiting);
  }

  put(save) {
    this.waiting = { ...this.waiting, ...save };
    this.#keep();
    this.flush();
  }

  discard() {
    this.waiting = null;
    drafts.drop(this.key);
  }

  get isAtRisk() {
    return Boolean(this.waiting) && !this.isKept;
  }

  async flush() {
    if (this.isBusy || !this.waiting) return;
    clearTimeout(this.retry);
    this.isBusy = true;
    const save = this.waiting;
    this.known = [...new Set([...this.known, signature(save.mentions)])];
    this.#keep();
    if (!this.isFailing) showState("Saving…", "");
    const answer = await request("PUT", this.url, { ...save, revision: this.revision });
    const latest = answer.status === 409 ? await request("GET", this.url) : answer;
    this.isBusy = false;
    this.isFailing = latest.status !== 200;
    if (this.isFailing) this.#failed(latest);
    else if (answer.status === 409) this.#refused(save, latest.data, answer.data.detail);
    else this.#saved(save, answer.data);
  }

  #saved(save, answer) {
    Object.assign(this, { revision: answer.revision, known: [signature(save.mentions)] });
    if (this.waiting !== save) return this.flush();
    this.discard();
    showState("Saved", "success");
    this.onSaved(save, answer);
  }

  // A save may arrive although its answer is lost. The next one then looks stale, but is not.
  #refused(save, latest, reason) {
    const stored = signature(latest.mentions);
    if (latest.locked && stored === signature(save.mentions)) return this.#saved(save, latest);
    if (!latest.locked && this.known.includes(stored)) {
      this.revision = latest.revision;
      if (latest.done) delete this.waiting.skip_reason;
      return this.flush();
    }
    this.isBusy = true; // for good: the way on makes a new outbox
    showState("Not saved", "error");
    this.onConflict(latest, reason);
  }

  #failed(answer) {
    if (!isPassing(answer.status)) return showState("Not saved", "error", trouble(answer));
    const where = this.isKept ? "in this browser" : "on this page, so keep it open";
    showState("Waiting for the network", "warning", `Your marks are kept ${where}, and will be sent when the network is back.`);
    this.retry = setTimeout(() => this.flush(), RETRY_MS);
  }

  #keep() {
    const { id, revision, known, waiting } = this;
    this.isKept = drafts.keep(this.key, { id, revision, known, waiting });
  }
}

function showState(label, tone, advice = "") {
  Object.assign(byId("saved"), { textContent: label, className: `badge ${tone}` });
  if (byId("advice").textContent !== advice) byId("advice").textContent = advice;
}
