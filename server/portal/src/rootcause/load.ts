import type {
  CallFiguresJson,
  RootCauseCandidateJson,
  RootCauseEvidenceJson,
} from "../../generated/errsift/v1/rootcause_pb";
import { call } from "../api/client";
import { toCount, toLength, toTime, word } from "../api/model";

function toEvidence({ metric = "", unit = "", series = [], ...means }: RootCauseEvidenceJson) {
  return {
    metric,
    unit,
    baseline: Number(means.baseline ?? 0),
    observed: Number(means.observed ?? 0),
    points: series.map((point) => ({ time: toTime(point.time), value: Number(point.value ?? 0) })),
  };
}
export type Evidence = ReturnType<typeof toEvidence>;

function toCandidate(candidate: RootCauseCandidateJson) {
  return {
    service: candidate.service ?? "",
    anomaly: word(candidate.anomaly),
    score: Number(candidate.score ?? 0),
    chain: candidate.chain ?? [],
    onset: toTime(candidate.onset),
    evidence: candidate.evidence?.map(toEvidence) ?? [],
    categories: candidate.categories ?? [],
  };
}
export type Candidate = ReturnType<typeof toCandidate>;

function toFigures(figures: CallFiguresJson = {}) {
  return {
    requests: Number(figures.requestsPerMinute ?? 0),
    errorPercent: 100 * Number(figures.errorRate ?? 0),
    latency: Number(figures.latencyMs ?? 0),
  };
}

export async function loadVerdict(
  { tenant, entry, at }: { tenant: string; entry: string; at: string },
  signal: AbortSignal,
) {
  const reply = await call("locateRootCause", { tenant, entry, at: at || undefined }, signal);
  return {
    entry: reply.entry ?? "",
    at: toTime(reply.at),
    step: toLength(reply.step),
    candidates: reply.candidates?.map(toCandidate) ?? [],
    omitted: toCount(reply.omittedCount),
    truncated: reply.edgesTruncated ?? false,
    edges: (reply.edges ?? []).map((edge) => ({
      caller: edge.caller ?? "",
      callee: edge.callee ?? "",
      anomaly: word(edge.anomaly),
      observed: toFigures(edge.observed),
      baseline: toFigures(edge.baseline),
    })),
  };
}
export type Verdict = Awaited<ReturnType<typeof loadVerdict>>;
export type Edge = Verdict["edges"][number];
