import { call } from "../api/client";
import { toBins, toCategory, toCount, toShares, toSpan, toTime, word } from "../api/model";
import { MAX_BINS } from "../parts/histogram";
import { requestOf, type Selection } from "../view";

export async function loadDetail(question: Selection & { id: string }, signal: AbortSignal) {
  const request = { ...requestOf(question), id: question.id, maxBins: MAX_BINS };
  const reply = await call("showCategory", request, signal);
  const { members = [], samples = [], slots = [] } = reply;
  return {
    category: toCategory(reply.category ?? {}),
    span: toSpan(reply.window),
    bins: toBins(reply.bins),
    levels: toShares(reply.levels),
    releases: toShares(reply.releases),
    members: members.map((member) => ({ ...member, count: toCount(member.count) })),
    memberCount: toCount(reply.memberCount),
    // Newest first.
    samples: samples
      .map((sample) => ({ ...sample, time: toTime(sample.time), level: word(sample.level) }))
      .reverse(),
    slots: new Map(slots.map((slot) => [slot.index ?? 0, toShares(slot.estimatedValues)])),
  };
}
export type Detail = Awaited<ReturnType<typeof loadDetail>>;
