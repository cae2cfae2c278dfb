// The entities beside the text, each with its chain of mentions. Only the current one's mentions are buttons.

import { byId, element, patch } from "./dom.js";
import { numberTag } from "./entities.js";
import { isGap } from "./marks.js";

const SHOWN_WHEN_CLOSED = 8;

export class Chains {
  constructor(editor) {
    this.editor = editor;
  }

  show() {
    const { editor } = this;
    const chains = Map.groupBy(editor.marks, (mark) => editor.entityOf(mark));
    const entities = editor.entities.toSorted((a, b) => a.number - b.number);
    const chainOf = (entity) => chains.get(entity) ?? [];
    const keyOf = (entity) => [entity.id, entity.number, entity.name, chainOf(entity).map((mark) => [mark.start, mark.role, editor.words.text(mark)])];
    const items = patch(byId("chains"), entities, keyOf, (entity) => this.#item(entity, chainOf(entity)));
    this.items = new Map(entities.map((entity, index) => [entity, items[index]]));
    byId("entities").hidden = !entities.length;
    byId("entity-count").textContent = entities.length;
  }

  select() {
    const item = this.items.get(this.editor.entity);
    if (!item) return;
    if (this.opened) this.#fill(this.opened, false);
    this.#fill((this.opened = item), true);
    const list = byId("chains");
    const isInView = item.offsetTop >= list.scrollTop && item.offsetTop + item.offsetHeight <= list.scrollTop + list.clientHeight;
    if (!isInView) list.scrollTop = item.offsetTop - list.clientHeight / 4;
  }

  #item(entity, marks) {
    const { editor } = this;
    const { number, name } = entity;
    const give = element("button", { type: "button", title: `Give the selection to ${name}`, ariaLabel: `Give the selection to entity ${number}` }, numberTag(entity));
    Object.assign(give.dataset, { command: "giveTo", number });
    if (number < 10) give.ariaKeyShortcuts = number;
    const onclick = () => {
      editor.chooseEntity(editor.entitiesById.get(entity.id));
      editor.focus();
    };
    const heading = element("button", { type: "button", className: "name", onclick }, element("bdi", {}, name), element("span", { className: "note" }, marks.length));
    const mentions = element("p", { className: "mentions", dir: editor.words.direction });
    const item = element("li", { marks, mentions }, give, heading, mentions);
    this.#fill(item, false);
    return item;
  }

  #fill(item, isOpen) {
    const { editor } = this;
    const { marks, mentions } = item;
    const words = (mark) => (isGap(mark) ? "∅" : editor.words.text(mark));
    const button = (mark) => {
      const onclick = () => {
        editor.select(mark);
        editor.focus();
      };
      return element("button", { type: "button", onclick, ariaCurrent: editor.isSelected(mark) }, words(mark));
    };
    item.ariaCurrent = isOpen;
    mentions.replaceChildren(...(isOpen ? marks.map(button) : [marks.slice(0, SHOWN_WHEN_CLOSED).map(words).join(" · ")]));
  }
}
