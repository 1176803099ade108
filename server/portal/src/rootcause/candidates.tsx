import { toCount } from "../api/model";
import { countOf, formatCount, formatMetric, formatMinute } from "../format";
import { useKeys } from "../parts/keys";
import { Link } from "../parts/link";
import { Badge, Template } from "../parts/marks";
import { go, NO_FILTERS, OVERVIEW, rangeOf } from "../view";
import type { Candidate, Verdict } from "./load";
import { MetricPlot } from "./metric_plot";

const SYMPTOMS = {
  performance: "slow",
  reliability: "failing",
  traffic: "unusual traffic",
  "": "",
};
const CONTEXT_STEPS = 30;

interface Props {
  verdict: Verdict;
  chosen: Candidate;
}

export function CandidateList({ verdict: { candidates, omitted }, chosen }: Props) {
  const choose = (candidate?: Candidate) =>
    candidate && go({ candidate: candidate.service }, "replace");
  const step = (by: number) => () => choose(candidates[candidates.indexOf(chosen) + by]);
  useKeys({ j: step(1), k: step(-1) });
  return (
    <section class="card candidates" aria-label="Candidates">
      <h2>Candidates</h2>
      {candidates.map((candidate, i) => {
        const [first] = candidate.evidence;
        return (
          <button key={i} aria-pressed={candidate === chosen} onClick={() => choose(candidate)}>
            <span class="rank">{i + 1}</span>
            <span class="grow">
              <strong class="clip">{candidate.service}</strong>
              <span class="faint clip">
                {first && `${first.metric} ${formatMetric(first.observed, first.unit)}`}
              </span>
            </span>
            <span title="Its share of the evidence">{Math.round(candidate.score * 100)}%</span>
          </button>
        );
      })}
      {omitted > 0 && <p class="faint">and {formatCount(omitted)} less likely</p>}
    </section>
  );
}

export function CandidateDetail({ verdict: { at, step }, chosen }: Props) {
  const { service, anomaly, onset, chain, evidence, categories } = chosen;
  const around = rangeOf({ start: (onset || at) - CONTEXT_STEPS * step, end: at });
  return (
    <section class="card stack" aria-label="Evidence">
      <div class="row wrap">
        <h2>{service}</h2>
        {anomaly && <Badge kind="new" text={SYMPTOMS[anomaly]} />}
        <span class="faint grow">since {formatMinute(onset)}</span>
        <Link to={{ ...OVERVIEW, ...NO_FILTERS, ...around, service: [service] }}>
          All its errors
        </Link>
      </div>
      {chain.length > 1 && (
        <p>
          <span class="faint">Spread</span> {chain.join(" → ")}
        </p>
      )}
      {categories.length > 0 && (
        <div class="pairs">
          <h3>Its new and growing errors</h3>
          {categories.map(({ id, template = "", count, expectedCount, isNew }) => (
            <div key={id} class="row">
              <Badge kind={isNew ? "new" : "spiking"} />
              <Link class="grow clip plain" to={{ ...NO_FILTERS, category: id }}>
                <Template text={template} />
              </Link>
              {countOf(toCount(count), "record")}
              {!isNew && (
                <span class="faint">usually {formatCount(Number(expectedCount ?? 0))}</span>
              )}
            </div>
          ))}
        </div>
      )}
      <div class="metrics">
        {evidence.map((item, i) => (
          <MetricPlot key={i} evidence={item} onset={onset} step={step} />
        ))}
      </div>
    </section>
  );
}
