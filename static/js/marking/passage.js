// Draws marks on a layer behind the text. The text is one untouched node, so marking cannot move it.

import { byId, element } from "./dom.js";
import { contains, isGap, sameSpan } from "./marks.js";

const NESTING_PX = 4;
const TAG_PX = 16;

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
    this.measured = new Map();
  }

  // Each span has a `look`, which is its classes, and a `tag` to write above it.
  draw(spans) {
    this.spans = spans;
    this.gaps = [];
    const boxes = [];
    spans.forEach((span, index) => {
      const room = NESTING_PX * Math.min(2, spans.filter((inner) => !isGap(inner) && contains(span, inner)).length - 1);
      const own = this.#boxes(span, `box ${span.look}`, Math.max(room, 0));
      if (!own.length) return;
      const before = spans.slice(0, index).filter((other) => other.start === span.start).length;
      const tag = element("b", {}, span.tag);
      tag.style.marginLeft = `${before * TAG_PX}px`;
      own[0].append(tag);
      if (isGap(span)) this.gaps.push([span, tag]);
      boxes.push(...own);
    });
    this.layer.replaceChildren(...boxes);
  }

  select(span) {
    this.selection = span;
    const look = this.spans.some((drawn) => sameSpan(drawn, span)) ? "selected" : "selected bare";
    this.cursor.replaceChildren(...this.#boxes(span, look, 0));
  }

  reveal() {
    this.cursor.lastChild?.scrollIntoView({ block: "nearest" });
  }

  gapAt({ clientX, clientY }) {
    const isHit = ({ left, right, top, bottom }) => left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
    return this.gaps.find(([, tag]) => [tag, tag.parentNode].some((part) => isHit(part.getBoundingClientRect())))?.[0];
  }

  // The word nearest to a pointer, or the character.
  partAt({ clientX, clientY }, byCharacter) {
    const origin = this.node.getBoundingClientRect();
    const point = [clientX - origin.left, clientY - origin.top];
    const token = this.#nearest(this.words.tokens, ...point);
    return byCharacter ? this.#nearest(this.words.characters(token), ...point) : token;
  }

  // The word on the line above (-1) or below (1).
  wordPast(span, step) {
    const from = this.#rectangles(span).at(step < 0 ? 0 : -1);
    const beyond = this.words.words.filter((word) => step * ((this.#rectangles(word)[0]?.y ?? from.y) - from.y) > from.height / 2);
    return this.#nearest(beyond, from.x + from.width / 2, from.y + from.height / 2);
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

  #boxes(span, look, room) {
    return this.#rectangles(span).map(({ x, y, width, height }) => {
      const box = element("span", { className: isGap(span) ? `${look} caret` : look });
      Object.assign(box.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height + room}px` });
      return box;
    });
  }

  // One for each line that the span touches, relative to the passage.
  #rectangles(span) {
    const key = `${span.start}-${span.end}`;
    if (!this.measured.has(key)) this.measured.set(key, isGap(span) ? this.#measureGap(span) : this.#measure(span));
    return this.measured.get(key);
  }

  #measure({ start, end }) {
    const range = new Range();
    range.setStart(this.node.firstChild, this.words.units[start]);
    range.setEnd(this.node.firstChild, this.words.units[end]);
    const origin = this.node.getBoundingClientRect();
    // A line can come in pieces, such as its words and then the space at which it wraps.
    const lines = [];
    for (const { x, y, width, height } of [...range.getClientRects()].filter((piece) => piece.width > 0)) {
      const [piece, line] = [{ x: x - origin.x, y: y - origin.y, width, height }, lines.at(-1)];
      if (line?.y === piece.y && Math.abs(line.x + line.width - piece.x) < 1) line.width += width;
      else lines.push(piece);
    }
    return lines;
  }

  // An empty range at the start of a line may be reported on the line before, so this measures a neighbour.
  #measureGap({ start }) {
    const next = this.words.tokens.find((token) => token.end > start);
    if (next) return this.#measure({ start, end: next.end }).slice(0, 1).map((box) => ({ ...box, width: 0 }));
    return this.#measure(this.words.tokens.at(-1)).slice(-1).map((box) => ({ ...box, x: box.x + box.width, width: 0 }));
  }

  #redraw() {
    this.measured = new Map();
    this.draw(this.spans);
    this.select(this.selection);
  }
}
