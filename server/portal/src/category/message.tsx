// A log message, with any stack trace in it made easy to scan.

// A frame of Java, JavaScript, .NET, Python, Ruby, Go, PHP or native code.
const FRAME = /^\s+(at |File "|from \S+:\d|\S+\.go:\d|\.\.\. \d+ )|^\s*#\d+ /;
const CAUSE =
  /^\s*(Caused by|Suppressed|Traceback|panic:|goroutine \d|[\w.$]{0,200}(Error|Exception)\b)/;
// The frames at either end of a run say the most: where it failed is first in Java, last in Python.
const KEPT_FIRST = 5;
const KEPT_LAST = 2;
const LEAST_FOLDED = 4;

interface Run {
  frames: boolean;
  lines: string[];
}

function runsOf(text: string): Run[] {
  const runs: Run[] = [];
  for (const line of text.split(/\r?\n/)) {
    const last = runs.at(-1);
    // Python prints the source under each frame, and Go the function above it.
    const inTrace = last?.frames === true && /^\s+\S|^\S+\(.*\)$/.test(line) && !CAUSE.test(line);
    const frames = FRAME.test(line) || inTrace;
    if (last?.frames === frames) last.lines.push(line);
    else runs.push({ frames, lines: [line] });
  }
  return runs;
}

function Lines({ lines, frames }: Run) {
  return (
    <>
      {lines.map((line, i) => (
        <div key={i} class={frames ? "frame" : CAUSE.test(line) ? "cause" : ""}>
          {line || "\n"}
        </div>
      ))}
    </>
  );
}

function Folded({ lines, frames }: Run) {
  const middle = lines.slice(KEPT_FIRST, -KEPT_LAST);
  if (!frames || middle.length < LEAST_FOLDED) return <Lines lines={lines} frames={frames} />;
  return (
    <>
      <Lines lines={lines.slice(0, KEPT_FIRST)} frames />
      <details>
        <summary>{middle.length} more lines</summary>
        <Lines lines={middle} frames />
      </details>
      <Lines lines={lines.slice(-KEPT_LAST)} frames />
    </>
  );
}

export function Message({ text }: { text: string }) {
  return (
    <div class="message">
      {runsOf(text).map((run, i) => (
        <Folded key={i} {...run} />
      ))}
    </div>
  );
}
