// Oozie's jobs: lists of them, and each as it goes.
import { get, post } from "../api.js";
import { h, href, swap } from "../dom.js";
import { graph, mostNodes } from "../graph.js";
import { list } from "../grid.js";
import { ask, badge, button, card, empty, facts, heading, loader, note, pager, plainText, problem, tabs, toneOf } from "../widgets.js";
import { elapsed, moment, sentence } from "../words.js";

const kinds = { wf: "Workflows", coordinator: "Coordinators", bundle: "Bundles" };
const second = 1000;

export default function page(element, parameters, signal) {
  if (parameters.has("job")) return showJob(element, parameters.get("job"), signal);
  const query = { kind: "wf", from: 0 }, content = h("div.content", { role: "tabpanel", "aria-label": "Jobs" });
  const reload = (changes) => Object.assign(query, changes) && load();
  const load = loader(content, signal, () => get("oozie", query, signal).then((answer) => ({ ...answer, ...query })), ({ jobs, total, kind, from }) => card(null, total > 0
    ? [list(kinds[kind], jobColumns, jobs), pager({ from, shown: jobs.length, total }, (from) => reload({ from }))]
    : empty(`No ${kinds[kind].toLowerCase()} yet`, "Start one with ", h("code", "oozie job -config job.properties -run"), ".")), second);
  const switcher = tabs("Kind", kinds, (kind) => reload({ kind, from: 0 }), "segmented");
  switcher.choose(query.kind);
  element.append(heading("Workflows", switcher), content);
}

const jobLink = (id, text) => h("a", { href: href("workflows", { job: id }), "data-key": id }, text ?? h("code", id));

const jobColumns = [
  ["State", (job) => badge(job.status)], ["Name", (job) => jobLink(job.id, job.name), "wide"], ["Job", (job) => h("code", job.id), "quiet"],
  ["Created", (job) => moment(job.created), "quiet"], ["Time", (job) => elapsed(job.started, job.ended), "number quiet"],
];

function showJob(element, id, signal) {
  const path = `oozie/${encodeURIComponent(id)}`, query = { from: 0 }, view = {};
  const title = h("nav.trail", { "aria-label": "Path" }), actions = h("div.actions"), trouble = h("div.trouble"), content = h("div.content"), state = h("span", { role: "status" });
  const log = h("div"), logCard = h("details.card.log", h("summary", "Log"), log);
  element.append(heading(h("a", { href: href("workflows") }, "Workflows"), title, state, actions), trouble, content, logCard);
  logCard.addEventListener("toggle", () => loader(log, signal, () => get(`${path}/log`, {}, signal), (answer) => plainText("Log", answer.log), 2 * second), { once: true });

  async function steer(verb) {
    if (verb === "kill" && !(await ask({ title: "Kill this job?", text: "Its running actions are stopped.", verb: "Kill", isDangerous: true }))) return;
    await post(`${path}/${verb}`).then(() => swap(trouble), (error) => swap(trouble, problem(error)));
    load();
  }
  const load = loader(content, signal, () => get(path, query, signal), (job) => {
    const verb = job.status.includes("SUSPENDED") ? "resume" : "suspend";
    swap(title, h("span", "/"), h("strong", job.name));
    if (state.dataset.status !== job.status) swap(state, badge((state.dataset.status = job.status)));
    swap(actions, !job.hasEnded && [button(sentence(verb), null, () => steer(verb)), button("Kill", "stop", () => steer("kill"), "danger")]);
    return [
      card(null, facts([
        ["Job", h("code", job.id)], ["Started", moment(job.started)], ["Time", elapsed(job.started, job.ended)], ["User", job.user],
        ["Application", h("a", { href: href("files", { path: job.path }), "data-key": "application" }, job.path)], ["Part of", job.parent && jobLink(job.parent)],
      ])),
      job.kind === "W" && workflow(job, view),
      job.kind === "B" && card("Coordinators", list("Coordinators", jobColumns, job.members)),
      job.kind === "C" && card("Actions", list("Actions", actionColumns, job.actions),
        pager({ from: query.from, shown: job.actions.length, total: job.total }, (from) => Object.assign(query, { from }) && load())),
    ];
  }, second / 2);
}

const actionColumns = [
  ["State", (action) => badge(action.status)], ["Action", (action) => action.number, "number"], ["Nominal time", (action) => action.nominal],
  ["Workflow", (action) => action.workflow && jobLink(action.workflow)],
  ["Note", (action) => action.error || (action.missing && `Waits for ${action.missing.slice(0, 3).join(", ")}${action.missing.length > 3 ? " and more" : ""}`), "wide quiet"],
];

// workflow follows the node that started last, until the user chooses one. View remembers that choice.
function workflow(job, view) {
  if (job.nodes.length > mostNodes) {
    return card("Nodes", note(`A workflow of more than ${mostNodes} nodes is not drawn. These started last.`),
      list("Nodes", [["State", (r) => badge(r.status)], ["Name", (r) => r.name], ["Error", (r) => r.error, "wide"]], job.records.slice(-mostNodes)));
  }
  const records = new Map(job.records.map((record) => [record.name, record])), places = new Map(job.nodes.map((node, place) => [node.name, place]));
  const nodes = job.nodes.map(({ name, kind }) => {
    const record = records.get(name), status = kind === "kill" && record ? "KILLED" : record?.status;
    const detail = record ? [sentence(status.toLowerCase().replace("_", " ")).replace("Ok", "OK"), record.definition && elapsed(record.started, record.ended)].filter(Boolean).join(" · ") : job.hasEnded ? "Not reached" : "Waiting";
    return { kind, name: kind === "start" || name === kind ? "" : name, detail, tone: toneOf(status ?? "") };
  });
  const edges = job.nodes.flatMap(({ name, exits }, from) => (exits ?? []).map(({ to, way }) => {
    const record = records.get(name), isTaken = ["*", to].includes(record?.transition) && (way === "error") === (record.status === "ERROR");
    return { from, to: places.get(to), isMinor: way === "error", tone: `${way === "error" ? "on-error" : ""} ${isTaken ? "taken" : ""}` };
  }));
  const notable = job.records.findLast((record) => record.status === "ERROR") ?? job.records.findLast((record) => record.status === "RUNNING") ?? job.records.findLast((record) => record.definition);
  const detail = h("div");
  let isDrawn = false;
  const drawing = graph("Workflow", nodes, edges, view.chosen ?? places.get(notable?.name) ?? 0, (place) => {
    if (isDrawn) view.chosen = place;
    swap(detail, describe(job.nodes[place], records.get(job.nodes[place].name)));
  });
  isDrawn = true;
  return h("section.card", drawing, detail);
}

function describe({ name, kind, exits }, record) {
  const ways = (exits ?? []).map(({ to, way }) => (way && way !== "case" ? `${to} (${way})` : to)).join(", ");
  return [
    h("div.bar.thin", h("strong", kind === "start" ? kind : name), record ? badge(record.status) : h("span.quiet", "It has not started.")),
    facts([
      ["Kind", kind], ["Leads to", ways], ["Started", record && moment(record.started)], ["Time", record && elapsed(record.started, record.ended)],
      ["Retries", record?.retries], ["Sub-workflow", record?.workflow && jobLink(record.workflow)],
    ]),
    record?.error && problem({ message: [record.errorCode, record.error].filter(Boolean).join(": ") }),
    record?.definition && plainText("Definition", record.definition),
  ];
}
