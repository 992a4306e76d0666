// Browses folders, and takes uploads.
import { call, download, get, upload } from "../api.js";
import { h, href, icon, swap } from "../dom.js";
import { list, visible } from "../grid.js";
import { ask, button, card, empty, filterBox, heading, loader, note, pager, problem } from "../widgets.js";
import { counted, moment, size } from "../words.js";
import { preview } from "./preview.js";

export default function page(element, parameters, signal) {
  const query = { path: parameters.get("path") || ".", from: 0, filter: "" };
  const trail = h("nav.trail", { "aria-label": "Path" }), actions = h("div.actions"), news = h("div.trouble"), content = h("div.content");
  const attempt = (work) => work.catch((error) => swap(news, problem(error)));
  element.append(heading("Files", trail, actions), news, content);
  swap(trail, query.path.startsWith("/") && crumbs(query.path));

  let isSetUp = false;
  const load = loader(content, signal, () => get("files", query, signal), (answer) => {
    const { entry } = answer;
    if (!isSetUp) swap(trail, crumbs(entry.path));
    if (!entry.isFolder) return preview(answer, actions, attempt);
    if (!isSetUp) setUp(entry.path.replace(/\/?$/, "/"));
    isSetUp = true;
    if (answer.total === 0) return card(null, query.filter ? empty("No name here holds that text") : empty("This folder is empty", "Drop files here, or choose Upload."));
    return card(null, list("Files", columns, answer.entries), pager({ from: query.from, shown: answer.entries.length, total: answer.total }, (from) => reload({ from })));
  });
  const reload = (changes) => Object.assign(query, changes) && load();

  const tool = (label, iconName, entry, work) =>
    h("button.button.square.bare", { "aria-label": `${label} ${entry.name}`, title: label, onclick: () => attempt(work(entry)) }, icon(iconName));
  const columns = [
    ["Name", (entry) => h("a.entry", { href: href("files", { path: entry.path }), class: entry.isFolder && "folder" }, icon(entry.isFolder ? "files" : "file"), h("bdi", visible(entry.name))), "wide"],
    ["Size", (entry) => !entry.isFolder && size(entry.size), "number quiet"],
    ["Modified", (entry) => moment(entry.modified), "quiet"],
    [h("span.unseen", "Actions"), (entry) => [!entry.isFolder && tool("Download", "download", entry, ({ path }) => download("file", path)), tool("Delete", "remove", entry, remove)], "number"],
  ];

  async function remove({ name, path, isFolder }) {
    if (!(await ask({ title: `Delete ${name}?`, text: `${isFolder ? "All that it holds goes too. " : ""}This cannot be undone.`, verb: "Delete", isDangerous: true }))) return;
    await call("DELETE", "files", { query: { path } });
    swap(news);
    reload({ from: 0 });
  }

  function setUp(folder) {
    const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: () => attempt(send([...picker.files]).finally(() => (picker.value = ""))) });
    async function send(files) {
      let sent = 0;
      try {
        for (const file of files) sent += await sendOne(file, folder + file.name, news);
      } finally {
        load();
      }
      swap(news, h("div", { role: "status" }, note(`Uploaded ${counted(sent, "file")}.`)));
    }
    async function makeFolder() {
      const name = await ask({ title: "New folder", field: "Name", verb: "Create" });
      if (name && name.trim()) await call("POST", "folders", { query: { path: folder + name.trim() } }).then(load);
    }
    swap(actions, filterBox("Filter by name", (filter) => reload({ filter, from: 0 })), button("New folder", "add", () => attempt(makeFolder())), button("Upload", "upload", () => picker.click(), "primary"), picker);
    element.addEventListener("dragover", (event) => element.classList.toggle("dropping", event.dataTransfer.types.includes("Files")));
    element.addEventListener("dragleave", () => element.classList.remove("dropping"));
    element.addEventListener("drop", (event) => {
      element.classList.remove("dropping");
      if (event.dataTransfer.files.length > 0) attempt(send([...event.dataTransfer.files]));
    });
  }
}

// sendOne asks before it replaces a file, and before a large one has been sent in vain. It reports whether it sent this one.
async function sendOne(file, path, news) {
  const replace = await get("files", { path }).then(() => true, (error) => (error.status === 404 ? false : Promise.reject(error)));
  if (replace && !(await ask({ title: `Replace ${file.name}?`, text: "This folder already has a file of that name.", verb: "Replace", isDangerous: true }))) return false;
  const bar = h("progress", { value: 0 });
  swap(news, h("label.note", `Uploading ${file.name} `, bar));
  await upload(file, { path, replace }, (share) => (bar.value = share));
  return true;
}

function crumbs(path) {
  const [, root, rest] = path.match(/^(\w+:\/\/[^/]*|\w+:|)(.*)/s), names = rest.split("/").filter(Boolean);
  const link = (text, depth) => h("a", {
    href: href("files", { path: `${root}/${names.slice(0, depth).join("/")}` }), "aria-current": depth === names.length ? "location" : null,
  }, h("bdi", text));
  return [link(root || "Root", 0), names.map((name, i) => [h("span", { "aria-hidden": true }, "/"), link(visible(name), i + 1)])];
}
