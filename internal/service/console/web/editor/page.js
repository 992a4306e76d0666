// The editor: a draft for each language, its runs, and their output. It is made once, so that it outlasts visits to other pages.
import { awaitRun, post } from "../api.js";
import { h, stored, swap } from "../dom.js";
import { badge, button, empty, heading, note, plainText, problem, tabs } from "../widgets.js";
import { duration, languages } from "../words.js";
import { Code } from "./code.js";
import { addCompletion } from "./completion.js";
import { dataflow } from "./dataflow.js";
import { example } from "./examples.js";
import { loadKeywords } from "./highlight.js";
import { results } from "./results.js";

const command = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";

let editor, waiting;

export default function page(element) {
  editor ??= new Editor();
  element.append(...editor.parts);
  loadKeywords().then(() => editor.code.draw(), () => {});
  if (waiting) editor.receive(waiting);
  waiting = null;
}

// openInEditor adds a script to a language's draft, and shows a past run of it if there is an id.
export function openInEditor(language, script, id) {
  waiting = { language, script, id };
  location.hash = "#/editor";
}

class Editor {
  code = new Code();
  // desks has, for each language, its latest run of any kind, its latest plain run and trace, and the tab that it was on.
  #desks = Object.fromEntries(Object.keys(languages).map((language) => [language, { tab: "table" }]));
  #tracedRows = 100_000;
  #shown = new AbortController();

  #languages = tabs("Language", languages, (language) => this.#open(language), "segmented");
  #tabs = tabs("Output", { table: "Table", chart: "Chart", dataflow: "Dataflow", messages: "Messages" }, (tab) => this.#drawOutput(tab));
  #runButton = button("Run", "run", () => this.#start(false), "primary");
  #traceButton = button("Dataflow", "workflows", () => this.#start(true));
  #cancelButton = button("Cancel", "stop", () => this.#cancel(), "danger");
  #status = h("div.status", h("span", { role: "status" }), h("span.clock"));
  #trouble = h("div.trouble");
  #panel = h("div.panel", { role: "tabpanel" });

  parts = [
    heading("Editor", this.#languages, h("div.actions", h("kbd", `${command}+Enter`), this.#cancelButton, this.#traceButton, this.#runButton)),
    h("section.card.script", this.code.element),
    this.#trouble,
    h("section.card.output", { "aria-label": "Output" }, h("div.bar", this.#tabs, this.#status), this.#panel),
  ];

  constructor() {
    const { area } = this.code;
    addCompletion(this.code);
    area.addEventListener("input", () => {
      if (!stored.set(`draft.${this.code.language}`, area.value)) swap(this.#trouble, note("This browser cannot save the draft, so a reload would lose it."));
      if (!this.#desk.latest) this.#drawOutput(this.#desk.tab);
    });
    document.addEventListener("selectionchange", () => this.#drawControls());
    addEventListener("storage", () => {
      const draft = stored.get(`draft.${this.code.language}`) ?? "";
      if (draft !== area.value) this.code.show(this.code.language, draft);
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || !area.isConnected) return;
      event.preventDefault();
      this.#start(event.shiftKey);
    });
    this.#runButton.setAttribute("aria-keyshortcuts", "Control+Enter");
    this.#traceButton.setAttribute("aria-keyshortcuts", "Control+Shift+Enter");
    this.#traceButton.title = `Draw the script's steps, with their rows. It writes nothing (${command}+Shift+Enter)`;
    this.#languages.choose(Object.hasOwn(languages, stored.get("language")) ? stored.get("language") : "pig");
    for (const language of Object.keys(languages)) {
      // The server may have forgotten it.
      if (stored.get(`run.${language}`)) this.#follow(language, stored.get(`run.${language}`)).catch(() => {});
    }
  }

  get #desk() {
    return this.#desks[this.code.language];
  }

  #open(language) {
    stored.set("language", language);
    this.code.show(language, stored.get(`draft.${language}`) ?? "");
    this.code.area.ariaLabel = `${languages[language]} script`;
    this.code.area.placeholder = `Write ${languages[language]} here. Ctrl+Space suggests words.`;
    this.#draw();
  }

  receive({ language, script, id }) {
    this.#languages.choose(language);
    const { area } = this.code, text = script.trim();
    if (!area.value.includes(text)) this.code.type(`${area.value.trim() && "\n\n"}${text}\n`, area.value.trimEnd().length, area.value.length);
    const start = area.value.lastIndexOf(text);
    area.focus();
    if (area.value.trim() !== text) area.setSelectionRange(start, start + text.length);
    this.code.mark({ line: area.value.slice(0, start).split("\n").length });
    if (id) this.#follow(language, id).catch((error) => swap(this.#trouble, problem(error)));
  }

  // script is the selection, if there is one, with blanks before it that keep its lines and columns.
  #script() {
    const { value, selectionStart, selectionEnd } = this.code.area;
    if (!this.#hasSelection()) return value;
    const lines = value.slice(0, selectionStart).split("\n");
    return "\n".repeat(lines.length - 1) + " ".repeat(lines.at(-1).length) + value.slice(selectionStart, selectionEnd);
  }

  #hasSelection() {
    const { value, selectionStart, selectionEnd } = this.code.area;
    return value.slice(selectionStart, selectionEnd).trim() !== "";
  }

  async #start(isTrace) {
    const { language, area } = this.code, desk = this.#desk, script = this.#script();
    if (desk.latest?.state === "RUNNING" || !script.trim()) return area.focus();
    Object.assign(desk, { latest: { state: "RUNNING", milliseconds: 0 }, text: area.value, awaited: null, isCancelled: false, isPart: script.trim() !== area.value.trim() });
    this.code.mark(null);
    this.#draw();
    try {
      const { id } = await post("runs", { language, script, tracedRows: isTrace ? this.#tracedRows : 0 });
      if (desk.isCancelled) await post(`runs/${id}/cancel`);
      await this.#follow(language, id, desk.text);
    } catch (error) {
      desk.latest = { state: "FAILED", problem: error };
      this.#draw();
    }
  }

  #cancel() {
    this.#desk.isCancelled = true;
    if (this.#desk.awaited) post(`runs/${this.#desk.awaited}/cancel`).catch((error) => swap(this.#trouble, problem(error)));
    this.code.area.focus();
  }

  // follow shows a run until it ends. Text is the draft that its lines count in, if that is known.
  async #follow(language, id, text) {
    const desk = Object.assign(this.#desks[language], { awaited: id, text });
    stored.set(`run.${language}`, id);
    const run = await awaitRun(id, (run) => {
      if (desk.awaited !== id) return;
      desk.latest = run;
      this.#drawControls();
      if (desk === this.#desk && desk.tab === "messages") this.#drawOutput(desk.tab);
    });
    if (desk.awaited !== id) return;
    desk.latest = desk[run.isTrace ? "trace" : "run"] = Object.assign(run, { text });
    if (run.isTrace) desk.tab = "dataflow";
    else if (!run.results?.length && run.messages) desk.tab = "messages";
    else if (desk.tab !== "chart") desk.tab = "table";
    if (desk === this.#desk) this.#draw();
  }

  #drawControls() {
    const run = this.#desk.latest, isRunning = run?.state === "RUNNING", [state, clock] = this.#status.children;
    this.#cancelButton.hidden = !isRunning;
    this.#runButton.ariaDisabled = this.#traceButton.ariaDisabled = isRunning;
    this.#runButton.lastChild.data = this.#hasSelection() ? "Run selection" : "Run";
    if (state.dataset.state !== (run?.state ?? "")) swap(state, run && badge(run.state === "KILLED" ? "CANCELLED" : run.state));
    state.dataset.state = run?.state ?? "";
    clock.textContent = run?.milliseconds ? duration(run.milliseconds) : "";
  }

  #draw() {
    const { latest, text, isPart } = this.#desk, mistake = latest?.problem;
    const isHere = mistake?.file === "script" && mistake.line > 0 && text === this.code.area.value;
    const place = isHere ? h("button.place", { onclick: () => this.code.goTo({ ...mistake, end: mistake.start }) }, `Line ${mistake.line}`)
      : mistake?.file && h("span.place", mistake.line ? `${mistake.file}:${mistake.line}` : mistake.file);
    swap(this.#trouble, mistake && problem(mistake, place), isHere && isPart && note("Only the selection ran, in a new session. Select the statements that it needs too."));
    if (isHere) this.code.mark(mistake);
    this.#drawControls();
    this.#tabs.choose(this.#desk.tab);
  }

  #drawOutput(tab) {
    this.#shown.abort();
    this.#shown = new AbortController();
    const desk = Object.assign(this.#desk, { tab }), isRunning = desk.latest?.state === "RUNNING";
    this.#panel.ariaLabel = tab;
    this.#tabs.lastChild.classList.toggle("has-news", Boolean(desk.latest?.messages));
    if (!desk.latest?.problem) this.code.mark(null);
    if (tab === "messages") return swap(this.#panel, desk.latest?.messages ? plainText("Messages", desk.latest.messages) : empty("No messages", "Warnings, and whatever else a script prints, show here."));
    if (isRunning) return swap(this.#panel, empty("Running…"));
    if (!desk.latest && !this.code.area.value.trim()) return swap(this.#panel, this.#welcome());
    swap(this.#panel, tab === "dataflow" ? this.#dataflow(desk.trace) : results(desk.run, tab, this.#shown.signal));
  }

  #dataflow(trace) {
    return dataflow(trace, {
      isStale: trace?.text !== undefined && trace.text !== this.code.area.value,
      onStep: (step) => trace.text === this.code.area.value && !this.#desk.latest.problem && this.code.mark(step.file === "script" ? { line: step.line } : null),
      redraw: (rows = this.#tracedRows) => {
        this.#tracedRows = rows;
        this.#start(true);
      },
    });
  }

  #welcome() {
    const { language } = this.code;
    const start = () => example(language).then((script) => this.receive({ language, script }), (error) => swap(this.#trouble, problem(error)));
    const box = empty("Write a script, or start from an example", `The example saves a small file, example/sightings.csv, in your folder${language === "hive" ? ", and makes a table of it" : ""}.`);
    box.append(button(`Try a ${languages[language]} example`, null, start));
    return box;
  }
}
