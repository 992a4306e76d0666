// Tables: of a job's rows, and of the things that pages list.
import { get } from "./api.js";
import { h } from "./dom.js";
import { loader, note, pager } from "./widgets.js";
import { asNumber, count } from "./words.js";

const shownColumns = 200, rowsOnAPage = 100;

// visible puts a picture in place of each control character, which would else show as nothing.
export const visible = (text) => text.replace(/[\0-\x08\x0a-\x1f]/g, (c) => (c === "\n" ? "↵" : String.fromCharCode(0x2400 + c.charCodeAt(0))));

// isNumeric goes by the values, since Pig's and Jaql's columns often have no type.
export function isNumeric(columns, rows, place) {
  const values = rows.map((row) => row[place]).filter((cell) => cell != null && cell !== "");
  return !/char|string/.test(columns[place].type) && values.length > 0 && values.every((cell) => !Number.isNaN(asNumber(cell)));
}

// grid shows rows of text. First is the number of the first.
export function grid(label, { columns, rows }, first = 1) {
  columns ??= [];
  rows ??= [];
  const shown = columns.slice(0, shownColumns), kinds = shown.map((_, place) => (isNumeric(columns, rows, place) ? "number" : ""));
  const cell = (text, place) => h("td", { class: kinds[place], title: text?.length > 50 ? text : null }, text == null ? h("span.null", "null") : visible(text));
  return h("div.grid", { tabindex: 0, role: "region", "aria-label": label },
    h("table",
      h("thead", h("tr", h("th.place", { scope: "col" }, h("span.unseen", "Row")), shown.map(({ name, type }, place) => h("th", { scope: "col", class: kinds[place] }, name, type && h("small", { title: type }, type))), h("td.rest"))),
      h("tbody", rows.map((row, i) => h("tr", h("th.place", { scope: "row" }, count(first + i)), shown.map((_, place) => cell(row[place], place)), h("td.rest"))))),
    rows.length === 0 && note("No rows."),
    columns.length > shownColumns && note(`These are the first ${shownColumns} of ${count(columns.length)} columns.`));
}

export const fetchRows = async (run, place, from, wanted) => (await get(`runs/${run.id}/results/${place}`, { from, count: wanted })).rows;

// pagedGrid shows one of a run's results a page at a time.
export function pagedGrid(run, place, signal) {
  const result = run.results[place], element = h("div.paged");
  let from = 0, length = rowsOnAPage;
  const load = loader(element, signal, () => fetchRows(run, place, from, length), (rows) => [
    grid("Rows", { columns: result.columns, rows }, from + 1),
    pager({ from, shown: rows.length, total: result.kept, length }, (to) => {
      // Long rows come in shorter pages, and going back must skip none.
      length = to < from ? Math.min(from, rows.length < length && from + rows.length < result.kept ? rows.length : rowsOnAPage) : rowsOnAPage;
      from = to < from ? from - length : to;
      load();
    }),
  ]);
  return element;
}

// list shows items. A column is its title, what it shows of an item, and perhaps a class.
export function list(label, columns, items) {
  return h("div.list", { "data-key": `list of ${label}` }, h("table", { "aria-label": label },
    h("thead", h("tr", columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title)))),
    h("tbody", items.map((item) => h("tr", columns.map(([, show, kind]) => h("td", { class: kind }, show(item))))))));
}
