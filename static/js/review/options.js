// The dialog for a mark's referential type, and the options that it gets in a choice study.

import { ask, byId, element } from "../marking/dom.js";
import { isGap, sameSpan } from "../marking/marks.js";
import { request, trouble } from "../marking/server.js";

const TYPES = ["name", "common", "pronoun"];
const EMPTY = "_";

byId("add-option").addEventListener("click", () => {
  byId("options").append(row({ text: "", type: "name" }));
  byId("options").lastChild.firstChild.focus();
});

export async function editOptions(editor, url) {
  const mark = editor.selectedMark;
  if (!mark) return editor.say("Select a mark first.", true);
  const answer = await request("POST", url, { mentions: editor.marks });
  if (answer.status !== 200) return editor.say(trouble(answer), true);
  const { type, options } = answer.data.mentions.find((filled) => sameSpan(filled, mark));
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
  const fields = { type: byId("type").value, options: choice === "generate" ? undefined : edited };
  editor.amend(mark, fields, `${editor.words.quoted(mark)} has the type ${fields.type}.`);
}

const choices = (types, chosen) => types.map((type) => new Option(type, type, false, type === chosen));

function row(option) {
  const remove = () => {
    item.remove();
    byId("add-option").focus();
  };
  const item = element(
    "li",
    { option },
    element("input", { value: option.text, maxLength: 2000, ariaLabel: "Expression" }),
    element("select", { ariaLabel: "Its type" }, ...choices(option.type === "empty" ? ["empty", ...TYPES] : TYPES, option.type)),
    element("button", { type: "button", className: "small", onclick: remove, ariaLabel: `Remove ${option.text}` }, "Remove"),
  );
  return item;
}

// An option keeps the attributes that its file gave it.
function typedOptions() {
  const typed = [...byId("options").children].map(({ option, children: [input, select] }) => {
    const text = input.value.trim();
    return { ...option, text, type: text === EMPTY ? "empty" : select.value.replace("empty", "") };
  });
  return typed.filter(({ text }) => text);
}
