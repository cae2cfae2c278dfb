// Spans and marks are plain records, {start, end} in code points. One of no width is a non-realised reference, or gap.

export const isGap = (span) => span.start === span.end;
export const sameSpan = (a, b) => a.start === b.start && a.end === b.end;
export const sameMark = (a, b) => sameSpan(a, b) && a.role === b.role && (a.entity || "") === (b.entity || "");
export const overlaps = (a, b) => sameSpan(a, b) || (a.start < b.end && b.start < a.end);
export const contains = (outer, inner) => overlaps(outer, inner) && outer.start <= inner.start && inner.end <= outer.end;
export const crosses = (a, b) => overlaps(a, b) && !contains(a, b) && !contains(b, a);

// Marks may nest, but may neither cross nor repeat a span. Gaps in different roles may share a place.
export const clashes = (a, b) => crosses(a, b) || (sameSpan(a, b) && !(isGap(a) && a.role && b.role && a.role !== b.role));

export const readingOrder = (a, b) => a.start - b.start || isGap(b) - isGap(a) || b.end - a.end;
export const inOrder = (spans) => spans.toSorted(readingOrder);

export const spanKey = ({ start, end }) => `${start}-${end}`;

// Each of several gaps in one place gets a key of its own.
export function bySpan(spans) {
  const keyed = new Map();
  for (const span of spans) {
    let key = spanKey(span);
    while (keyed.has(key)) key += "+";
    keyed.set(key, span);
  }
  return keyed;
}

// The first index below `length` that passes the test, which every later one must pass too.
export function bisect(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Each span in reading order, with the earlier spans that overlap it. This takes one pass, however many there are.
export function* nested(spans) {
  let open = [];
  for (const span of inOrder(spans)) {
    open = open.filter((earlier) => overlaps(earlier, span));
    yield [span, open];
    open = [...open, span];
  }
}

// The spans that clash with none of these marks.
export function fitting(spans, marks) {
  const clashing = new Set();
  for (const [span, earlier] of nested([...marks.map(({ start, end, role }) => ({ start, end, role, isMark: true })), ...spans])) {
    for (const other of earlier) {
      if (other.isMark !== span.isMark && clashes(other, span)) clashing.add(span.isMark ? other : span);
    }
  }
  return spans.filter((span) => !clashing.has(span));
}

export const combined = (marks, others) => [...marks, ...fitting(others, marks)];

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
