// Makes elements. A string among the children is always text.

function fill(element, classes, rest) {
  if (classes.length) element.setAttribute("class", classes.join(" "));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (name === "class") element.classList.add(...(value || "").split(" ").filter(Boolean));
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of present(rest)) element.append(child);
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

// h("a.quiet", { href }, "text") is a link of the class quiet. The attributes may be left out.
export function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  return fill(document.createElement(tag), classes, rest);
}

// s is h for SVG.
export function s(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

// swap replaces an element's children. New ones take over the focus and the scrolling of old ones with their data-key.
export function swap(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const old = new Map([...parent.querySelectorAll("[data-key]")].map((e) => [e.dataset.key, [e.scrollLeft, e.scrollTop, e.open]]));
  parent.replaceChildren(...present(children));
  for (const element of parent.querySelectorAll("[data-key]")) {
    const [left, top, open] = old.get(element.dataset.key) ?? [];
    if (open) element.open = true;
    if (left || top) element.scrollTo(left, top);
    if (element.dataset.key === focused) element.focus({ preventScroll: true });
  }
}

// href is the address of a page.
export function href(page, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${page}${query && "?"}${query}`;
}

// stored is the browser's storage for this address, which may be full or switched off. Keys carry the format's version.
const unsaved = new Map();
export const stored = {
  get(key) {
    try {
      return unsaved.has(key) ? unsaved.get(key) : localStorage.getItem(`sengi.1.${key}`);
    } catch {
      return null;
    }
  },
  // set reports whether the value will outlast the page.
  set(key, value) {
    try {
      localStorage.setItem(`sengi.1.${key}`, value);
      unsaved.delete(key);
    } catch {
      unsaved.set(key, value);
    }
    return !unsaved.has(key);
  },
};

const icons = {
  editor: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  files: "M3 7a2 2 0 012-2h4l2 2.5h8a2 2 0 012 2V17a2 2 0 01-2 2H5a2 2 0 01-2-2z",
  file: "M6 3h8l5 5v12a1 1 0 01-1 1H6a1 1 0 01-1-1V4a1 1 0 011-1zM14 3v5h5",
  tables: "M5 4h14a2 2 0 012 2v12a2 2 0 01-2 2H5a2 2 0 01-2-2V6a2 2 0 012-2zM3 10h18M3 15h18M10 10v10",
  jobs: "M21 12a9 9 0 11-18 0 9 9 0 0118 0zM12 7v5l3 2",
  workflows: "M2 9.5h6v5H2zM16 3.5h6v5h-6zM16 15.5h6v5h-6zM8 12h4M16 6h-4v12h4",
  services: "M4 4h16v6H4zM4 14h16v6H4zM7.5 7h.01M7.5 17h.01",
  run: "M7 5v14l12-7z",
  stop: "M6 6h12v12H6z",
  upload: "M12 16V4M7 9l5-5 5 5M4 20h16",
  download: "M12 4v12M7 11l5 5 5-5M4 20h16",
  add: "M12 5v14M5 12h14",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  previous: "M14 6l-6 6 6 6",
  next: "M10 6l6 6-6 6",
  sun: "M16 12a4 4 0 11-8 0 4 4 0 018 0zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5L19 19M5 19l1.5-1.5M17.5 6.5L19 5",
  moon: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z",
};

export const icon = (name) => s("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d: icons[name] }));
