// The console's frame, and the choice of a page from the address.
//
//   api, dom, words    requests; making elements; numbers and times as text
//   widgets, grid      the parts that pages share
//   graph, layout      dataflows, workflows and agents as drawings
//   editor/            the first page
//   pages/             the others
//
// A page is a function of its element, the address's parameters, and a signal that is aborted when the user leaves.
// Data only ever becomes a text node or an attribute's value: the browser is told to refuse markup from a string.
import { hasKey, signIn } from "./api.js";
import { h, icon, stored } from "./dom.js";
import editor from "./editor/page.js";
import files from "./pages/files.js";
import jobs from "./pages/jobs.js";
import services from "./pages/services.js";
import signInPage from "./pages/sign-in.js";
import tables from "./pages/tables.js";
import workflows from "./pages/workflows.js";

const pages = { editor, files, tables, jobs, workflows, services };
const titleOf = (name) => name[0].toUpperCase() + name.slice(1);

const main = h("main", { tabindex: -1 });
const links = Object.keys(pages).map((name) => h("a", { href: `#/${name}`, "data-page": name }, icon(name), h("span", titleOf(name))));
const themeButton = h("button.theme", { onclick: () => setTheme(isDark() ? "light" : "dark") });
const frame = [
  h("button.skip", { onclick: () => main.focus() }, "Skip to the page"),
  h("header.side", h("div.brand", h("img", { src: "logo.svg", alt: "" }), h("span", "sengi")), h("nav", { "aria-label": "Pages" }, links), themeButton),
  main,
];

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (stored.get("theme") ?? (systemIsDark.matches ? "dark" : "light")) === "dark";

function setTheme(theme) {
  if (theme) stored.set("theme", theme);
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  themeButton.replaceChildren(icon(isDark() ? "sun" : "moon"), h("span", isDark() ? "Light theme" : "Dark theme"));
}

let leaving = new AbortController();

async function route(event) {
  leaving.abort();
  leaving = new AbortController();
  let failure;
  if (location.hash.startsWith("#ticket=")) {
    const ticket = location.hash.slice("#ticket=".length);
    history.replaceState(null, "", "/#/editor");
    failure = await signIn(ticket).then(() => null, (error) => error);
  }
  if (!hasKey()) {
    document.title = "Sign in · sengi";
    return signInPage(document.body, failure, route);
  }
  if (!main.isConnected) document.body.replaceChildren(...frame);
  const [, asked, query] = location.hash.match(/^#\/(\w+)\??(.*)/s) ?? [];
  const name = Object.hasOwn(pages, asked) ? asked : "editor";
  for (const link of links) link.ariaCurrent = link.dataset.page === name ? "page" : null;
  document.title = `${titleOf(name)} · sengi`;
  const page = h(`div.page.${name}-page`);
  main.replaceChildren(page);
  if (event) main.focus();
  pages[name](page, new URLSearchParams(query), leaving.signal);
}

setTheme();
systemIsDark.addEventListener("change", () => setTheme());
addEventListener("hashchange", route);
addEventListener("signed-out", route);
// A file that is dropped beside its target must not take the page's place.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
route();
