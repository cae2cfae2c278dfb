// The dialog for a mark's referential type, and the options that it gets in a choice study.

import { ask, byId, element } from "../marking/dom.js";
import { count, isGap, sameMark, sameSpan } from "../marking/marks.js";
import { request, trouble } from "../marking/server.js";

const TYPES = ["name", "common", "pronoun"];
const EMPTY = "_";

byId("add-option").addEventListener("click", () => {
  byId("options").append(row({ text: "", type: "" }));
  byId("options").lastChild.firstChild.focus();
});

export const markedUp = (editor) => ({ mentions: editor.marks, entities: editor.entity ? editor.entities : undefined });

export async function editOptions(editor, url) {
  const mark = editor.selectedMark;
  if (!mark) return editor.say("Select a mark first.", true);
  const answer = await request("POST", url, { ...markedUp(editor), at: mark.start });
  if (answer.status !== 200) return editor.say(trouble(answer), true);
  const here = answer.data.mentions.filter((filled) => sameSpan(filled, mark));
  const { type, options } = here.find((filled) => sameMark(filled, mark)) ?? here[0];
  byId("options-title").textContent = editor.words.quoted(mark);
  byId("type").replaceChildren(...choices(isGap(mark) ? ["empty"] : TYPES, type));
  byId("option-fields").hidden = !options;
  byId("nested").hidden = Boolean(options);
  byId("generate").hidden = !mark.options;
  byId("options").replaceChildren(...(options ?? []).map(row));
  const before = JSON.stringify(typedOptions());
  const choice = await ask(byId("options-dialog"));
  if (!choice) return;
  // Generated options stay unstored unless they were edited, so that they follow later changes to the marks.
  const edited = JSON.stringify(typedOptions()) === before ? mark.options : typedOptions();
  const chosenType = byId("type").value;
  const isOwn = (option) => option.text.toLowerCase() === editor.words.text(mark).toLowerCase();
  const retyped = edited?.map((option) => (isOwn(option) && chosenType !== type ? { ...option, type: chosenType } : option));
  const kept = choice === "generate" || !retyped?.length ? undefined : retyped;
  const note = kept ? count(kept.length, "option") : "generated options";
  editor.amend(mark, { type: chosenType, options: kept }, `${editor.words.quoted(mark)} has the type ${chosenType}${options ? `, and ${note}` : ""}.`);
}

const choices = (types, chosen) => types.map((type) => new Option(type || "from its words", type, false, type === chosen));

// New words get their type from the server's rule, until the reviewer picks one.
function row(option) {
  const remove = () => {
    item.remove();
    byId("add-option").focus();
  };
  const types = ["", ...TYPES, ...(option.type === "empty" ? ["empty"] : [])];
  const select = element("select", { ariaLabel: "Its type", onchange: () => (select.isPicked = true) }, ...choices(types, option.type));
  const input = element("input", { value: option.text, maxLength: 2000, dir: "auto", ariaLabel: "Expression" });
  input.oninput = () => {
    if (!select.isPicked) select.value = input.value.trim() === option.text ? option.type : "";
  };
  const button = element("button", { type: "button", className: "small", onclick: remove, ariaLabel: `Remove ${option.text}` }, "Remove");
  const item = element("li", { option }, input, select, button);
  return item;
}

// An option keeps the attributes that its file gave it for as long as it keeps its words.
function typedOptions() {
  const typed = [...byId("options").children].map(({ option, children: [input, select] }) => {
    const text = input.value.trim();
    const type = text === EMPTY ? "empty" : select.value.replace("empty", "");
    return { ...(text === option.text ? option : {}), text, type };
  });
  return typed.filter(({ text }) => text);
}
