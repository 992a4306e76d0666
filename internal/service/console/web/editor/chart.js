// Draws a result as bars, a line or points.
import { h, s, swap } from "../dom.js";
import { fetchRows, isNumeric, visible } from "../grid.js";
import { empty, labelled, loader, note, select } from "../widgets.js";
import { asNumber, count } from "../words.js";

const mostPoints = 5000, mostBars = 100, mostSeries = 6;
const kinds = [["bars", "Bars"], ["line", "Line"], ["points", "Points"]];

// chart puts its controls in tools.
export function chart(run, place, tools, signal) {
  const result = run.results[place], element = h("div.chart");
  loader(element, signal, () => fetchRows(run, place, 0, mostPoints), (rows) => {
    const columns = result.columns ?? [], places = columns.map((_, i) => i);
    const numbers = places.filter((i) => isNumeric(columns, rows, i));
    // Text that holds numbers can be charted too, if there is nothing better.
    if (numbers.length === 0) numbers.push(...places.filter((i) => rows.some((row) => Number.isFinite(asNumber(row[i])))));
    if (numbers.length === 0) return empty("There is nothing to chart", "A chart needs a column of numbers.");
    const x = places.find((i) => !numbers.includes(i)) ?? (numbers.length > 1 ? 0 : -1);
    const choice = (result.chart ??= { kind: rows.length > 30 ? "line" : "bars", x, y: numbers.find((i) => i !== x) });
    const canvas = h("div.canvas"), draw = () => canvas.clientWidth > 0 && swap(canvas, figure(choice, result, numbers, rows, canvas));
    const control = (label, key, options) => labelled(label, select(options, choice[key], (value) => {
      choice[key] = key === "kind" ? value : Number(value);
      draw();
    }));
    const named = (among) => among.map((i) => [i, columns[i].name]);
    swap(tools, control("Chart", "kind", kinds), control("of", "y", [...named(numbers), ...(numbers.length > 1 ? [[-1, "All numbers"]] : [])]), control("by", "x", [...named(places), [-1, "Row"]]));
    const watcher = new ResizeObserver(() => requestAnimationFrame(draw));
    watcher.observe(element);
    signal.addEventListener("abort", () => watcher.disconnect());
    return canvas;
  });
  return element;
}

function figure({ kind, x, y }, result, numbers, rows, { clientWidth, parentElement }) {
  rows = rows.slice(0, kind === "bars" ? mostBars : mostPoints);
  const { columns } = result, xName = columns[x]?.name ?? "row";
  const series = (y < 0 ? numbers.filter((i) => i !== x).slice(0, mostSeries) : [y]).map((i) => ({
    name: columns[i].name, texts: rows.map((row) => row[i]), values: rows.map((row) => asNumber(row[i])),
  }));
  const labels = rows.map((row, i) => (x < 0 ? String(i + 1) : visible(row[x] ?? "null")));
  const size = { width: clientWidth, height: Math.max(parentElement.clientHeight - 56, 200) };
  const [height, shapes] = kind === "bars" ? bars(labels, series, size) : plot(kind, labels, numbers.includes(x) || x < 0, series, size);
  const title = `${series.map(({ name }) => name).join(", ")} by ${xName}`;
  return [
    h("div.legend", series.map(({ name }, i) => h(`span.series${i}`, h("i"), name)), h("span.quiet", `by ${xName}`),
      rows.length < result.rows && note(`The first ${count(rows.length)} of ${count(result.rows)} rows`)),
    s("svg", { width: size.width, height, role: "img", "aria-label": `A chart of ${title}. The Table tab has its values.` }, shapes),
  ];
}

// scale maps values to pixels, from a round number at or below them to one at or above.
function scale(values, start, end) {
  const finite = values.filter(Number.isFinite);
  let low = finite.length > 0 ? Math.min(...finite) : 0, high = finite.length > 0 ? Math.max(...finite) : 1;
  if (high - low <= Math.abs(high) * 1e-12) high = low + (Math.abs(low) || 1);
  const rough = high / 5 - low / 5, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10), first = Math.floor(low / step), last = Math.ceil(high / step);
  const at = (value) => start + ((value / step - first) / (last - first)) * (end - start);
  return Object.assign(at, { ticks: Array.from({ length: Math.min(last - first + 1, 20) }, (_, i) => (first + i) * step) });
}

// Years and the like read better with no comma.
const tickText = (value) => value.toLocaleString("en", { maximumSignificantDigits: 12, useGrouping: "min2", notation: Math.abs(value) >= 1e15 ? "scientific" : Math.abs(value) >= 1e6 ? "compact" : "standard" });
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const tip = (label, { name, texts }, row) => s("title", `${label}\n${name}: ${texts[row]}`);
const letter = 7.2;

function bars(labels, series, size) {
  const left = 14 + letter * Math.min(Math.max(...labels.map((label) => label.length)), 28), axis = 22;
  const band = Math.max(Math.min((size.height - axis) / labels.length, 40), 8 + 14 * series.length), thickness = (band * 0.72) / series.length;
  const bottom = band * labels.length, at = scale([0, ...series.flatMap(({ values }) => values)], left, size.width - 70);
  return [bottom + axis, [
    at.ticks.map((tick) => [s("line.rule", { x1: at(tick), x2: at(tick), y2: bottom }), s("text.middle", { x: at(tick), y: bottom + 12 }, tickText(tick))]),
    labels.map((label, row) => [
      s("text.end.name", { x: left - 10, y: (row + 0.5) * band }, clipped(label, 28)),
      series.map((one, i) => {
        const value = one.values[row], y = (row + 0.14) * band + i * thickness;
        return Number.isFinite(value) && [
          s(`rect.series${i}`, { x: at(Math.min(value, 0)), y, width: Math.abs(at(value) - at(0)), height: thickness - 1, rx: 3 }, tip(label, one, row)),
          s("text", { x: at(Math.max(value, 0)) + 6, y: y + thickness / 2 }, value.toLocaleString("en", { maximumSignificantDigits: Math.abs(value) < 1000 ? 4 : 15, maximumFractionDigits: Math.abs(value) < 1000 ? 20 : 0, roundingPriority: "lessPrecision" })),
        ];
      }),
    ]),
  ]];
}

// plot puts labels that are numbers on a scale, and any others in the order of their rows.
function plot(kind, labels, isScaled, series, { width, height }) {
  const bottom = height - 26, up = scale(series.flatMap(({ values }) => values), bottom, 10);
  const left = Math.max(16 + letter * Math.max(...up.ticks.map((tick) => tickText(tick).length)), 60), right = width - 60;
  const xs = labels.map((label, row) => (isScaled ? asNumber(label) : row));
  const across = isScaled ? scale(xs, left, right) : (row) => left + ((row + 0.5) / labels.length) * (right - left);
  const room = 24 + letter * Math.min(Math.max(...labels.map((label) => label.length)), 16), every = Math.ceil((labels.length * room) / (right - left));
  const marks = isScaled ? across.ticks.map((tick) => [tick, tickText(tick)]) : xs.filter((row) => row % every === 0).map((row) => [row, clipped(labels[row], 16)]);
  const order = [...xs.keys()].filter((row) => Number.isFinite(xs[row])).sort((a, b) => xs[a] - xs[b]);
  return [height, [
    up.ticks.map((tick) => [s("line.rule", { x1: left, x2: right, y1: up(tick), y2: up(tick) }), s("text.end", { x: left - 8, y: up(tick) }, tickText(tick))]),
    marks.map(([value, text]) => s("text.middle", { x: across(value), y: bottom + 16 }, text)),
    series.map((one, i) => {
      const has = (row) => Number.isFinite(one.values[row]);
      // A null breaks the line.
      const d = order.map((row, n) => (has(row) ? `${has(order[n - 1]) ? "L" : "M"}${across(xs[row])} ${up(one.values[row])}h0` : "")).join("");
      const dot = (row) => s("circle", { cx: across(xs[row]), cy: up(one.values[row]), r: order.length > 500 ? 2 : 3.5 }, tip(labels[row], one, row));
      return s(`g.series${i}`, kind === "line" && s("path", { d }), (kind === "points" || order.length <= 60) && order.filter(has).map(dot));
    }),
  ]];
}
