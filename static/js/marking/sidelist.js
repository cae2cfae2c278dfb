// The marks as a list beside the text.

import { byId, element, patch } from "./dom.js";
import { numberTag } from "./entities.js";
import { isGap, spanKey } from "./marks.js";
import { roleName } from "./roles.js";

export class SideList {
  constructor(editor) {
    this.editor = editor;
    this.rows = [];
  }

  show(spans) {
    const keyOf = (span) => [spanKey(span), this.editor.words.quoted(span), span.tag, this.#note(span), span.owner?.number, span.comment];
    const items = patch(byId("marks"), spans, keyOf, (span) => element("li", {}, this.#row(span)));
    this.rows = spans.map((span, index) => [span, items[index].firstChild]);
    byId("no-marks").hidden = spans.length > 0;
    byId("mark-count").textContent = this.editor.marks.length;
  }

  select() {
    const list = byId("marks");
    for (const row of list.querySelectorAll("[aria-current]")) row.ariaCurrent = null;
    for (const [, row] of this.rows.filter(([span]) => this.editor.isSelected(span))) {
      row.ariaCurrent = true;
      // Not scrollIntoView, which would also scroll the page away from the text.
      list.scrollTop = row.offsetTop - list.clientHeight / 2;
    }
  }

  #note(span) {
    if (span.isUndecided) return this.editor.undecidedLabel(span);
    return [roleName(span.role), this.editor.showsTypes && span.type, span.unsure && "unsure"].filter(Boolean).join(", ");
  }

  #row(span) {
    const { editor } = this;
    const onclick = () => {
      editor.select(span);
      editor.focus();
    };
    return element(
      "button",
      { type: "button", className: span.look, onclick },
      element("b", { className: "tag", ariaHidden: true }, span.tag),
      element("span", { className: "words" }, isGap(span) ? editor.words.quoted(span).slice(2) : element("bdi", {}, editor.words.text(span))),
      element("span", { className: "note" }, isGap(span) ? element("span", { className: "visually-hidden" }, "non-realised ") : "", this.#note(span)),
      span.owner ? element("span", { className: "owner" }, element("span", { className: "visually-hidden" }, "entity "), numberTag(span.owner)) : "",
      span.comment ? element("q", {}, span.comment) : "",
    );
  }
}
