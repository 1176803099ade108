// uPlot in the portal's look.
import "./chart.css";

import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";

import { formatClock, formatDate, isUtc } from "../format";
import { colour, theme } from "../shell/theme";
import { useStore } from "../store";

export type ChartOptions = Omit<uPlot.Options, "width" | "height">;

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720]
  .concat([1, 2, 7, 14, 30, 90, 365, 3650, 36500].map((days) => days * 1440))
  .map((minutes) => minutes * 60);

function axesOf(formatValue: (value: number) => string, steps?: number[]): uPlot.Axis[] {
  const common = {
    stroke: colour("faint"),
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
  };
  const label = (seconds: number) =>
    formatClock(seconds * 1000) === "00:00"
      ? formatDate(seconds * 1000)
      : formatClock(seconds * 1000);
  return [
    {
      ...common,
      size: 22,
      space: 90,
      incrs: TICK_SECONDS,
      grid: { show: false },
      values: (_, ticks) => ticks.map(label),
    },
    {
      ...common,
      size: 56,
      space: 32,
      ...(steps && { incrs: steps }),
      grid: { stroke: colour("line"), width: 1 },
      values: (_, ticks) => ticks.map(formatValue),
    },
  ];
}

interface Props {
  label: string;
  /** Times in seconds, then each series. */
  data: uPlot.AlignedData;
  /** The chart is built again whenever this is another function. */
  options: () => ChartOptions;
  formatValue: (value: number) => string;
  /** The distances that ticks of the value axis may have. */
  valueSteps?: number[];
}

/** It takes the size that CSS gives it. */
export function Chart({ label, data, options, formatValue, valueSteps }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const look = useStore(theme);
  const utc = isUtc();

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    const defaults: Partial<uPlot.Options> = {
      legend: { show: false },
      padding: [8, 16, 0, 0],
      axes: axesOf(formatValue, valueSteps),
      tzDate: (seconds) =>
        utc ? uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC") : new Date(seconds * 1000),
    };
    const chart = (plot.current = new uPlot({ ...size(), ...defaults, ...options() }, [], element));
    const observer = new ResizeObserver(() => chart.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [options, formatValue, valueSteps, look, utc]);
  useLayoutEffect(
    () => plot.current?.setData(data),
    [data, options, formatValue, valueSteps, look, utc],
  );

  return <div class="chart" role="img" aria-label={label} ref={box} />;
}
