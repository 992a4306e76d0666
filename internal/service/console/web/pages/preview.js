// The start of a file, in whatever format.
import { download, permitted } from "../api.js";
import { h, swap } from "../dom.js";
import { openInEditor } from "../editor/page.js";
import { grid, visible } from "../grid.js";
import { button, card, empty, facts, plainText, problem, tabs } from "../widgets.js";
import { counted, moment, sentence, size } from "../words.js";

const mostPictureBytes = 50e6;
const delimiters = { "','": "Comma", "'\\t'": "Tab", "'\\x01'": "Ctrl-A", "'|'": "Vertical bar", "';'": "Semicolon" };

// preview puts its buttons in actions. Attempt shows the failure of a promise.
export function preview({ entry, preview: start, problem: failure }, actions, attempt) {
  const load = pigLoad(entry.path, start);
  swap(actions, load && button("Load in Pig", "editor", () => openInEditor("pig", load)), button("Download", "download", () => attempt(download("file", entry.path))));
  const views = {};
  if (start.table) views.table = () => grid("First rows", start.table);
  if (start.lines) views.text = () => plainText("First lines", start.lines.map(visible).join("\n"));
  if (start.format === "picture" && entry.size <= mostPictureBytes) views.picture = () => picture(entry, attempt);

  const panel = h("div.panel", { role: "tabpanel", "aria-label": "Content" }, empty(entry.size === 0 ? "This file is empty" : "There is nothing to show"));
  const names = Object.keys(views), switcher = tabs("View", Object.fromEntries(names.map((name) => [name, sentence(name)])), (name) => swap(panel, views[name]()));
  if (names.length > 0) switcher.choose(names[0]);
  const shown = start.format !== "binary" && (start.lines ?? start.table?.rows)?.length;
  const known = [["Format", sentence(start.format)], ["Size", size(entry.size)], ["Modified", moment(entry.modified)], ...(start.facts ?? []).map(([name, value]) => [name.includes(".") ? name : sentence(name), (name === "likely delimiter" && delimiters[value]) || value])];
  return [
    card(null, facts(known)), failure && problem(failure),
    h("section.card.output", names.length > 0 && h("div.bar", switcher, h("span.quiet", shown ? `${start.more ? "The first " : ""}${counted(shown, start.lines ? "line" : "row")}` : start.more && "The first bytes")), panel),
  ];
}

function picture({ path, name }, attempt) {
  const image = h("img", { alt: name });
  attempt(permitted("file", path).then((address) => (image.src = address)));
  return h("div.picture", image);
}

// pigLoad is a script that reads the file, or nothing for a format that needs the user's choices.
function pigLoad(path, { format, facts }) {
  const delimiter = facts?.find(([name]) => name === "likely delimiter")?.[1].replace("\\x01", "\\u0001");
  const loader = { text: delimiter ? `PigStorage(${delimiter})` : "TextLoader()", avro: "AvroStorage()", orc: "OrcStorage()" }[format.toLowerCase()];
  // A path is a glob, inside a string, inside a script that has parameters. Names that need escapes for those are left to the user.
  return loader && !/[\\'$*?,[\]{}\0-\x1f]/.test(path) && `data = LOAD '${path}' USING ${loader};\nfirst_rows = LIMIT data 100;\nDUMP first_rows;`;
}
