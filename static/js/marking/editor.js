// One text being marked: its marks and their entities, the spans that are still undecided, the selection and the history.
// An undecided span is a suggestion in the workbench, and a disagreement in review.

import { Chains } from "./chains.js";
import { byId } from "./dom.js";
import { givenTo, numbered } from "./entities.js";
import { contains, count, crosses, fitting, inOrder, isGap, overlaps, readingOrder, sameMark, sameSpan } from "./marks.js";
import { Passage } from "./passage.js";
import { firstRoleBut, GAP_ROLE, letterOf, lookOf, NO_ROLE, roleName } from "./roles.js";
import { SideList } from "./sidelist.js";
import { Words } from "./words.js";

const DOUBLE_PRESS_MS = 600;

export class Editor {
  // onChange follows every edit. onShow follows every change of marks or selection.
  constructor({ onChange, onShow, undecidedLabel, showsTypes = false }) {
    Object.assign(this, { onChange, onShow, undecidedLabel, showsTypes });
    this.passage = new Passage();
    this.list = new SideList(this);
    this.chains = new Chains(this);
  }

  open(record, { marks, undecided, entities }, readOnly = false) {
    this.words = new Words(record);
    this.passage.show(this.words);
    Object.assign(this, { past: [], future: [], readOnly, isPaused: false, openedAt: performance.now() });
    // An entity that the text came with stays listed while it has no marks.
    const used = usedEntities(marks, undecided);
    this.given = new Set(entities.filter(({ id, profile }, index) => !index || profile || !used.has(id)).map(({ id }) => id));
    this.entityId = entities[0]?.id;
    byId("entity-tools").hidden = !entities.length;
    byId("word-left").ariaLabel = this.words.isRightToLeft ? "Next word" : "Previous word";
    byId("word-right").ariaLabel = this.words.isRightToLeft ? "Previous word" : "Next word";
    this.#show({ marks, undecided, entities, selection: undecided[0] ?? marks.find(lacksRole) ?? this.words.words[0] });
    this.focus();
    scrollTo(0, 0);
    this.passage.reveal();
  }

  // A press that comes this soon, with nothing done yet, was meant for the text before.
  get hasJustOpened() {
    return !this.past.length && performance.now() - this.openedAt < DOUBLE_PRESS_MS;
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
    const mark = this.markAt(span);
    const undecided = this.undecided.find((other) => sameSpan(other, span));
    const outer = !mark && !undecided && this.#innermost([...this.marks, ...this.undecided], span);
    const notes = [
      roleName(mark?.role),
      mark && this.entity && this.named(this.entityOf(mark)),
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

  // The mark on exactly this span. Of several gaps in one place, the span's role and entity say which.
  markAt(span) {
    const here = this.marks.filter((mark) => sameSpan(mark, span));
    return here.find((mark) => sameMark(mark, span)) ?? here[0];
  }

  isSelected(span) {
    return sameSpan(span, this.selection) && (!isGap(span) || Boolean(span.isUndecided) || sameMark(span, this.selection));
  }

  get selectedMark() {
    return this.markAt(this.selection) ?? this.#innermost(this.marks, this.selection);
  }

  get withoutRole() {
    return this.marks.filter(lacksRole);
  }

  get selectedUndecided() {
    return this.#innermost(this.undecided, this.selection);
  }

  // The entity that new marks go to: the one whose mark was selected last.
  get entity() {
    return this.entitiesById.get(this.entityId) ?? this.entities[0];
  }

  entityOf(mark) {
    return this.entitiesById.get(mark.entity) ?? this.entities[0];
  }

  named({ name, number }) {
    return `entity ${number}, ${this.words.isolated(name)}`;
  }

  chooseEntity(entity) {
    this.entityId = entity.id;
    const first = this.marks.find((mark) => this.entityOf(mark) === entity);
    if (first) return this.select(first);
    this.#showSelection();
    this.say(`New marks go to ${this.named(entity)}.`);
  }

  spanAround(span) {
    return this.#innermost([...this.marks, ...this.undecided], span);
  }

  // To the next (1) or previous (-1) of these spans, going round at the ends.
  step(direction, spans = [...this.marks, ...this.undecided]) {
    if (!spans.length) return this.say("Nothing is marked yet.");
    const ordered = direction > 0 ? inOrder(spans) : inOrder(spans).reverse();
    const from = ordered.indexOf(this.markAt(this.selection));
    const isOnward = (span, index) => direction * readingOrder(span, this.selection) > 0 || (from >= 0 && index > from && this.marks.includes(span));
    this.select(ordered.find(isOnward) ?? ordered[0]);
  }

  // Puts other marks in place of these, and drops the undecided spans that they leave no room for.
  replace({ marks, entities }, message) {
    const numbers = new Map(this.entities.map(({ id, number }) => [id, number]));
    const listed = entities.length ? entities.map((entity) => ({ ...entity, number: numbers.get(entity.id) })) : this.entities;
    this.change({ marks, undecided: fitting(this.undecided, marks), entities: listed }, message);
  }

  // One step of undo. Deciding something moves on to the next undecided span, and giving a role to the next mark without one.
  change({ marks = this.marks, undecided = this.undecided, entities = this.entities, selection = this.selection }, message) {
    if (this.readOnly) return this.say("These marks can no longer change.", true);
    const hasDecided = undecided.length < this.undecided.length;
    const hasGivenRole = marks.length === this.marks.length && marks.filter(lacksRole).length < this.withoutRole.length;
    this.past.push(this.#state);
    this.future = [];
    const used = usedEntities(marks, undecided);
    this.#show({ marks, undecided, selection, entities: entities.filter(({ id }) => used.has(id) || this.given.has(id)) });
    const onward = hasDecided && undecided.length ? undecided : hasGivenRole ? this.withoutRole : [];
    if (onward.length) {
      this.step(1, onward);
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

  // Marks the selection, or changes its role or its entity. A new mark settles whatever undecided spans it touches.
  mark(role, span = this.selection, entity = null, existing = this.markAt(span)) {
    const { start, end } = span;
    const crossed = this.marks.find((mark) => crosses(mark, span));
    if (crossed) return this.say(`That would cross ${this.words.quoted(crossed)}. Marks can nest, but not cross.`, true);
    const earlier = existing ?? this.undecided.find((other) => other.role && sameSpan(other, span));
    // English drops only its subjects, but other languages drop objects and possessors too.
    const isNewRole = role !== earlier?.role;
    if (isGap(span) && isNewRole && role !== GAP_ROLE && this.words.isEnglish) return this.say(`Only a ${GAP_ROLE} can be non-realised.`, true);
    // Options and participants' answers are in the case that the old role needed.
    const { options, answers, answer_forms, ...bare } = earlier ?? {};
    let mark = isNewRole ? { ...(earlier?.role === NO_ROLE ? earlier : bare), start, end, role } : earlier;
    const owner = entity ?? (earlier ? this.entityOf(earlier) : this.entity);
    if (owner && (!earlier || owner !== this.entityOf(earlier))) mark = givenTo(mark, owner);
    if (mark === existing && !this.undecided.some((other) => sameSpan(other, span))) return this.select(mark);
    const twin = this.marks.find((other) => other !== existing && sameMark(other, mark));
    if (twin) return this.say(`There is already ${this.describe(twin)}.`, true);
    const marks = existing ? this.marks.map((other) => (other === existing ? mark : other)) : [...this.marks, mark];
    const undecided = this.undecided.filter((other) => !(existing ? sameSpan : overlaps)(other, span));
    const entities = !owner || this.entities.includes(owner) ? this.entities : [...this.entities, owner];
    const whose = owner ? `, ${this.named(owner)}` : "";
    const note = options && !mark.options ? " Its edited options no longer fit, so it gets generated ones." : "";
    this.change({ marks, undecided, entities, selection: mark }, `Marked ${this.words.quoted(span)} as ${roleName(role)}${whose}.${note}`);
  }

  // Outside English, a place that has a gap gets another in the next role, as for a verb's subject and its object.
  markGap() {
    const place = { start: this.selection.start, end: this.selection.start };
    const taken = this.marks.filter((mark) => sameSpan(mark, place)).map(({ role }) => role);
    const role = taken.length && !this.words.isEnglish && firstRoleBut(taken);
    if (role) this.mark(role, place, null, null);
    else this.mark(GAP_ROLE, { ...place, role: GAP_ROLE, entity: this.entity?.id });
  }

  markRepeats() {
    const mark = this.selectedMark;
    if (!mark || isGap(mark)) return this.say("Select some marked words first.", true);
    const free = [];
    for (const place of this.words.repeats(mark)) {
      if (![...this.marks, ...free].some((other) => overlaps(other, place))) free.push({ ...place, role: mark.role, entity: mark.entity });
    }
    if (!free.length) return this.say(`${this.words.quoted(mark)} has no further unmarked occurrence.`);
    const undecided = this.undecided.filter((other) => !free.some((place) => overlaps(other, place)));
    this.change({ marks: [...this.marks, ...free], undecided }, `Marked ${count(free.length, "further occurrence")} as ${roleName(mark.role)}.`);
  }

  // Settles an undecided span with these marks, which may be none.
  decide(span, chosen, message) {
    const offered = span.readings?.flatMap((reading) => reading.mentions) ?? [];
    const fits = new Set(fitting(this.marks, chosen));
    // A gap that everyone marked may share its place with a disputed one.
    const stays = (mark) => (isGap(mark) ? ![...offered, ...chosen].some((other) => sameMark(mark, other)) : fits.has(mark) && !offered.some((other) => sameSpan(mark, other)));
    const marks = [...this.marks.filter(stays), ...chosen];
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
    return { marks: this.marks, undecided: this.undecided, entities: this.entities, selection: this.selection };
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

  #show({ marks, undecided, entities, selection }) {
    this.marks = inOrder(marks);
    this.undecided = inOrder(undecided);
    this.entities = numbered(entities);
    this.entitiesById = new Map(this.entities.map((entity) => [entity.id, entity]));
    const drawn = inOrder([
      ...this.marks.map((mark) => ({ ...mark, look: lookOf(mark.role), tag: tagOf(mark), owner: this.entityOf(mark) })),
      ...this.undecided.map((span) => ({ ...span, look: `undecided ${span.role ? lookOf(span.role) : "disputed"}`, tag: tagOf(span), isUndecided: true })),
    ]);
    this.passage.draw(drawn);
    this.list.show(drawn);
    this.chains.show();
    byId("without-role").hidden = this.readOnly || !this.withoutRole.length;
    byId("without-role-count").textContent = this.withoutRole.length;
    this.#setSelection(selection, "end");
  }

  #setSelection(span, edge) {
    const mark = this.markAt(span);
    const { start, end, role, entity } = mark ?? span;
    Object.assign(this, { selection: mark && isGap(mark) ? { start, end, role, entity } : { start, end }, edge });
    if (mark) this.entityId = this.entityOf(mark)?.id;
    this.#showSelection();
  }

  #showSelection() {
    this.passage.select(this.selection, this.entity);
    this.list.select();
    this.chains.select();
    this.onShow();
  }
}

const lacksRole = ({ role }) => role === NO_ROLE;

function usedEntities(marks, undecided) {
  const offered = undecided.flatMap((span) => span.readings?.flatMap((reading) => reading.mentions) ?? span);
  return new Set([...marks, ...offered].map((mark) => mark.entity));
}

function tagOf(span) {
  let letter = span.role ? letterOf(span.role) : "≠";
  if (isGap(span)) letter = span.role && span.role !== GAP_ROLE ? `∅${letter}` : "∅";
  return letter + (span.unsure ? "?" : "") + (span.comment ? "…" : "");
}
