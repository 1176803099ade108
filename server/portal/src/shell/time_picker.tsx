import { useState } from "preact/hooks";

import { type Span, toTime } from "../api/model";
import { formatLength, formatMinute, formatSpan, fromWallTime, HOUR, isUtc } from "../format";
import { onSubmit, TimeField } from "../parts/form";
import { Icon } from "../parts/icon";
import { Choice, Menu } from "../parts/menu";
import { go, lastOf, rangeOf, secondsOf, type View } from "../view";

const PRESETS = ["5m", "15m", "1h", "6h", "24h", "7d", "all"];

function describe(last: string, from = "", to = ""): string {
  const [start, end] = [toTime(from), toTime(to)];
  if (from && to) return formatSpan({ start, end });
  if (from) return `Since ${formatMinute(start)}`;
  if (!secondsOf(last)) return to ? `Until ${formatMinute(end)}` : "All time";
  const length = formatLength(secondsOf(last) * 1000);
  return to ? `${length} to ${formatMinute(end)}` : `Last ${length.replace(/^1 /, "")}`;
}

function CustomRange({ span, close }: { span: Span; close: () => void }) {
  const [reversed, setReversed] = useState(false);
  const apply = (field: (name: string) => string) => {
    const [start, end] = [fromWallTime(field("from")), fromWallTime(field("to"))];
    setReversed(start >= end);
    if (start >= end) return;
    go(rangeOf({ start, end }));
    close();
  };
  return (
    <form class="stack" onSubmit={onSubmit(apply)}>
      <TimeField label="From" name="from" time={span.start} required />
      <TimeField label="To" name="to" time={span.end} required />
      {reversed && (
        <p role="alert" class="fault">
          The end must come after the start.
        </p>
      )}
      <label class="row">
        <input
          type="checkbox"
          checked={isUtc()}
          onChange={() => go({ tz: isUtc() ? "" : "utc" }, "replace")}
        />
        Show times in UTC
      </label>
      <button class="primary">Apply</button>
    </form>
  );
}

export function TimePicker({ view }: { view: View }) {
  const last = lastOf(view);
  const end = toTime(view.to) || Date.now();
  const start = toTime(view.from) || end - (secondsOf(last) * 1000 || HOUR);
  const label = (
    <>
      <Icon name="clock" />
      {describe(last, view.from, view.to)}
      {isUtc() && <span class="faint">UTC</span>}
    </>
  );
  return (
    <Menu label={label} name="Time range" shortcut="t" side="right">
      {(close) => (
        <div class="time-picker">
          <div>
            {PRESETS.map((preset) => (
              <Choice
                key={preset}
                chosen={preset === last && !view.to}
                onClick={() => {
                  go({ last: preset, from: "", to: "" });
                  close();
                }}
              >
                {describe(preset)}
              </Choice>
            ))}
          </div>
          <CustomRange key={view.tz} span={{ start, end }} close={close} />
        </div>
      )}
    </Menu>
  );
}
