import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { countOf, formatMetric } from "../format";
import { go } from "../view";
import { type Call, LABEL_HEIGHT, NODE_HEIGHT, placeGraph, shorten, widthOf } from "./layout";
import type { Candidate, Edge, Verdict } from "./load";

// Past this many, only the chains and the calls nearest the entry are drawn at first.
const READABLE_EDGES = 24;

const FIGURES = {
  performance: ["latency", "ms", "latency"],
  reliability: ["errorPercent", "%", "errors"],
  traffic: ["requests", "per minute", "calls"],
} as const;

function describeEdge({ caller, callee, baseline, observed }: Edge): string {
  const lines = Object.values(FIGURES).map(
    ([key, unit, label]) =>
      `${label}: ${formatMetric(baseline[key], unit)} → ${formatMetric(observed[key], unit)}`,
  );
  return [`${caller} calls ${callee}`, ...lines].join("\n");
}

function labelEdge({ anomaly, observed }: Edge): string {
  if (!anomaly) return "";
  const [key, unit] = FIGURES[anomaly];
  return formatMetric(observed[key], unit) + (anomaly === "reliability" ? " fail" : "");
}

function EdgeLabel({ text, x, y }: { text: string; x: number; y: number }) {
  const width = widthOf(text);
  return (
    <g transform={`translate(${x} ${y})`}>
      <rect x={-width / 2} y={-LABEL_HEIGHT / 2} width={width} height={LABEL_HEIGHT} rx={4} />
      <text>{text}</text>
    </g>
  );
}

// A traffic anomaly spreads along the calls, and the others against them.
function onChain(chain: string[], { caller, callee, anomaly }: Edge): boolean {
  const [from, to] = [chain.indexOf(caller), chain.indexOf(callee)];
  return anomaly !== "" && from >= 0 && to >= 0 && Math.abs(from - to) === 1;
}

export function CallGraph(props: { verdict: Verdict; chosen?: Candidate; whole: boolean }) {
  const { verdict, chosen, whole } = props;
  const { entry, candidates } = verdict;
  const all = verdict.edges.filter(({ caller, callee }) => caller && caller !== callee);
  const edges = all.filter((edge, i) => whole || edge.anomaly || i < READABLE_EDGES);
  // Placed again only when its shape changes, not with every refresh of its figures.
  const shape = JSON.stringify(
    edges.map(({ caller, callee, anomaly }): Call => ({ caller, callee, marked: anomaly !== "" })),
  );
  const { width, height, nodes, paths } = useMemo(
    () => placeGraph(entry, JSON.parse(shape) as Call[]),
    [entry, shape],
  );
  const chain = chosen?.chain ?? [];
  const toneOf = (edge: Edge) => (onChain(chain, edge) ? 2 : edge.anomaly ? 1 : 0);
  const drawn = edges
    .flatMap((edge, i) => (paths[i] ? [{ edge, ...paths[i] }] : []))
    .sort((a, b) => toneOf(a.edge) - toneOf(b.edge));
  // Where the graph outgrows its frame, the chosen service is what shows.
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const outer = frame.current?.getBoundingClientRect();
    const inner = frame.current?.querySelector(".cause")?.getBoundingClientRect();
    if (!outer || !inner) return;
    frame.current?.scrollBy(
      inner.x - outer.x + (inner.width - outer.width) / 2,
      inner.y - outer.y + (inner.height - outer.height) / 2,
    );
  }, [chosen?.service, whole]);

  return (
    <section class="card stack" aria-label="Call graph">
      <div class="row wrap">
        <h2>Call graph</h2>
        <span class="faint grow legend">
          Arrows point from caller to callee.
          {chosen && ` Red is how the fault spread from ${chosen.service}.`}
          {edges.some((edge) => toneOf(edge) === 1) && " Amber leads to other candidates."}
          {whole && verdict.truncated && " Calls far from the entry are left out."}
        </span>
        {all.length > READABLE_EDGES && (
          <button class="quiet" onClick={() => go({ graph: whole ? "" : "all" }, "replace")}>
            {whole ? "Show fewer" : `Show ${countOf(all.length, "call")}`}
          </button>
        )}
      </div>
      <div class="graph" tabIndex={0} ref={frame}>
        <svg
          viewBox={`0 0 ${width} ${height}`}
          style={{ maxWidth: `${width * 1.1}px`, minWidth: `${width * 0.75}px` }}
        >
          {drawn.map(({ edge, curve, end, way, label }) => (
            <g
              key={`${edge.caller}\n${edge.callee}`}
              class={`edge ${["", "marked", "chosen"][toneOf(edge)] ?? ""}`}
            >
              <title>{describeEdge(edge)}</title>
              <path class="reach" d={curve} />
              <path d={curve} />
              <path class="arrow" d={`M${end.x} ${end.y - 4}v8l${way * 7} -4z`} />
              {edge.anomaly && <EdgeLabel text={labelEdge(edge)} {...label} />}
            </g>
          ))}
          {nodes.map(({ name, x, y, width: length }) => {
            const rank = candidates.findIndex((candidate) => candidate.service === name) + 1;
            const role = name === chosen?.service ? "cause" : chain.includes(name) ? "chosen" : "";
            return (
              <g
                key={name}
                class={`node ${role} ${rank ? "candidate" : ""}`}
                transform={`translate(${x} ${y})`}
                onClick={() => rank && go({ candidate: name }, "replace")}
              >
                <title>{name}</title>
                <rect
                  x={-length / 2}
                  y={-NODE_HEIGHT / 2}
                  width={length}
                  height={NODE_HEIGHT}
                  rx={6}
                />
                <text>{shorten(name)}</text>
                {rank > 0 && (
                  <g
                    class="rank"
                    transform={`translate(${length / 2 - 2} ${-NODE_HEIGHT / 2 + 2})`}
                  >
                    <circle r={8} />
                    <text>{rank}</text>
                  </g>
                )}
              </g>
            );
          })}
        </svg>
      </div>
    </section>
  );
}
