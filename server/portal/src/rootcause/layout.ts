// Places the call graph, callers to the left of their callees.
import {
  type EdgeLabel,
  Graph,
  type GraphLabel,
  layout,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";

export const NODE_HEIGHT = 30;
export const LABEL_HEIGHT = 18;
const LONGEST_NAME = 28;
// Of the 12px monospace that text is drawn in.
const CHARACTER_WIDTH = 7.3;
const LABEL: EdgeLabel = { width: 72, height: LABEL_HEIGHT, labelpos: "c" };

export interface Call {
  caller: string;
  callee: string;
  /** It lies on a chain, so it should run straight and have room for a label. */
  marked: boolean;
}

export const shorten = (name: string): string =>
  name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;

export const widthOf = (text: string): number => text.length * CHARACTER_WIDTH + 6;

// Level at every point, so that it leaves and meets the boxes squarely.
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const from = points[i - 1];
      if (!from) return `M${x} ${y}`;
      const middle = (from.x + x) / 2;
      return `C${middle} ${from.y} ${middle} ${y} ${x} ${y}`;
    })
    .join("");
}

/** `paths` are in the order of `calls`. */
export function placeGraph(entry: string, calls: Call[]) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 14, ranksep: 56, edgesep: 8, marginx: 12, marginy: 14 });
  // dagre keys plain objects by node, where a service called "constructor" would not do.
  const names = [...new Set([entry, ...calls.flatMap((call) => [call.caller, call.callee])])];
  const keyOf = (name: string) => `n${names.indexOf(name)}`;
  for (const name of names) {
    const width = widthOf(shorten(name)) + 20;
    graph.setNode(keyOf(name), { width, height: NODE_HEIGHT });
  }
  for (const { caller, callee, marked } of calls) {
    graph.setEdge(keyOf(caller), keyOf(callee), marked ? { ...LABEL, weight: 8 } : {});
  }
  layout(graph);
  const boxOf = (name: string) => ({ x: 0, y: 0, ...graph.node(keyOf(name)), name });

  const paths = calls.map(({ caller, callee }) => {
    const [from, to] = [boxOf(caller), boxOf(callee)];
    const way = to.x > from.x ? 1 : -1;
    const between = graph.edge(keyOf(caller), keyOf(callee)).points?.slice(1, -1) ?? [];
    const start = { x: from.x + (way * from.width) / 2, y: from.y };
    const end = { x: to.x - way * (to.width / 2 + 7), y: to.y };
    const label = between[Math.floor(between.length / 2)] ?? start;
    return { curve: curveThrough([start, ...between, end]), end, way, label };
  });
  const nodes = names.map(boxOf);
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, nodes, paths };
}
