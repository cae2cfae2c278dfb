// Giving marks to entities. The editor's `entities` are empty where only the main subject is marked.
// Each has a `number`, which is its key and its tag, and which it keeps while the page is open.

import { ask, byId, element, typed } from "./dom.js";
import { count, isGap, sameMark, sameSpan } from "./marks.js";
import { GAP_ROLE } from "./roles.js";

const NEXT_DIGIT_MS = 800;
const NAME_LENGTH = 60;

// Gives the smallest free numbers to the entities that have none.
export function numbered(entities) {
  const taken = new Set(entities.map(({ number }) => number));
  let next = 1;
  return entities.map((entity) => {
    if (entity.number) return entity;
    while (taken.has(next)) next += 1;
    return { ...entity, number: next++ };
  });
}

export class Entities {
  constructor(editor) {
    this.editor = editor;
  }

  get commands() {
    return {
      startEntity: () => this.#start(),
      giveTo: ({ dataset }) => this.giveByNumber(dataset.number),
      pickEntity: async () => this.#give(await this.#pick(`Give ${this.editor.words.quoted(this.#target)} to`)),
      renameEntity: () => this.#rename(),
      mergeEntity: () => this.#merge(),
      splitEntity: () => this.#split(),
      nextInChain: () => this.editor.step(1, this.#chain),
      previousInChain: () => this.editor.step(-1, this.#chain),
    };
  }

  // A digit that follows another at once makes a longer number: 1 and 2 give the mark to entity 12.
  continuesNumber(key) {
    const { editor, typing } = this;
    this.typing = null;
    if (!typing || !/^\d$/.test(key) || editor.isPaused || performance.now() - typing.at > NEXT_DIGIT_MS) return false;
    if (editor.selection !== typing.selection || !typing.numbers.some((number) => number.startsWith(typing.digits + key))) return false;
    if (editor.past.length > typing.steps) {
      editor.undo();
      editor.future.pop();
    }
    this.giveByNumber(typing.digits + key);
    return true;
  }

  // The digits may be no entity's number, and only the start of one.
  giveByNumber(digits) {
    const { editor } = this;
    const [steps, numbers] = [editor.past.length, editor.entities.map(({ number }) => String(number))];
    const entity = editor.entities[numbers.indexOf(digits)];
    if (entity) this.#give(entity);
    else editor.say(`There is no entity ${digits}.`, true);
    this.typing = { digits, steps, numbers, at: performance.now(), selection: editor.selection };
  }

  // The selected mark or suggestion. Other words become a mark, whose role the next key can change.
  get #target() {
    const { undecided, selection } = this.editor;
    return this.editor.markAt(selection) ?? undecided.find((span) => span.role && sameSpan(span, selection)) ?? selection;
  }

  get #chain() {
    return this.editor.marks.filter((mark) => this.editor.entityOf(mark) === this.editor.entity);
  }

  #give(entity) {
    if (entity) this.editor.mark(this.#target.role ?? GAP_ROLE, this.#target, entity);
  }

  #start() {
    this.#give(this.#newEntity(this.#target));
  }

  // Ids are random, so that two tabs never give one id to different entities.
  #newEntity(span) {
    const { words, entities } = this.editor;
    const name = [...(isGap(span) ? "∅" : words.text(span).replace(/\s+/g, " "))].slice(0, NAME_LENGTH).join("");
    return numbered([...entities, { id: `e${Math.random().toString(36).slice(2, 8)}`, name }]).at(-1);
  }

  async #rename() {
    const { editor } = this;
    const { entity } = editor;
    byId("entity-name-label").textContent = `Name of entity ${entity.number}`;
    byId("entity-name").value = entity.name;
    const answer = ask(byId("rename-dialog"));
    byId("entity-name").select();
    const name = (await answer) && typed("entity-name");
    if (!name) return;
    editor.change({ entities: editor.entities.map((other) => (other === entity ? { ...entity, name } : other)) }, `Entity ${entity.number} is now called ${name}.`);
  }

  async #merge() {
    const { editor } = this;
    if (editor.entities.length < 2) return editor.say("There is no other entity to merge it with.", true);
    const other = await this.#pick(`Merge ${editor.named(editor.entity)} into`, editor.entity);
    if (!other) return;
    const [gone, kept] = editor.entity === editor.entities[0] ? [other, editor.entity] : [editor.entity, other]; // the main subject stays
    const moved = (span) => {
      if (span.readings) return { ...span, readings: span.readings.map((reading) => ({ ...reading, mentions: reading.mentions.map(moved) })) };
      return editor.entityOf(span) === gone ? relabelled(span, kept) : span;
    };
    const entities = editor.entities.filter((entity) => entity !== gone);
    // Each may have had a gap in the same place and role, and those are now one.
    const marks = editor.marks.map(moved).filter((mark, index, all) => !isGap(mark) || all.findIndex((other) => sameMark(mark, other)) === index);
    editor.change({ marks, undecided: editor.undecided.map(moved), entities }, `Merged ${gone.name} into ${editor.named(kept)}.`);
  }

  #split() {
    const { editor } = this;
    const [first, chain] = [editor.selectedMark, this.#chain];
    const later = new Set(chain.includes(first) ? chain.slice(chain.indexOf(first)) : []);
    if (!later.size || later.size === chain.length) return editor.say("Select the mention at which the new entity begins. It cannot be the first.", true);
    const entity = this.#newEntity(first);
    const marks = editor.marks.map((mark) => (later.has(mark) ? relabelled(mark, entity) : mark));
    editor.change({ marks, entities: [...editor.entities, entity], selection: relabelled(first, entity) }, `Moved ${count(later.size, "mention")} to ${editor.named(entity)}.`);
  }

  // A list that narrows as one types a name or a number. Enter takes the first entity in it.
  async #pick(title, except) {
    const entities = this.editor.entities.filter((entity) => entity !== except);
    const show = () => {
      const wanted = byId("entity-search").value.trim().toLowerCase();
      const found = entities.filter(({ name, number }) => String(number) === wanted || name.toLowerCase().includes(wanted));
      const row = (entity) => element("li", {}, element("button", { value: entity.number }, numberTag(entity), element("bdi", {}, entity.name)));
      byId("entity-choices").replaceChildren(...found.map(row));
      byId("no-entity").hidden = found.length > 0;
    };
    byId("entity-search-label").textContent = title;
    Object.assign(byId("entity-search"), { value: "", oninput: show });
    show();
    const chosen = Number(await ask(byId("pick-dialog")));
    return entities.find(({ number }) => number === chosen);
  }
}

// Merging and splitting regroup mentions, and what each of them refers to stays the same.
const relabelled = ({ entity, ...mark }, { id }) => (id ? { ...mark, entity: id } : mark);

// Options and participants' answers were about the entity that the mark had.
export const givenTo = ({ options, answers, answer_forms, ...mark }, entity) => relabelled(mark, entity);

const HUES = 6;
export const numberTag = ({ number }) => element("b", { className: `entity-tag hue-${number % HUES}` }, number);
