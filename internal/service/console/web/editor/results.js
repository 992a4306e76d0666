// A run's results, as a table or a chart, with their downloads.
import { download } from "../api.js";
import { h, icon, swap } from "../dom.js";
import { pagedGrid } from "../grid.js";
import { empty, note, problem, select } from "../widgets.js";
import { count, counted } from "../words.js";
import { chart } from "./chart.js";

const formats = { xlsx: "Excel", csv: "CSV", jsonl: "JSON" };

const advice = {
  pig: "To see a relation's rows, end the script with DUMP and its alias.",
  hive: "A SELECT, SHOW or DESCRIBE gives rows.",
  jaql: "An expression that is not assigned to a variable gives rows.",
};

// results keeps the user's choices in the run, so that they outlast a change of tab.
export function results(run, view, signal) {
  if (!run) return empty("Run the script to see its rows here");
  if (run.forgotten) return empty("The rows of this run are no longer kept", "Run the script again.");
  if (!run.results?.length) return run.state === "SUCCEEDED" ? empty("The script has finished, and printed no rows", advice[run.language]) : empty("The script stopped before it gave any rows");
  const element = h("div.results");

  function draw(place) {
    const result = run.results[(run.chosen = place)], trouble = h("div");
    const picker = run.results.length > 1 && select(run.results.map(({ title }, i) => [i, `Result ${i + 1}${title && `: ${title}`}`]), place, (value) => draw(Number(value)));
    if (picker) Object.assign(picker, { ariaLabel: "Result" }).dataset.key = "result";
    const save = (format) => download(`${run.id}/${place}/${format}`).catch((error) => swap(trouble, problem(error)));
    const tools = h("div.tools");
    swap(element,
      h("div.bar.thin", picker || (result.title && h("strong", result.title)), h("span.quiet", counted(result.rows, "row")), tools,
        h("div.downloads", { role: "group", "aria-label": "Download" }, icon("download"),
          Object.entries(formats).map(([format, name]) => h("button.link", { "aria-label": `Download as ${name}`, onclick: () => save(format) }, name)))),
      trouble, caveats(run, result).map((text) => note(text)),
      view === "chart" ? chart(run, place, tools, signal) : pagedGrid(run, place, signal));
  }
  draw(run.chosen ?? run.results.length - 1);
  return element;
}

function caveats(run, result) {
  const [, warning] = run.messages?.match(/(?:^|: )warning: (.*)/m) ?? [];
  return [
    warning && `Warning: ${warning}. See Messages.`,
    result.interrupted && "The script stopped early, so rows may be missing here.",
    result.kept < result.rows && `The console kept the first ${count(result.kept)} rows, and downloads hold only those. To get them all, store them in a file or a table.`,
    result.narrowed && `The console kept the first ${count(result.columns.length)} columns.`,
    run.droppedResults > 0 && `The console kept the first ${run.results.length} results, and not the ${count(run.droppedResults)} after them.`,
  ].filter(Boolean);
}
