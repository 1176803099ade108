import { formatTime } from "../format";
import { CopyButton, IconButton } from "../parts/icon";
import { useKeys } from "../parts/keys";
import { Level } from "../parts/marks";
import { go } from "../view";
import type { Detail } from "./load";
import { Message } from "./message";

/** `place` is the view's: which sample to show, from 1 for the newest. */
export function Samples({ samples, place }: { samples: Detail["samples"]; place: string }) {
  const index = Math.max(0, Math.min((parseInt(place) || 1) - 1, samples.length - 1));
  const step = (by: number) =>
    samples[index + by] && (() => go({ sample: String(index + by + 1) }, "replace"));
  const [newer, older] = [step(-1), step(1)];
  useKeys({ j: older, k: newer });
  const sample = samples[index];
  if (!sample) return null;
  const { message = "", service, release, traceId } = sample;
  return (
    <section class="card stack" aria-label="Samples">
      <div class="row">
        <h2 class="grow">
          Sample{" "}
          <span class="faint">
            {index + 1} of {samples.length}
          </span>
        </h2>
        <div class="row tight">
          <IconButton icon="left" label="Newer sample" onClick={newer} />
          <IconButton icon="right" label="Older sample" onClick={older} />
          <CopyButton text={message} label="Copy the sample" />
        </div>
      </div>
      <p class="row wrap facts">
        <Level level={sample.level} />
        <span>{formatTime(sample.time)}</span>
        {Object.entries({ service, release, trace: traceId }).map(
          ([name, value]) =>
            value && (
              <span key={name}>
                <span class="faint">{name}</span> {value}
              </span>
            ),
        )}
      </p>
      <Message text={message} />
      {sample.cut && <p class="faint">The record was longer; this is its start.</p>}
    </section>
  );
}
