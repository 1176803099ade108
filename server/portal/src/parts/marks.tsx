// The small signs that describe a category.
import type { Category, Change } from "../api/model";
import { countOf, formatCount, formatShort, formatSpan } from "../format";

/** A template with its slots marked. `describe` gives a slot's tooltip. */
export function Template(props: { text: string; describe?: (slot: number) => string | undefined }) {
  if (!props.text) return <span class="template faint">(empty message)</span>;
  const parts = props.text.split("<*>").flatMap((text, i) => [
    i > 0 && (
      <span key={i} class="slot" title={props.describe?.(i - 1)}>
        {"<*>"}
      </span>
    ),
    text,
  ]);
  return <span class="template">{parts}</span>;
}

export function explainChange({ kind, count, expected, span, code, service }: Change): string {
  const part = (code && ` with code ${code}`) + (service && ` from ${service}`);
  const usual = expected < 1 ? "under 1" : `about ${formatCount(expected)}`;
  const before = kind === "new" ? "and none before" : `where ${usual} would be usual`;
  const when = span ? ` during ${formatSpan(span)}` : "";
  const tail = {
    regressed: "after it was resolved",
    silent: "and its service has stopped sending",
  };
  const ending = kind === "regressed" || kind === "silent" ? tail[kind] : before;
  return `${countOf(count, "record")}${part}${when}, ${ending}.`;
}

function labelChange({ kind, count, expected, code, service }: Change): string {
  const part = (code && ` ${code}`) + (service && kind !== "silent" ? ` in ${service}` : "");
  const factor = count / expected;
  const rounded = factor < 10 ? factor.toFixed(1) : formatShort(Math.round(factor));
  return kind + part + (kind === "spiking" && expected >= 1 ? ` ×${rounded}` : "");
}

export function Badge({ kind, text, title }: { kind: string; text?: string; title?: string }) {
  return (
    <span class="badge" data-tone={kind} title={title}>
      {text ?? kind}
    </span>
  );
}

export function Badges({ category }: { category: Category }) {
  const { change, state, overflow } = category;
  return (
    <>
      {state && state !== change?.kind && <Badge kind={state} />}
      {change && (
        <Badge kind={change.kind} text={labelChange(change)} title={explainChange(change)} />
      )}
      {overflow && (
        <Badge kind="overflow" title="Records that found no room in the memory budget" />
      )}
    </>
  );
}

export function Level({ level }: { level: string }) {
  return level ? (
    <span class="level" data-level={level}>
      {level}
    </span>
  ) : null;
}
