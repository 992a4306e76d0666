// The console's own runs, and the home's MapReduce jobs.
import { get, post } from "../api.js";
import { h, swap } from "../dom.js";
import { openInEditor } from "../editor/page.js";
import { list } from "../grid.js";
import { badge, card, empty, heading, loader, pager, problem } from "../widgets.js";
import { count, duration, elapsed, languages, moment } from "../words.js";

export default function page(element, _, signal) {
  const query = { from: 0 }, trouble = h("div.trouble"), content = h("div.content");
  const attempt = (work) => work.catch((error) => swap(trouble, problem(error)));
  const open = (run) => attempt(get(`runs/${run.id}`, { script: true }).then(({ script }) => openInEditor(run.language, script, run.id)));
  element.append(heading("Jobs"), trouble, content);

  const runColumns = [
    ["State", (run) => badge(run.state === "KILLED" ? "CANCELLED" : run.state)],
    ["Language", (run) => languages[run.language] + (run.isTrace ? " dataflow" : "")],
    ["Script", (run) => [
      h("button.link.clipped", { title: "Open in the editor", "data-key": run.id, onclick: () => open(run) }, h("code", run.start)),
      run.problem && h("div.failure.clipped", run.problem.message),
    ], "wide"],
    ["Started", (run) => moment(run.started), "quiet"],
    ["Time", (run) => (run.state === "RUNNING"
      ? h("button.link", { "data-key": `cancel ${run.id}`, onclick: () => attempt(post(`runs/${run.id}/cancel`)) }, "Cancel") : duration(Math.max(run.milliseconds, 1))), "number quiet"],
  ];
  const load = loader(content, signal, () => get("jobs", query, signal), ({ runs, jobs, total }) => [
    card("Scripts run in the console", runs ? list("Scripts", runColumns, runs) : empty("None yet")),
    card("MapReduce jobs", total > 0 ? list("MapReduce jobs", jobColumns, jobs) : empty("None yet", "Streaming jobs, jars and the stock examples show here, from any terminal."),
      pager({ from: query.from, shown: jobs.length, total }, (from) => Object.assign(query, { from }) && load())),
  ], 2000);
}

const jobColumns = [
  ["State", (job) => badge(job.state)],
  ["Job", (job) => h("code", job.id)],
  ["Name", (job) => [job.counters?.length > 0 ? counters(job) : job.name, job.failure && h("div.failure.clipped", job.failure)], "wide"],
  ["Started", (job) => moment(job.started), "quiet"],
  ["Time", (job) => elapsed(job.started, job.finished), "number quiet"],
];

// counters draws a job's only once they are asked for, since a page of jobs has thousands.
function counters(job) {
  const columns = [["Group", (c) => c.group, "quiet"], ["Counter", (c) => c.name], ["Value", (c) => count(c.value), "number"]];
  const details = h("details", { "data-key": job.id }, h("summary", { "data-key": `name of ${job.id}`, title: "Show the counters" }, job.name));
  details.addEventListener("toggle", () => details.append(list("Counters", columns, job.counters)), { once: true });
  return details;
}
