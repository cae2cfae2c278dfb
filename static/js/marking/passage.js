// Draws marks on a layer behind the text. The text is one untouched node, so marking cannot move it.

import { byId, element, patch } from "./dom.js";
import { numberTag } from "./entities.js";
import { bisect, contains, isGap, nested, sameMark, sameSpan, spanKey } from "./marks.js";

const NESTING_PX = 4;
const SAME_LINE_PX = 12; // the tops of two fonts on one line can differ
const TAG_GAP_PX = 2;
const OVERHANG_PX = 10; // how far a tag may reach into the margin
const BEFORE_WORD_PX = 3.5; // a non-realised mark stands in the space before its word
const range = new Range(); // one for all, since the browser updates every live range whenever the page changes

export class Passage {
  constructor() {
    this.node = byId("passage");
    this.layer = byId("layer");
    this.cursor = byId("cursor");
    this.spans = [];
    new ResizeObserver(() => this.words && this.#redraw()).observe(this.node);
  }

  show(words) {
    this.words = words;
    this.node.textContent = words.body;
    this.node.lang = words.language || "en";
    byId("sheet").dir = words.direction;
    this.#forgetPlaces();
  }

  // Each span has a `look`, which is its classes, and a `tag` to write above it, perhaps with the `owner` entity's number.
  draw(spans) {
    this.spans = spans;
    const inside = new Map();
    for (const [span, around] of nested(spans)) {
      for (const outer of around) if (!isGap(span) && contains(outer, span)) inside.set(outer, (inside.get(outer) ?? 0) + 1);
    }
    const roomOf = (span) => NESTING_PX * Math.min(2, inside.get(span) ?? 0);
    const keyOf = (span) => [spanKey(span), span.look, span.tag, span.owner?.number, roomOf(span)];
    this.drawings = patch(this.layer, spans, keyOf, (span) => this.#drawing(span, roomOf(span)));
    this.#spread(this.drawings.map(({ tags }) => tags).filter((tags) => tags.isConnected));
  }

  // The marks of the current entity stand out.
  select(span, entity) {
    Object.assign(this, { selection: span, entity });
    if (entity) this.spans.forEach(({ owner }, index) => this.drawings[index].classList.toggle("in-chain", owner === entity));
    const here = this.spans.filter((drawn) => sameSpan(drawn, span));
    // Of several gaps in one place, the ring goes round the chosen one's tag.
    const chosen = isGap(span) && here.length > 1 && here.find((drawn) => sameMark(drawn, span));
    this.spans.forEach((drawn, index) => isGap(drawn) && this.drawings[index].classList.toggle("chosen-gap", drawn === chosen));
    const look = chosen ? "selected unringed" : here.length ? "selected" : "selected bare";
    this.cursor.replaceChildren(...this.#boxes(span, look, 0));
  }

  reveal() {
    this.cursor.lastChild?.scrollIntoView({ block: "nearest" });
  }

  gapAt({ clientX, clientY }) {
    const isHit = ({ left, right, top, bottom }) => left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
    const gapWith = (partsOf) => this.spans.find((span, index) => isGap(span) && partsOf(this.drawings[index]).some((part) => isHit(part.getBoundingClientRect())));
    // Gaps in one place share their caret, but each has its own tag.
    return gapWith(({ tags }) => [tags]) ?? gapWith(({ children }) => [...children]);
  }

  // The word nearest to a pointer, or the character.
  partAt({ clientX, clientY }, byCharacter) {
    const origin = this.node.getBoundingClientRect();
    const point = [clientX - origin.left, clientY - origin.top];
    const token = this.#nearest(this.#around(this.words.tokens, point[1]), ...point);
    return byCharacter ? this.#nearest(this.words.characters(token), ...point) : token;
  }

  // The word on the line above (-1) or below (1).
  wordPast(span, step) {
    const from = this.#rectangles(span).at(step < 0 ? 0 : -1);
    const isBeyond = (word) => step * ((this.#rectangles(word)[0]?.y ?? from.y) - from.y) > from.height / 2;
    const beyond = this.#around(this.words.words, from.y + from.height / 2 + step * from.height).filter(isBeyond);
    return this.#nearest(beyond, from.x + from.width / 2, from.y + from.height / 2);
  }

  // The spans on the lines just above and below a height. Measuring every word of a long text would take seconds.
  #around(spans, y) {
    const top = (index) => this.#rectangles(spans[index])[0]?.y ?? (index ? top(index - 1) : 0);
    const firstBelow = (height) => bisect(spans.length, (index) => top(index) > height);
    const next = firstBelow(y);
    const [above, below] = [top(Math.max(next - 1, 0)), top(Math.min(next, spans.length - 1))];
    return spans.slice(Math.max(firstBelow(above - SAME_LINE_PX) - 1, 0), firstBelow(below + SAME_LINE_PX));
  }

  #nearest(spans, x, y) {
    let [nearest, least] = [null, Infinity];
    for (const span of spans) {
      for (const box of this.#rectangles(span)) {
        const linesAway = Math.max(box.y - y, y - box.y - box.height, 0);
        const distance = 1000 * Math.round(linesAway) + Math.max(box.x - x, x - box.x - box.width, 0);
        if (distance < least) [nearest, least] = [span, distance];
      }
    }
    return nearest;
  }

  #drawing(span, room) {
    const boxes = this.#boxes(span, `box ${span.look}`, room);
    const tags = element("span", { className: "tags" }, element("b", { className: "tag" }, span.tag), span.owner ? numberTag(span.owner) : "");
    boxes[0]?.append(tags);
    return element("div", { tags }, ...boxes);
  }

  // Moves tags along their line, so that none covers another or leaves the sheet.
  #spread(tags) {
    const { isRightToLeft } = this.words;
    const sheet = this.node.getBoundingClientRect();
    const lineHeight = parseFloat(getComputedStyle(this.node).lineHeight);
    const measure = (tag) => {
      const { left, right, bottom, width } = tag.getBoundingClientRect();
      return { tag, width, from: isRightToLeft ? sheet.right - right : left - sheet.left, line: Math.floor((bottom - sheet.top) / lineHeight) };
    };
    const places = tags.map((tag) => (tag.place ??= measure(tag))); // before it is ever moved
    for (const line of Map.groupBy(places, (place) => place.line).values()) {
      let free = -Infinity;
      for (const place of line.sort((a, b) => a.from - b.from)) {
        place.to = Math.max(place.from, free);
        free = place.to + place.width + TAG_GAP_PX;
      }
      let limit = sheet.width + OVERHANG_PX;
      for (const { tag, width, from, to } of line.reverse()) {
        const start = Math.min(to, limit - width);
        tag.style.marginInlineStart = start === from ? "" : `${start - from}px`;
        limit = start - TAG_GAP_PX;
      }
    }
  }

  #boxes(span, look, room) {
    return this.#rectangles(span).map(({ x, y, width, height }) => {
      const box = element("span", { className: isGap(span) ? `${look} caret` : look });
      Object.assign(box.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height + room}px` });
      return box;
    });
  }

  // One for each line that the span touches, relative to the passage.
  #rectangles(span) {
    const key = spanKey(span);
    if (!this.measured.has(key)) this.measured.set(key, isGap(span) ? this.#measureGap(span) : this.#measure(span));
    return this.measured.get(key);
  }

  #measure({ start, end }) {
    range.setStart(this.node.firstChild, this.words.units[start]);
    range.setEnd(this.node.firstChild, this.words.units[end]);
    const origin = this.node.getBoundingClientRect();
    // A line can come in pieces, such as its words and the space at which it wraps, or runs in two directions.
    const lines = [];
    for (const { x, y, width, height } of [...range.getClientRects()].filter((piece) => piece.width > 0)) {
      const [piece, line] = [{ x: x - origin.x, y: y - origin.y, width, height }, lines.at(-1)];
      const touches = line?.y === piece.y && piece.x < line.x + line.width + 1 && line.x < piece.x + width + 1;
      if (touches) Object.assign(line, { x: Math.min(line.x, piece.x), width: line.width + width });
      else lines.push(piece);
    }
    // The first box carries the tag, so it is the one at which a reader starts.
    return this.words.isRightToLeft ? lines.sort((a, b) => a.y - b.y || b.x - a.x) : lines;
  }

  // An empty range at the start of a line may be reported on the line before, so this measures a neighbour.
  #measureGap({ start }) {
    const { tokens, isRightToLeft } = this.words;
    const next = tokens[bisect(tokens.length, (index) => tokens[index].end > start)];
    const box = next ? this.#measure({ start, end: next.end })[0] : this.#measure(tokens.at(-1)).at(-1);
    if (!box) return [];
    const room = next && this.words.text({ start: start - 1, end: start }).trim() ? 0 : BEFORE_WORD_PX;
    const isOnTheRight = Boolean(next) === isRightToLeft;
    return [{ ...box, x: isOnTheRight ? box.x + box.width + room : box.x - room, width: 0 }];
  }

  #forgetPlaces() {
    this.measured = new Map();
    this.layer.replaceChildren();
  }

  #redraw() {
    this.#forgetPlaces();
    this.draw(this.spans);
    this.select(this.selection, this.entity);
  }
}
