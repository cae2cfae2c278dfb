// One text being marked: its marks, the spans that are still undecided, the selection and the history.
// An undecided span is a suggestion in the workbench, and a disagreement in review.

import { byId } from "./dom.js";
import { clashes, contains, count, crosses, fitting, inOrder, isGap, overlaps, readingOrder, sameSpan } from "./marks.js";
import { Passage } from "./passage.js";
import { SideList } from "./sidelist.js";
import { Words } from "./words.js";

export class Editor {
  // onChange follows every edit. onShow follows every change of marks or selection.
  constructor({ onChange, onShow, undecidedLabel, showsTypes = false }) {
    Object.assign(this, { onChange, onShow, undecidedLabel, showsTypes });
    this.passage = new Passage();
    this.list = new SideList(this);
  }

  open(record, marks, undecided, readOnly = false) {
    this.words = new Words(record);
    this.passage.show(this.words);
    Object.assign(this, { past: [], future: [], readOnly });
    this.#show({ marks, undecided, selection: undecided[0] ?? this.words.words[0] });
    this.focus();
    scrollTo(0, 0);
    this.passage.reveal();
  }

  focus() {
    this.passage.node.focus({ preventScroll: true });
  }

  // Shows a message, which a screen reader also speaks.
  say(message, isWarning = false) {
    byId("message").textContent = message;
    byId("message").classList.toggle("warn", isWarning);
  }

  describe(span) {
    const mark = this.marks.find((mark) => sameSpan(mark, span));
    const undecided = this.undecided.find((other) => sameSpan(other, span));
    const outer = !mark && !undecided && this.#innermost([...this.marks, ...this.undecided], span);
    const notes = [
      mark?.role,
      mark?.unsure && "unsure",
      mark?.comment && `comment: ${mark.comment}`,
      undecided && this.undecidedLabel(undecided),
      outer && `inside ${this.words.quoted(outer)}`,
    ];
    return [this.words.quoted(span), ...notes.filter(Boolean)].join(", ");
  }

  // `edge` is the end that Shift and an arrow will move.
  select(span, edge = "end") {
    if (!span) return;
    this.pointAt(span, edge);
    this.passage.reveal();
  }

  // Selects without scrolling, which would move the text under a pointer.
  pointAt(span, edge = "end") {
    this.#setSelection(span, edge);
    this.say(this.describe(span));
  }

  get selectedMark() {
    return this.#innermost(this.marks, this.selection);
  }

  get selectedUndecided() {
    return this.#innermost(this.undecided, this.selection);
  }

  spanAround(span) {
    return this.#innermost([...this.marks, ...this.undecided], span);
  }

  // To the next (1) or previous (-1) of these spans, going round at the ends.
  step(direction, spans = [...this.marks, ...this.undecided]) {
    if (!spans.length) return this.say("Nothing is marked yet.");
    const ordered = direction > 0 ? inOrder(spans) : inOrder(spans).reverse();
    this.select(ordered.find((span) => direction * readingOrder(span, this.selection) > 0) ?? ordered[0]);
  }

  // Puts other marks in place of these, and drops the undecided spans that they leave no room for.
  replace(marks, message) {
    this.change({ marks, undecided: fitting(this.undecided, marks) }, message);
  }

  // One step of undo. Deciding something moves on to the next undecided span.
  change({ marks = this.marks, undecided = this.undecided, selection = this.selection }, message) {
    if (this.readOnly) return this.say("These marks can no longer change.", true);
    const hasDecided = undecided.length < this.undecided.length;
    this.past.push(this.#state);
    this.future = [];
    this.#show({ marks, undecided, selection });
    if (hasDecided && undecided.length) {
      this.step(1, undecided);
      message += ` Next: ${this.describe(this.selection)}`;
    }
    this.say(message);
    this.onChange();
  }

  undo() {
    this.#travel(this.past, this.future, "Undone.");
  }

  redo() {
    this.#travel(this.future, this.past, "Redone.");
  }

  // Marks the selection, or changes its role. A new mark settles whatever undecided spans it touches.
  mark(role, span = this.selection) {
    const { start, end } = span;
    const crossed = this.marks.find((mark) => crosses(mark, span));
    if (crossed) return this.say(`That would cross ${this.words.quoted(crossed)}. Marks can nest, but not cross.`, true);
    if (isGap(span) && role !== "subject") return this.say("Only a subject can be non-realised.", true);
    const existing = this.marks.find((mark) => sameSpan(mark, span));
    if (existing?.role === role && !this.undecided.some((other) => sameSpan(other, span))) return this.select(span);
    const earlier = existing ?? this.undecided.find((other) => other.role && sameSpan(other, span));
    // Options and participants' answers are in the case that the old role needed.
    const { options, answers, ...kept } = earlier ?? {};
    const mark = earlier?.role === role ? earlier : { ...kept, start, end, role };
    const marks = [...this.marks.filter((other) => other !== existing), mark];
    const undecided = this.undecided.filter((other) => !(existing ? sameSpan : overlaps)(other, span));
    this.change({ marks, undecided, selection: mark }, `Marked ${this.words.quoted(span)} as ${role}.`);
  }

  markGap() {
    const { start } = this.selection;
    this.mark("subject", { start, end: start });
  }

  markRepeats() {
    const mark = this.selectedMark;
    if (!mark || isGap(mark)) return this.say("Select some marked words first.", true);
    const free = [];
    for (const place of this.words.repeats(mark)) {
      if (![...this.marks, ...free].some((other) => overlaps(other, place))) free.push({ ...place, role: mark.role });
    }
    if (!free.length) return this.say(`${this.words.quoted(mark)} has no further unmarked occurrence.`);
    const undecided = this.undecided.filter((other) => !free.some((place) => overlaps(other, place)));
    this.change({ marks: [...this.marks, ...free], undecided }, `Marked ${count(free.length, "further occurrence")} as ${mark.role}.`);
  }

  // Settles an undecided span with these marks, which may be none.
  decide(span, chosen, message) {
    const marks = [...this.marks.filter((mark) => !chosen.some((other) => clashes(mark, other))), ...chosen];
    this.change({ marks, undecided: this.undecided.filter((other) => other !== span), selection: span }, message);
  }

  remove() {
    const [undecided, mark] = [this.selectedUndecided, this.selectedMark];
    const isNearer = undecided && (!mark || contains(mark, undecided));
    if (isNearer) return this.decide(undecided, [], `Left ${this.words.quoted(undecided)} unmarked.`);
    if (!mark) return this.say("There is no mark here to delete.");
    this.change({ marks: this.marks.filter((other) => other !== mark) }, `Deleted the mark on ${this.words.quoted(mark)}.`);
  }

  amend(mark, fields, message) {
    this.change({ marks: this.marks.map((other) => (other === mark ? { ...mark, ...fields } : other)) }, message);
  }

  get #state() {
    return { marks: this.marks, undecided: this.undecided, selection: this.selection };
  }

  #travel(from, to, message) {
    if (!from.length || this.readOnly) return;
    to.push(this.#state);
    this.#show(from.pop());
    this.passage.reveal();
    this.say(message);
    this.onChange();
  }

  #innermost(spans, within) {
    return inOrder(spans.filter((span) => contains(span, within))).at(-1);
  }

  #show({ marks, undecided, selection }) {
    this.marks = inOrder(marks);
    this.undecided = inOrder(undecided);
    const drawn = inOrder([
      ...this.marks.map((mark) => ({ ...mark, look: mark.role, tag: tagOf(mark) })),
      ...this.undecided.map((span) => ({ ...span, look: `undecided ${span.role ?? "disputed"}`, tag: tagOf(span), isUndecided: true })),
    ]);
    this.passage.draw(drawn);
    this.list.show(drawn);
    this.#setSelection(selection, "end");
  }

  #setSelection({ start, end }, edge) {
    Object.assign(this, { selection: { start, end }, edge });
    this.passage.select(this.selection);
    this.list.select(this.selection);
    this.onShow();
  }
}

function tagOf(span) {
  const letter = isGap(span) ? "∅" : (span.role?.[0].toUpperCase() ?? "≠");
  return letter + (span.unsure ? "?" : "") + (span.comment ? "…" : "");
}
