// The script's box: a real textarea, so that undo, input methods and screen readers work, over a coloured copy of its text.
import { h } from "../dom.js";
import { highlight } from "./highlight.js";

// A longer script is shown plain.
const mostColoured = 100_000;
const mostTypedLines = 100;

export class Code {
  area = h("textarea", { spellcheck: "false", autocapitalize: "off", autocomplete: "off", wrap: "off" });
  #copy = h("div.copy", { "aria-hidden": true });
  sheet = h("div.sheet", this.#copy, this.area);
  element = h("div.code", this.sheet);
  language = "pig";
  // drawn describes each line of the copy, so that only those that change are made again.
  #drawn = [];
  #mark = null;

  constructor() {
    this.area.addEventListener("input", () => this.mark(null));
    this.area.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.defaultPrevented || event.ctrlKey || event.metaKey || event.isComposing) return;
      const before = this.area.value.slice(0, this.area.selectionStart);
      const indent = before.slice(before.lastIndexOf("\n") + 1).match(/^[ \t]*/)[0];
      if (indent) {
        event.preventDefault();
        this.type(`\n${indent}`);
      }
    });
  }

  show(language, text) {
    this.language = language;
    this.area.value = text;
    this.area.setSelectionRange(0, 0);
    this.mark(null);
  }

  // type replaces a part of the text, by default the selection, in a way that can be undone.
  type(text, start = this.area.selectionStart, end = this.area.selectionEnd) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    // That way inserts a line at a time, which is too slow for a long text.
    if (text.split("\n").length > mostTypedLines || !document.execCommand("insertText", false, text)) {
      this.area.setRangeText(text, start, end, "end");
      this.area.dispatchEvent(new Event("input"));
    }
  }

  // mark takes null, or { line } to point at that, with { start, end, message } for a mistake in it.
  mark(place) {
    this.#mark = place;
    this.draw();
    const line = this.#copy.children[place?.line - 1], view = this.element;
    if (line && (line.offsetTop < view.scrollTop || line.offsetTop + line.offsetHeight > view.scrollTop + view.clientHeight)) {
      view.scrollTop = line.offsetTop - view.clientHeight / 2;
    }
  }

  // goTo selects a mistake.
  goTo({ line, start, end }) {
    const offset = this.area.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    this.area.setSelectionRange(offset + start, offset + end);
    this.area.focus();
  }

  draw() {
    const isPlain = this.area.value.length > mostColoured;
    this.element.classList.toggle("plain", isPlain);
    const lines = isPlain ? [] : highlight(this.language, this.area.value);
    const markOf = (i) => (this.#mark?.line === i + 1 ? this.#mark : null);
    const old = this.#drawn, now = lines.map((pieces, i) => JSON.stringify([pieces, markOf(i)]));
    let start = 0, end = 0;
    while (start < Math.min(old.length, now.length) && old[start] === now[start]) start++;
    while (start + end < Math.min(old.length, now.length) && old.at(-1 - end) === now.at(-1 - end)) end++;
    for (const line of [...this.#copy.children].slice(start, old.length - end)) line.remove();
    const changed = document.createDocumentFragment();
    for (let i = start; i < now.length - end; i++) changed.append(drawLine(lines[i], markOf(i)));
    this.#copy.insertBefore(changed, this.#copy.children[start] ?? null);
    this.#drawn = now;
    if (!isPlain) this.area.scrollTo(0, 0);
  }

  // pointAt gives the place on the screen just below an offset in the text.
  pointAt(offset) {
    const lines = this.area.value.slice(0, offset).split("\n"), line = this.#copy.children[lines.length - 1];
    if (!line) return this.area.getBoundingClientRect();
    const ruler = h("div", h("span", lines.at(-1)));
    this.#copy.append(ruler);
    const left = ruler.firstChild.getBoundingClientRect().right;
    ruler.remove();
    return { left, top: line.getBoundingClientRect().bottom };
  }
}

function drawLine(pieces, mark) {
  const spans = pieces.map(([text, kind]) => (kind ? h("span", { class: kind }, text) : text));
  if (!mark?.message) return h("div", { class: mark && "pointed" }, spans);
  const text = pieces.map(([piece]) => piece).join("");
  const underline = h("span.underline", text.slice(0, mark.start), h("u", text.slice(mark.start, mark.end) || " "));
  return h("div.mistaken", underline, spans, h("em", mark.message.split("\n")[0]));
}
