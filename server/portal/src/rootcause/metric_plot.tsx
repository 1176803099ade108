import { useCallback, useMemo, useState } from "preact/hooks";
import type uPlot from "uplot";

import { formatClock, formatMetric } from "../format";
import { Chart, type ChartOptions } from "../parts/chart";
import { colour } from "../shell/theme";
import type { Evidence } from "./load";

// The metric, with a gap wherever a step has no point, and its usual value.
function toData({ points, baseline }: Evidence, step: number): uPlot.AlignedData {
  const spaced = points.flatMap((point, i) => {
    const gap = (points[i + 1]?.time ?? 0) - point.time > step;
    return gap ? [point, { time: point.time + step, value: null }] : [point];
  });
  return [
    spaced.map((point) => point.time / 1000),
    spaced.map((point) => point.value),
    spaced.map(() => baseline),
  ];
}

function shadeFrom(plot: uPlot, time: number): void {
  const { left, top, width, height } = plot.bbox;
  const x = Math.max(left, plot.valToPos(time / 1000, "x", true));
  plot.ctx.save();
  plot.ctx.fillStyle = colour("red-wash");
  plot.ctx.fillRect(x, top, Math.max(0, left + width - x), height);
  plot.ctx.restore();
}

export function MetricPlot(props: { evidence: Evidence; onset: number; step: number }) {
  const { evidence, onset, step } = props;
  const { metric, unit, baseline, observed } = evidence;
  const [hovered, setHovered] = useState(-1);
  const data = useMemo(() => toData(evidence, step), [evidence, step]);
  const format = useCallback((value: number) => formatMetric(value, unit), [unit]);
  const options = useCallback(
    (): ChartOptions => ({
      series: [
        {},
        { stroke: colour("red"), width: 1.5, points: { size: 4 } },
        { stroke: colour("faint"), dash: [4, 4], points: { show: false } },
      ],
      scales: { y: { range: (_plot, _least, most) => [0, most * 1.1 || 1] } },
      cursor: { y: false, points: { show: false }, drag: { x: false } },
      hooks: {
        drawClear: [(plot) => shadeFrom(plot, onset)],
        setCursor: [(plot) => setHovered(plot.cursor.idx ?? -1)],
      },
    }),
    [onset],
  );
  const [time, value] = [data[0][hovered], data[1]?.[hovered]];
  return (
    <figure class="metric">
      <figcaption class="row">
        <span class="grow clip">{metric}</span>
        {time !== undefined && typeof value === "number" ? (
          <span>
            <span class="faint">{formatClock(time * 1000)}</span> <strong>{format(value)}</strong>
          </span>
        ) : (
          <span>
            <span class="faint">{format(baseline)} →</span> <strong>{format(observed)}</strong>
          </span>
        )}
      </figcaption>
      {evidence.points.length > 0 && (
        <Chart label={metric} data={data} options={options} formatValue={format} />
      )}
    </figure>
  );
}
