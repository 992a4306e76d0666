// What is running: sengi's servers, HBase's tables, and Flume's agents.
import { get } from "../api.js";
import { h, swap } from "../dom.js";
import { graph } from "../graph.js";
import { list } from "../grid.js";
import { badge, card, empty, facts, heading, loader, note, problem } from "../widgets.js";
import { count, counted, sentence } from "../words.js";

export default function page(element, _, signal) {
  const content = h("div.content"), chosen = new Map();
  element.append(heading("Services"), content);
  loader(content, signal, () => get("status", {}, signal), (status) => [
    h("div.pair", card("Servers", list("Servers", serverColumns, status.services)), card("HBase", hbase(status))),
    status.flume?.map((one) => agent(one, chosen)) ?? card("Flume", empty("No agent is running", "Start one with ", h("code", "flume-ng agent --name a1 --conf-file example.conf"), ".")),
  ], 2000);
}

const serverColumns = [
  ["State", () => badge("UP")], ["Service", (service) => service.name, "wide"],
  ["Address", (service) => Object.entries(service.addresses ?? {}).map(([name, address]) => h("div", { title: name }, h("code", address))), "quiet"],
  ["Process", (service) => service.pid, "number quiet"],
];

const tableColumns = [
  ["State", (table) => badge(table.disabled ? "DISABLED" : "ENABLED")], ["Table", (table) => table.name],
  ["Column families", (table) => table.families.map(({ name, versions }) => (versions > 1 ? `${name} (${versions} versions)` : name)).join(", "), "wide quiet"],
];

function hbase({ hbase, hbaseProblem }) {
  if (hbaseProblem) return problem(hbaseProblem);
  if (!hbase) return empty("HBase is not running", "Start it with ", h("code", "start-hbase.sh"), ".");
  return [
    facts([["Version", hbase.version], ["Servers", count(hbase.servers)], ["Dead servers", hbase.deadServers], ["Regions", count(hbase.regions)], ["Tables", count(hbase.total)]]),
    hbase.total > 0 ? list("HBase's tables", tableColumns, hbase.tables) : empty("No tables", "Make one in ", h("code", "hbase shell"), "."),
    hbase.total > hbase.tables.length && note(`These are the first ${hbase.tables.length}.`),
  ];
}

// agent keeps the place of the user's choice in chosen, by process.
function agent({ agent: name, pid, parts }, chosen) {
  const number = (part, counter) => Number(part.counters[counter] ?? 0), key = `${name} ${pid}`;
  const nodes = parts.map((part) => ({
    kind: `${part.type.split(".").at(-1)} ${part.role}`, name: part.name, share: number(part, "ChannelFillPercentage") / 100,
    tone: Object.keys(part.counters).some((counter) => /Fail/.test(counter) && number(part, counter) > 0) && "bad",
    detail: {
      source: `${counted(number(part, "EventAcceptedCount"), "event")} in`, channel: `${count(number(part, "ChannelSize"))} waiting`,
      sink: `${counted(number(part, "EventDrainSuccessCount"), "event")} out`,
    }[part.role],
  }));
  const edges = parts.flatMap((part, place) => (part.channels ?? []).map((wanted) => {
    const channel = parts.findIndex((other) => other.role === "channel" && other.name === wanted);
    return part.role === "source" ? { from: place, to: channel } : { from: channel, to: place };
  }));
  const detail = h("div");
  const drawing = graph(`Agent ${key}`, nodes, edges, Math.min(chosen.get(key) ?? Math.max(parts.findIndex((part) => part.role === "source"), 0), parts.length - 1), (place) => {
    const counters = Object.entries(parts[place].counters).filter(([counter]) => !/^Type$|Time$/.test(counter));
    chosen.set(key, place);
    swap(detail, facts(counters.map(([counter, value]) => [sentence(counter.replace(/Count$/, "").replace(/\B[A-Z]/g, " $&").toLowerCase()), count(Number(value))])));
  });
  return card([`Flume agent ${name}`, h("span.quiet", `process ${pid}`)], drawing, detail);
}
