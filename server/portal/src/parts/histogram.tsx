// Records over time, stacked. Dragging across it zooms in.
import type { ComponentChildren } from "preact";
import { useCallback, useMemo, useState } from "preact/hooks";
import uPlot from "uplot";

import type { Bins, Span } from "../api/model";
import { formatCount, formatLength, formatShort, formatSpan, MINUTE } from "../format";
import { colour } from "../shell/theme";
import { go, rangeOf } from "../view";
import { Chart, type ChartOptions } from "./chart";
import { IconButton } from "./icon";
import { useKeys } from "./keys";

/** The most bins to ask for: an hour by the minute, with its ends widened. */
export const MAX_BINS = 75;

const WHOLE_STEPS = Array.from({ length: 15 }, (_, power) =>
  [1, 2, 5].map((digit) => digit * 10 ** power),
).flat();

export interface Layer {
  label: string;
  /** A colour's name in base.css. */
  colour: string;
  counts: number[];
}

// The last time is where the last bin ends. The tallest series comes first, to be painted over.
function stack(bins: Bins, layers: Layer[]): uPlot.AlignedData {
  const times = Array.from(
    { length: bins.count + 1 },
    (_, i) => (bins.start + i * bins.step) / 1000,
  );
  let sums = times.map(() => 0);
  const tops = layers.map(({ counts }) => (sums = sums.map((sum, i) => sum + (counts[i] ?? 0))));
  return [times, ...tops.reverse()];
}

function binAt(plot: uPlot, left: number): number {
  const count = plot.data[0].length - 1;
  return Math.max(0, Math.min(count - 1, Math.floor((left / plot.rect.width) * count)));
}

function zoomToSelection(plot: uPlot): void {
  const { left, width } = plot.select;
  if (width <= 0) return;
  plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  const edge = (bin: number) => (plot.data[0][bin] ?? 0) * 1000;
  go(rangeOf({ start: edge(binAt(plot, left)), end: edge(binAt(plot, left + width) + 1) }));
}

function Tooltip({ bins, layers, bin }: { bins: Bins; layers: Layer[]; bin: number }) {
  const start = bins.start + bin * bins.step;
  const present = layers.filter((layer) => layer.counts[bin]).reverse();
  const total = present.reduce((sum, layer) => sum + (layer.counts[bin] ?? 0), 0);
  return (
    <div class={`tooltip ${bin < bins.count / 2 ? "right" : "left"}`}>
      <p class="row">
        <strong class="grow">{formatSpan({ start, end: start + bins.step })}</strong>
        <strong>{formatCount(total)}</strong>
      </p>
      {layers.length > 1 &&
        present.map((layer) => (
          <p key={layer.colour} class="row">
            <span class="swatch" style={{ background: `var(--${layer.colour})` }} />
            <span class="grow clip">{layer.label}</span>
            {formatCount(layer.counts[bin] ?? 0)}
          </p>
        ))}
    </div>
  );
}

function TimeSteps({ span: { start, end } }: { span: Span }) {
  // Each end moves by a share of the length, in whole minutes.
  const move = (startBy: number, endBy: number) => () => {
    const by = (share: number) =>
      Math.sign(share) * Math.ceil((Math.abs(share) * (end - start)) / MINUTE) * MINUTE;
    go(rangeOf({ start: start + by(startBy), end: end + by(endBy) }));
  };
  const hasLater = end < Date.now();
  const earlier = move(-0.5, -0.5);
  const later = hasLater ? move(0.5, 0.5) : undefined;
  const zoomOut = hasLater ? move(-0.5, 0.5) : move(-1, 0);
  const zoomIn = end - start > 2 * MINUTE ? move(0.25, -0.25) : undefined;
  useKeys({ "[": earlier, "]": later, "-": zoomOut, "+": zoomIn, "=": zoomIn });
  return (
    <div class="row tight">
      <IconButton icon="left" label="Earlier" onClick={earlier} />
      <IconButton icon="minus" label="Zoom out" onClick={zoomOut} />
      <IconButton icon="plus" label="Zoom in" onClick={zoomIn} />
      <IconButton icon="right" label="Later" onClick={later} />
    </div>
  );
}

interface Props {
  span: Span;
  bins: Bins;
  /** The lowest first. */
  layers: Layer[];
  children: ComponentChildren;
}

export function Histogram({ span, bins, layers, children }: Props) {
  const [hovered, setHovered] = useState(-1);
  const data = useMemo(() => stack(bins, layers), [bins, layers]);
  const colours = layers.map((layer) => layer.colour).join();
  const options = useCallback((): ChartOptions => {
    const paths = uPlot.paths.bars?.({ align: 1, size: [0.86, Infinity] });
    const bars = (name: string) => ({
      fill: colour(name),
      width: 0,
      paths,
      points: { show: false },
    });
    return {
      series: [{}, ...colours.split(",").reverse().map(bars)],
      scales: { y: { range: (_plot, _least, most) => [0, Math.max(1, most * 1.05)] } },
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 4 } },
      hooks: {
        setSelect: [zoomToSelection],
        setCursor: [
          (plot) => {
            const { left = -1 } = plot.cursor;
            setHovered(left < 0 ? -1 : binAt(plot, left));
          },
        ],
      },
    };
  }, [colours]);
  const step = formatLength(bins.step).replace(/^1 /, "");
  return (
    <section class="card histogram">
      <div class="row">
        <p class="grow">{children}</p>
        <span class="faint wide-only">
          {formatSpan(span)} · per {step} · drag to zoom
        </span>
        <TimeSteps span={span} />
      </div>
      <div class="plot">
        <Chart
          label={`Records per ${step}`}
          data={data}
          options={options}
          formatValue={formatShort}
          valueSteps={WHOLE_STEPS}
        />
        {hovered >= 0 && <Tooltip bins={bins} layers={layers} bin={hovered} />}
      </div>
    </section>
  );
}
