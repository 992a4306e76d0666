// The parts that pages share.
import { h, icon, swap } from "./dom.js";
import { count, sentence } from "./words.js";

let lastId = 0;
export const newId = () => `id${++lastId}`;

export const heading = (title, ...rest) => h("div.heading", h("h1", title), rest);
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const empty = (title, ...advice) => h("div.empty", h("strong", title), advice.length > 0 && h("p", advice));
export const note = (...text) => h("p.note", text);
export const facts = (pairs) => h("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) => h("div", h("dt", name), h("dd", value))));
export const labelled = (label, control) => h("label.field", h("span", label), control);
export const plainText = (label, text) => h("pre.text", { tabindex: 0, role: "region", "aria-label": label, "data-key": label }, text);

export function button(label, iconName, onclick, kind = "") {
  return h("button.button", { type: "button", class: kind, "data-key": label, onclick }, iconName && icon(iconName), label);
}

export function select(options, chosen, onChange) {
  const element = h("select", { onchange: () => onChange(element.value) }, options.map(([value, text]) => h("option", { value }, text)));
  element.value = chosen;
  return element;
}

// problem shows a failure as it is worded, since its first word may be a name. Place, if given, says where in a script it is.
export function problem(error, place) {
  const kind = error.kind && error.kind !== "error" ? `${error.kind}: ` : "";
  return h("div.problem", { role: "alert" }, h("p", place, h("strong", kind + error.message)), error.hint && h("pre", error.hint.trim()));
}

// toneOf sorts the states of Hadoop's jobs, Oozie's and sengi's own into a few colours.
export function toneOf(state) {
  if (/^(SUCCEEDED|OK|ENABLED|UP)$/.test(state)) return "good";
  if (/FAILED|ERROR|TIMEDOUT/.test(state)) return "bad";
  if (/^(RUNNING|USER_RETRY)/.test(state)) return "busy";
  return /KILLED|CANCELLED|SUSPENDED|PAUSED/.test(state) ? "halted" : "idle";
}

export const badge = (state) => h(`span.badge.${toneOf(state)}`, sentence(state.toLowerCase().replace("witherror", " with error").replace("_", " ")));

// tabs is a list of them, which the arrow keys move through. Its choose method marks one, and tells onChoice.
export function tabs(label, names, onChoice, kind = "underlined") {
  const keys = Object.keys(names);
  const list = h(`div.tabs.${kind}`, { role: "tablist", "aria-label": label }, keys.map((key) => h("button", { role: "tab", "data-tab": key, onclick: () => list.choose(key) }, names[key])));
  list.choose = (key) => {
    list.chosen = key;
    for (const tab of list.children) {
      tab.ariaSelected = tab.dataset.tab === key;
      tab.tabIndex = tab.dataset.tab === key ? 0 : -1;
    }
    onChoice(key);
  };
  list.addEventListener("keydown", (event) => {
    const at = keys.indexOf(list.chosen);
    const next = { ArrowLeft: at + keys.length - 1, ArrowRight: at + 1, Home: 0, End: keys.length - 1 }[event.key] % keys.length;
    if (next >= 0) {
      event.preventDefault();
      list.choose(keys[next]);
      list.children[next].focus();
    }
  });
  return list;
}

// pageLength is the server's, for lists.
export const pageLength = 200;

// pager says which items are shown, and calls go with the first of another page. It is nothing if all fit on one.
export function pager({ from, shown, total, length = pageLength }, go) {
  const step = (label, iconName, to, disabled) =>
    h("button.button.square", { "aria-label": label, title: label, "data-key": label, "aria-disabled": disabled, onclick: () => disabled || go(to) }, icon(iconName));
  return (from > 0 || shown < total) && h("div.pager",
    h("span", { role: "status" }, `${count(from + 1)}–${count(from + shown)} of ${count(total)}`),
    step("Previous page", "previous", Math.max(from - length, 0), from === 0),
    step("Next page", "next", from + shown, from + shown >= total));
}

// filterBox calls onChange once the typing pauses.
export function filterBox(label, onChange) {
  let timer;
  const box = h("input.filter", { type: "search", placeholder: label, "aria-label": label, spellcheck: "false" });
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => onChange(box.value), 200);
  });
  return box;
}

// ask opens a dialog. It gives false if that is dismissed, and else true, or what was typed if there is a field.
export function ask({ title, text, field, verb, isDangerous }) {
  const input = field && h("input", { spellcheck: "false", onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), dialog.close("yes")) });
  const id = newId();
  const dialog = h("dialog", { "aria-labelledby": id }, h("h2", { id }, title), text && h("p", text), input && labelled(field, input),
    h("div.actions", button("Cancel", null, () => dialog.close()), button(verb, null, () => dialog.close("yes"), isDangerous ? "danger" : "primary")));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes" && (input ? input.value : true));
  }));
}

// loader returns a function that fetches, and draws the answer or the failure in an element. Only its latest call counts.
// With every, it goes on fetching at that interval while the page is in sight, and draws again what has changed.
export function loader(element, signal, fetchData, draw, every) {
  let calls = 0, drawn, timer;
  signal.addEventListener("abort", () => clearTimeout(timer));
  const slow = () => element.hasChildNodes() || swap(element, note("Loading…"));
  async function load() {
    const call = ++calls, waiting = setTimeout(slow, 300);
    clearTimeout(timer);
    const isCurrent = () => call === calls && !signal.aborted;
    function show(gist, make) {
      if (!isCurrent() || (every && gist === drawn)) return;
      swap(element, make());
      drawn = gist;
    }
    try {
      const data = await fetchData();
      show(every && JSON.stringify(data), () => draw(data));
    } catch (error) {
      show(error.message, () => problem(error));
    }
    clearTimeout(waiting);
    if (every && isCurrent()) timer = setTimeout(function again() {
      if (document.hidden) timer = setTimeout(again, every);
      else load();
    }, every);
  }
  load();
  return load;
}
