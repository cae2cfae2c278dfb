// Spans and marks are plain records, {start, end} in code points. One of no width is a non-realised subject.

export const isGap = (span) => span.start === span.end;
export const sameSpan = (a, b) => a.start === b.start && a.end === b.end;
export const sameMark = (a, b) => sameSpan(a, b) && a.role === b.role;
export const overlaps = (a, b) => sameSpan(a, b) || (a.start < b.end && b.start < a.end);
export const contains = (outer, inner) => overlaps(outer, inner) && outer.start <= inner.start && inner.end <= outer.end;
export const crosses = (a, b) => overlaps(a, b) && !contains(a, b) && !contains(b, a);

// Marks may nest, but may neither cross nor repeat a span.
export const clashes = (a, b) => sameSpan(a, b) || crosses(a, b);

export const readingOrder = (a, b) => a.start - b.start || isGap(b) - isGap(a) || b.end - a.end;
export const inOrder = (spans) => spans.toSorted(readingOrder);

export const fitting = (spans, marks) => spans.filter((span) => !marks.some((mark) => clashes(mark, span)));
export const combined = (marks, others) => [...marks, ...fitting(others, marks)];

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
