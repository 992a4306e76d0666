// Draws a graph: buttons, which the keyboard and screen readers reach, over lines.
import { h, s } from "./dom.js";
import { box, layOut } from "./layout.js";

export const mostNodes = 300;

function line(points) {
  const [endX, endY] = points.at(-1);
  const curves = points.slice(1).map(([x, y], i) => {
    const [lastX, lastY] = points[i], tip = i === points.length - 2 ? 6 : 0, half = (lastX + x - tip) / 2;
    return `C${half} ${lastY} ${half} ${y} ${x - tip} ${y}`;
  });
  return [s("path.line", { d: `M${points[0]}${curves.join("")}` }), s("path.tip", { d: `M${endX - 1} ${endY}l-7 -4v8z` })];
}

// graph takes nodes { kind, name, detail, tone, share }, in which share is the length of a bar from 0 to 1, and the edges
// of layOut, which may have a tone too. OnChoice gets the place of a node. The arrow keys follow the edges.
export function graph(label, nodes, edges, chosen, onChoice) {
  const { width, height, corners, paths } = layOut(nodes.length, edges);
  const nameOf = (place) => nodes[place].name || nodes[place].kind;
  const before = (place) => edges.filter((edge) => edge.to === place).map((edge) => edge.from);

  function choose(place) {
    buttons.forEach((button, i) => {
      button.ariaPressed = i === place;
      button.tabIndex = i === place ? 0 : -1;
    });
    onChoice(place);
  }

  function move(event, place) {
    const column = corners.map((_, i) => i).filter((i) => corners[i].x === corners[place].x).sort((a, b) => corners[a].y - corners[b].y);
    const next = {
      ArrowLeft: before(place)[0] ?? place - 1, ArrowRight: edges.find((edge) => edge.from === place)?.to ?? place + 1,
      ArrowUp: column[column.indexOf(place) - 1] ?? place - 1, ArrowDown: column[column.indexOf(place) + 1] ?? place + 1,
    }[event.key];
    if (buttons[next]) {
      event.preventDefault();
      buttons[next].focus();
      choose(next);
    }
  }

  const buttons = nodes.map(({ kind, name, detail, tone, share }, place) => h("button.node", {
    class: tone, title: nameOf(place), "data-key": `${label} ${place}`, onclick: () => choose(place), onkeydown: (event) => move(event, place),
    "aria-label": [kind, name, detail, before(place).length > 0 && `after ${before(place).map(nameOf).join(" and ")}`].filter(Boolean).join(", "),
    style: { left: `${corners[place].x}px`, top: `${corners[place].y}px`, width: `${box.width}px`, height: `${box.height}px` },
  }, name && h("small", kind), " ", h("strong", nameOf(place)), " ", h("span", detail), share > 0 && h("i", { style: { width: `${100 * share}%` } })));
  choose(chosen);

  const lines = edges.map((edge, i) => s("g", { class: edge.tone }, line(paths[i])));
  // Edges share lanes, where one that was taken must show.
  lines.sort((a, b) => a.classList.contains("taken") - b.classList.contains("taken"));
  return h("div.graph", { role: "group", "aria-label": label, "data-key": label },
    h("div", { style: { width: `${width}px`, height: `${height}px` } }, s("svg", { width, height, "aria-hidden": true }, lines), buttons));
}
