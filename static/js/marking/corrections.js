// Carries marks that only this browser has over a correction of their text. The server says where they go.

import { clashes, inOrder, isGap, nested, spanKey } from "./marks.js";
import { isPassing, request } from "./server.js";

const RETRY_MS = 3000;

// Names a body. The twin is in annotate/corpus/correcting.py.
export const checksum = (body) => [...body].reduce((sum, character) => (Math.imul(sum, 31) + character.codePointAt(0)) | 0, 0);

export class Correction {
  // From the body with the checksum `old` to `body`, for these spans. It waits for the network. Null if the server refuses.
  static async of(url, old, body, spans) {
    const asked = [...new Map(spans.map(({ start, end }) => [spanKey({ start, end }), [start, end]]))];
    for (;;) {
      const { status, data } = await request("POST", url, { old, new: checksum(body), spans: asked.map(([, span]) => span) });
      if (status === 200) return new Correction(new Map(asked.map(([key], index) => [key, data.spans[index]])));
      if (!isPassing(status)) return null;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }

  // For each span its new [start, end], or else the words that it was on.
  constructor(places) {
    this.places = places;
  }

  moved(mark) {
    const place = this.places.get(spanKey(mark));
    if (!Array.isArray(place)) return null;
    const [start, end] = place;
    return { ...mark, start, end, head: end - start === mark.end - mark.start ? mark.head : undefined };
  }

  // One person's marks on the new body, less those whose words have changed.
  carried(marks) {
    const moved = inOrder(marks.map((mark) => this.moved(mark)).filter(Boolean));
    const fits = ([mark, earlier]) => isGap(mark) || !earlier.some((other) => clashes(mark, other));
    return [...nested(moved)].filter(fits).map(([mark]) => mark);
  }

  // What to tell the person whose unsaved marks these are.
  news(marks) {
    const quoted = (mark) => (isGap(mark) ? "a ∅" : `“${this.places.get(spanKey(mark))}”`);
    const lost = marks.filter((mark) => !this.moved(mark)).map(quoted);
    const but = lost.length ? `, but for ${lost.join(", ")}, whose words have changed` : "";
    return `A researcher has corrected this text. Your marks have moved with it${but}.`;
  }
}
