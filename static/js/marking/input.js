// Keys, buttons and pointers. A command's keys are the aria-keyshortcuts of its button, so the two cannot differ.

import { byId } from "./dom.js";
import { Entities } from "./entities.js";
import { isGap, sameSpan } from "./marks.js";

// A touch screen's stand-in for Alt.
const isByLetter = () => byId("by-letter").ariaPressed === "true";

// `commands` adds to the shared ones; a button names its command in data-command.
export function connect(editor, commands) {
  const entities = new Entities(editor);
  const all = {
    mark: ({ dataset }) => editor.mark(dataset.role),
    gap: () => editor.markGap(),
    remove: () => editor.remove(),
    repeats: () => editor.markRepeats(),
    next: () => editor.step(1),
    nextWithoutRole: () => editor.step(1, editor.withoutRole),
    previous: () => editor.step(-1),
    wordLeft: () => movement(editor, "ArrowLeft")(),
    wordRight: () => movement(editor, "ArrowRight")(),
    shorter: () => editor.select(editor.words.nudged(editor.selection, "end", -1, isByLetter())),
    longer: () => editor.select(editor.words.nudged(editor.selection, "end", 1, isByLetter())),
    byLetter: (button) => (button.ariaPressed = !isByLetter()),
    undo: () => editor.undo(),
    redo: () => editor.redo(),
    ...entities.commands,
    ...commands,
  };
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-command]");
    if (!button || !editor.words || editor.isPaused) return;
    editor.focus();
    all[button.dataset.command](button);
  });
  document.addEventListener("keydown", (event) => editor.words && onKey(editor, entities, event));
  followPointer(editor);
}

function onKey(editor, entities, event) {
  const { target } = event;
  const isInText = target === editor.passage.node || target === document.body;
  if (byId("bench").hidden || document.querySelector("dialog[open]") || !(isInText || target.closest("#bench"))) return;
  if (!isInText && event.key === "Enter") return; // it presses the button that has the focus
  const keys = nameOf(event);
  if (entities.continuesNumber(keys)) return event.preventDefault();
  const button = [...document.querySelectorAll(`#bench [aria-keyshortcuts~="${CSS.escape(keys)}"]`)].find((button) => !button.closest("[hidden]"));
  const move = isInText && movement(editor, keys);
  if (!button && /^[1-9]$/.test(keys) && editor.entity && !editor.isPaused) return entities.giveByNumber(keys);
  if (!button && !move) return;
  event.preventDefault();
  if (move) move();
  else if (!event.repeat || "repeats" in button.dataset) button.click();
}

function nameOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // Digits, and the other keys of a keyboard without Latin letters, go by where the key is.
  const latin = { Comma: ",", Period: "." }[code] ?? (code.startsWith("Key") && code.at(-1));
  const byPlace = code.startsWith("Digit") ? code.at(-1) : /[^ -~]/.test(key) && latin;
  const name = byPlace || (key.length === 1 ? key.toUpperCase() : key);
  const isShifted = shiftKey && /^[A-Z]/.test(name);
  return [(ctrlKey || metaKey) && "Control", altKey && "Alt", isShifted && "Shift", name].filter(Boolean).join("+");
}

function movement(editor, keys) {
  const { words, passage, selection } = editor;
  // An arrow moves the way that it points, so in right-to-left text the left one goes forward.
  const [back, forward] = words.isRightToLeft ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  const sentence = words.sentenceAt(selection.start);
  const nudge = (edge, step, byCharacter) => editor.select(words.nudged(selection, edge, step, byCharacter), edge);
  return {
    [forward]: () => editor.select(words.wordAfter(selection.end)),
    [back]: () => editor.select(words.wordBefore(selection.start)),
    ArrowDown: () => editor.select(passage.wordPast(selection, 1)),
    ArrowUp: () => editor.select(passage.wordPast(selection, -1)),
    Home: () => editor.select(words.words[0]),
    End: () => editor.select(words.words.at(-1)),
    ".": () => editor.select(words.wordAfter(sentence.end)),
    ",": () => editor.select(words.wordAfter(words.sentenceAt(words.wordBefore(selection.start)?.start ?? 0).start)),
    [`Shift+${forward}`]: () => extend(editor, 1),
    [`Shift+${back}`]: () => extend(editor, -1),
    [`Alt+${forward}`]: () => nudge("start", 1, true),
    [`Alt+${back}`]: () => nudge("start", -1, true),
    [`Alt+Shift+${forward}`]: () => nudge("end", 1, true),
    [`Alt+Shift+${back}`]: () => nudge("end", -1, true),
    R: () => editor.say(words.text(sentence)),
  }[keys];
}

// As in a word processor: the moving end shrinks the selection to one word, and then the other end grows.
function extend(editor, step) {
  const otherEdge = editor.edge === "end" ? "start" : "end";
  const isGrowing = (edge) => step > 0 === (edge === "end");
  const moved = editor.words.nudged(editor.selection, editor.edge, step);
  if (moved || isGrowing(editor.edge)) editor.select(moved, editor.edge);
  else editor.select(editor.words.nudged(editor.selection, otherEdge, step), otherEdge);
}

// A click selects the mark under it, and a second click the word. A drag, or a click with Shift, selects a stretch.
function followPointer(editor) {
  const { passage } = editor;
  let anchor = null;
  let latest = null;
  let before = null;
  const byCharacter = (event) => event.altKey || isByLetter();
  const stretchTo = (part) => {
    const span = { start: Math.min(anchor.start, part.start), end: Math.max(anchor.end, part.end) };
    editor.pointAt(span, part.start < anchor.start ? "start" : "end");
  };
  passage.node.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    editor.focus();
    passage.node.setPointerCapture(event.pointerId);
    const [gap, part] = [passage.gapAt(event), passage.partAt(event, byCharacter(event))];
    if (!part) return;
    anchor = event.shiftKey && !isGap(editor.selection) ? editor.selection : part;
    [latest, before] = [part, editor.selection];
    const around = !byCharacter(event) && editor.spanAround(part);
    if (event.shiftKey) stretchTo(part);
    else editor.pointAt(gap ?? (around && !sameSpan(around, editor.selection) ? around : part));
  });
  passage.node.addEventListener("pointermove", (event) => {
    const part = anchor && passage.partAt(event, byCharacter(event));
    if (part && !sameSpan(part, latest)) stretchTo((latest = part));
  });
  // The finger was only scrolling.
  passage.node.addEventListener("pointercancel", () => before && editor.pointAt(before));
  passage.node.addEventListener("lostpointercapture", () => (anchor = null));
}
