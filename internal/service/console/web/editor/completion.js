// Suggests words while the user types, or on Ctrl+Space. Tab takes one, and so does Enter once one has been picked.
import { post } from "../api.js";
import { h } from "../dom.js";

const pause = 120;

export function addCompletion(code) {
  const { area } = code, list = h("ul.choices", { id: "choices", role: "listbox", "aria-label": "Suggestions", hidden: true });
  let offer, picked = -1, timer, request, isTaking = false;
  area.setAttribute("aria-autocomplete", "list");
  area.setAttribute("aria-controls", list.id);
  code.element.append(list);

  function close() {
    clearTimeout(timer);
    request?.abort();
    offer = null;
    list.hidden = true;
    area.removeAttribute("aria-activedescendant");
  }

  function pick(place) {
    picked = place;
    [...list.children].forEach((item, i) => (item.ariaSelected = i === place));
    list.children[place]?.scrollIntoView({ block: "nearest" });
    if (place >= 0) area.setAttribute("aria-activedescendant", `choice${place}`);
  }

  function take(place) {
    const { word, choices, end } = offer;
    isTaking = true;
    code.type(choices[place], end - word.length, end);
    isTaking = false;
  }

  async function open(isAsked) {
    close();
    request = new AbortController();
    const end = area.selectionEnd, asked = { language: code.language, before: area.value.slice(0, end), after: area.value.slice(end, end + 10_000) };
    // Suggestions that fail are not worth a message.
    const { word, choices } = await post("complete", asked, request.signal).catch(() => ({}));
    if (!choices?.some((choice) => choice !== word) || area.selectionEnd !== end) return;
    offer = { word, choices, end };
    list.replaceChildren(...choices.map((choice, i) => h("li", { id: `choice${i}`, role: "option", onclick: () => take(i) }, h("b", choice.slice(0, word.length)), choice.slice(word.length))));
    list.hidden = false;
    const { left, top } = code.pointAt(end - word.length);
    Object.assign(list.style, { left: `${Math.min(left, innerWidth - list.offsetWidth)}px`, top: `${top}px` });
    pick(isAsked ? 0 : -1);
  }

  area.addEventListener("input", (event) => {
    close();
    const typed = area.value.slice(Math.max(area.selectionEnd - 2, 0), area.selectionEnd);
    if (!isTaking && event.data?.length === 1 && /[A-Za-z_]\w$|\/$/.test(typed)) timer = setTimeout(open, pause);
  });
  area.addEventListener("keydown", (event) => {
    const length = offer?.choices.length, isPlain = !event.ctrlKey && !event.metaKey && !event.shiftKey;
    if (event.ctrlKey && event.code === "Space") open(true);
    else if (offer && event.key === "ArrowDown") pick((picked + 1) % length);
    else if (offer && event.key === "ArrowUp") pick((Math.max(picked, 0) + length - 1) % length);
    else if (offer && isPlain && (event.key === "Tab" || (event.key === "Enter" && picked >= 0))) take(Math.max(picked, 0));
    else return /^(Escape|Enter|Arrow|Home|End|Page)/.test(event.key) && close();
    event.preventDefault();
  }, { capture: true });
  list.addEventListener("mousedown", (event) => event.preventDefault());
  area.addEventListener("blur", close);
  area.addEventListener("mousedown", close);
  code.element.addEventListener("scroll", () => offer && close());
}
