// Notes that text was pasted or dropped into a continuation. The input event gets the note into the page's draft.

const { continuation, pasted } = document.getElementById("continuation").form.elements;

continuation.addEventListener("input", ({ inputType = "" }) => {
  if (!/^insertFrom(Paste|Drop|Yank)/.test(inputType)) return;
  pasted.value = "1";
  pasted.dispatchEvent(new Event("input", { bubbles: true }));
});
