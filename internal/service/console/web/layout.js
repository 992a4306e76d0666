// Places the nodes of a graph that has no loops in columns, from left to right.

export const box = { width: 132, height: 66 };
const columnGap = 36, rowGap = 16, laneHeight = 6, margin = 20;

// layOut takes edges { from, to, isMinor } between places in a list of nodes. Minor ones do not pull on what they lead to if others do.
// It gives each node's corner, the points that each edge passes, and the size of it all. Parts that no edge joins lie below each other.
export function layOut(nodeCount, edges) {
  const nodes = Array.from({ length: nodeCount }, () => ({ column: 0, height: box.height, inputs: [], outputs: [], pulls: [] }));
  for (const { from, to } of edges) {
    nodes[to].inputs.push(nodes[from]);
    nodes[from].outputs.push(nodes[to]);
  }
  chooseColumns(nodes);
  const routes = edges.map((edge) => route(nodes[edge.from], nodes[edge.to], edge.isMinor));
  let top = margin, columns = 0;
  for (const part of partsOf(nodes)) {
    const items = part.flatMap((node) => [node, ...(node.lanes?.values() ?? [])]);
    stack(items);
    const shift = top - Math.min(...items.map((item) => item.middle - item.height / 2));
    for (const item of items) {
      item.middle += shift;
      top = Math.max(top, item.middle + item.height / 2 + margin);
      columns = Math.max(columns, item.column + 1);
    }
  }
  const left = (item) => margin + item.column * (box.width + columnGap);
  return {
    width: left({ column: columns }) - columnGap + margin,
    height: top,
    corners: nodes.map((node) => ({ x: left(node), y: node.middle - box.height / 2 })),
    paths: routes.map((items) => items.flatMap((item) => [[left(item), item.middle], [left(item) + box.width, item.middle]]).slice(1, -1)),
  };
}

// chooseColumns puts each node after its inputs, and a source just before its first reader.
function chooseColumns(nodes) {
  const waiting = new Map(nodes.map((node) => [node, node.inputs.length])), ready = nodes.filter((node) => node.inputs.length === 0);
  for (const node of ready) {
    for (const next of node.outputs) {
      next.column = Math.max(next.column, node.column + 1);
      if (waiting.set(next, waiting.get(next) - 1).get(next) === 0) ready.push(next);
    }
  }
  for (const node of nodes) {
    if (node.inputs.length === 0 && node.outputs.length > 0) node.column = Math.min(...node.outputs.map((next) => next.column)) - 1;
  }
}

// route gives an edge a lane in each column that it crosses. Edges to one node share theirs.
function route(from, to, isMinor) {
  const items = [from];
  for (let column = from.column + 1; column <= to.column; column++) {
    to.lanes ??= new Map();
    if (column < to.column && !to.lanes.has(column)) to.lanes.set(column, { column, height: laneHeight, pulls: [] });
    const next = to.lanes.get(column) ?? to;
    next.pulls.push({ item: items.at(-1), isMinor });
    items.push(next);
  }
  return items;
}

function partsOf(nodes) {
  const seen = new Set(), parts = [];
  for (const first of nodes) {
    if (seen.has(first)) continue;
    const part = new Set([first]);
    for (const node of part) {
      seen.add(node);
      for (const other of [...node.inputs, ...node.outputs]) part.add(other);
    }
    parts.push(nodes.filter((node) => part.has(node)));
  }
  return parts;
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

// stack puts each item level with what leads to it, as nearly as its neighbours allow. Those with only minor edges go below the rest.
function stack(items) {
  const columns = [];
  for (const item of items) (columns[item.column] ??= []).push(item);
  for (const column of columns.filter(Boolean)) {
    for (const item of column) {
      const major = item.pulls.filter((pull) => !pull.isMinor);
      item.isLed = major.length > 0;
      item.middle = item.pulls.length > 0 ? mean((item.isLed ? major : item.pulls).map((pull) => pull.item.middle)) : -Infinity;
      if (!item.isLed && item.pulls.length > 0) item.middle = Math.max(...item.pulls.map((pull) => pull.item.middle));
    }
    const led = column.filter((item) => item.isLed).sort((a, b) => a.middle - b.middle);
    spread(led);
    let bottom = led.length > 0 ? led.at(-1).middle + led.at(-1).height / 2 : -Infinity;
    for (const item of column.filter((item) => !item.isLed)) {
      item.middle = Math.max(item.middle, bottom + rowGap + item.height / 2);
      if (item.middle === -Infinity) item.middle = 0;
      bottom = item.middle + item.height / 2;
    }
  }
}

// spread moves items that overlap apart, keeping the centre of each clump where it was.
function spread(items) {
  const clumps = [];
  let offset = 0;
  for (const item of items) {
    let clump = [{ item, offset: offset + item.height / 2 }];
    offset += item.height + rowGap;
    while (clumps.length > 0 && baseOf(clumps.at(-1)) > baseOf(clump)) clump = [...clumps.pop(), ...clump];
    clumps.push(clump);
  }
  for (const clump of clumps) {
    const base = baseOf(clump);
    for (const member of clump) member.item.middle = base + member.offset;
  }
}

const baseOf = (clump) => mean(clump.map(({ item, offset }) => item.middle - offset));
