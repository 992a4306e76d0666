// Hive's tables: their columns, partitions and first rows.
import { awaitRun, get, post } from "../api.js";
import { h, href, icon, swap } from "../dom.js";
import { openInEditor } from "../editor/page.js";
import { list, pagedGrid } from "../grid.js";
import { button, card, empty, facts, filterBox, heading, labelled, loader, pager, plainText, select, tabs } from "../widgets.js";
import { count, moment, sentence } from "../words.js";

export default function page(element, parameters, signal) {
  const database = parameters.get("database") || "default", name = parameters.get("table"), query = { database, filter: "", from: 0 };
  const chooser = h("div"), names = h("div.names"), content = h("div.content");
  element.append(heading("Tables", chooser), h("div.split", h("section.card.index", filterBox("Filter by name", (filter) => reload({ filter, from: 0 })), names), content));

  const load = loader(names, signal, () => get("tables", query, signal), ({ databases, tables, total }) => {
    if (!chooser.hasChildNodes()) chooser.append(labelled("Database", select(databases.map((one) => [one, one]), database, (one) => (location.hash = href("tables", { database: one })))));
    if (!name && !query.filter) swap(content, card(null, total > 0 ? empty("Choose a table") : empty("This database has no tables", "Make one in the editor, with Hive's CREATE TABLE.")));
    const link = (table) => h("a", { href: href("tables", { database, table }), "aria-current": table === name ? "true" : null }, icon("tables"), h("span", table));
    return [h("nav", { "aria-label": "Tables" }, (tables ?? []).map(link)), pager({ from: query.from, shown: tables?.length ?? 0, total }, (from) => reload({ from }))];
  });
  const reload = (changes) => Object.assign(query, changes) && load();
  if (name) loader(content, signal, () => get(pathOf(database, name), {}, signal), (table) => describe(database, name, table, signal));
}

const pathOf = (database, name) => `tables/${encodeURIComponent(database)}/${encodeURIComponent(name)}`;
const quoted = (name) => `\`${name.replaceAll("`", "``")}\``;
const folder = (path) => h("a", { href: href("files", { path }) }, path);

function describe(database, name, table, signal) {
  const script = `SELECT * FROM ${quoted(database)}.${quoted(name)} LIMIT 100;`, panel = h("div.panel", { role: "tabpanel", "aria-label": name });
  const columns = [...(table.columns ?? []), ...(table.partitionKeys ?? []).map((key) => ({ ...key, isKey: true }))];
  const views = {
    columns: () => list("Columns", [
      ["Name", (c) => [h("code", c.name), c.isKey && h("span.badge.idle", "Partition key")]], ["Type", (c) => h("code", c.type), "quiet"], ["Comment", (c) => c.comment, "wide quiet"],
    ], columns),
    rows: () => firstRows(script, signal),
  };
  if (table.partitionKeys) views.partitions = () => partitions(pathOf(database, name), signal);
  if (table.query) views.definition = () => plainText("Definition", table.query);
  const switcher = tabs("View", Object.fromEntries(Object.keys(views).map((view) => [view, sentence(view)])), (view) => swap(panel, views[view]()));
  switcher.choose("columns");
  const format = table.format?.match(/(\w+?)(Container)?InputFormat$/)?.[1].replace("Mapred", "") ?? table.format;
  return [
    h("section.card", h("div.bar.title", h("h2", name), button("Query in Hive", "editor", () => openInEditor("hive", script))), facts([
      ["Kind", sentence(table.kind.toLowerCase().replace("virtual_", "").replace("_", " "))], ["Format", format], ["Created", moment(table.created)],
      ["Partitions", table.partitionKeys && count(table.partitionCount)], ["Location", table.location && folder(table.location)], ["Comment", table.comment],
    ])),
    h("section.card.output", h("div.bar", switcher), panel),
  ];
}

function firstRows(query, signal) {
  const element = h("div.results");
  loader(element, signal, async () => {
    const { id } = await post("runs", { language: "hive", script: `SET hive.resultset.use.unique.column.names=false;\n${query}`, unlisted: true });
    // A view may take long.
    signal.addEventListener("abort", () => post(`runs/${id}/cancel`).catch(() => {}));
    const run = await awaitRun(id);
    return run.problem ? Promise.reject(run.problem) : run;
  }, (run) => (run.results?.length ? pagedGrid(run, run.results.length - 1, signal) : empty("No rows")));
  return element;
}

function partitions(path, signal) {
  const element = h("div.paged"), query = { from: 0 };
  const load = loader(element, signal, () => get(path, query, signal), ({ partitions, partitionCount: total }) => (total === 0 ? empty("No partitions") : [
    list("Partitions", [["Name", (p) => h("code", p.name)], ["Location", (p) => folder(p.location), "wide"]], partitions),
    pager({ from: query.from, shown: partitions.length, total }, (from) => Object.assign(query, { from }) && load()),
  ]));
  return element;
}
