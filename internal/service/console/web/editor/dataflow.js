// A traced script: its steps as a graph, and the first rows of the one that is chosen.
import { h, swap } from "../dom.js";
import { graph } from "../graph.js";
import { grid } from "../grid.js";
import { button, empty, labelled, note, select } from "../widgets.js";
import { count, counted, duration } from "../words.js";

const limits = [1000, 100_000, 10_000_000];

const rowsOf = ({ rows, partial }) => (rows < 10_000 ? counted(rows, "row") : `${rows.toLocaleString("en", { notation: "compact" })} rows`) + (partial ? "*" : "");
const timeOf = (step) => duration(step.nanoseconds / 1e6);

// dataflow tells onStep of each step that is chosen, and asks redraw for a new trace, perhaps with another limit on rows.
export function dataflow(run, { isStale, onStep, redraw }) {
  if (!run?.graph) {
    const box = empty("See the rows at each step of the script", "Drawing the dataflow reads your data, and writes nothing.");
    box.append(button("Draw the dataflow", "workflows", () => redraw()));
    return box;
  }
  const { rowLimit } = run.graph, steps = run.graph.steps ?? [], skipped = run.graph.skipped ?? [];
  const leftOut = skipped.length > 0 && h("details.note", h("summary", `${counted(skipped.length, "statement")} did not run, since a dataflow changes nothing. If a step needs what a statement makes, run the script first.`),
    h("ul", skipped.map(({ line, text }) => h("li", `Line ${line}: `, h("code", text)))));
  if (steps.length === 0) return [leftOut, empty("There are no steps to draw", run.state === "SUCCEEDED" ? "A dataflow shows the statements that read rows." : "The script did not get that far.")];

  const longest = Math.max(...steps.map((step) => step.nanoseconds)), detail = h("div.step");
  const nodes = steps.map((step) => ({
    kind: step.kind, name: step.name, tone: step.problem ? "idle" : step.isOutput && "outlet", share: !step.isOutput && step.nanoseconds / longest,
    detail: step.problem ? "not run" : step.isOutput ? rowsOf(step) : `${rowsOf(step)} · ${timeOf(step)}`,
  }));
  const edges = steps.flatMap((step, to) => (step.inputs ?? []).map((from) => ({ from, to })));

  function show(place) {
    const step = steps[(run.chosen = place)], sample = step.isOutput ? steps[step.inputs?.[0]]?.sample : step.sample;
    const limit = select(limits.map((rows) => [rows, `${count(rows)} rows`]), rowLimit, (rows) => redraw(Number(rows)));
    onStep(step);
    swap(detail,
      h("div.bar.thin", h("strong", step.name || step.kind), h("span.quiet", step.problem ? "" : summary(step, sample)), h("div.tools.last", labelled("Stop each step at", limit))),
      step.partial && note(`* This step, or one before it, stopped at ${count(rowLimit)} rows. A full run may give other rows.`),
      step.problem ? empty("This step did not run", step.problem) : sample && grid(`First rows of ${step.name || step.kind}`, sample));
  }
  const stale = isStale && note("The script has changed since this was drawn. ", h("button.link", { onclick: () => redraw() }, "Draw it again"));
  return [stale, leftOut, graph("Dataflow", nodes, edges, run.chosen ?? 0, show), detail];
}

function summary(step, sample) {
  const shown = sample?.rows?.length ?? 0, rows = shown < step.rows ? `first ${shown} of ${counted(step.rows, "row")}` : counted(step.rows, "row");
  return step.isOutput ? `${rows} that a run would ${step.kind === "DUMP" ? "print" : "write"}` : `${rows}, in ${timeOf(step)}`;
}
