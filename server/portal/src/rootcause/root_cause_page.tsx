import "./root_cause.css";

import { Code } from "../api/client";
import { toTime } from "../api/model";
import { useQuery } from "../api/use_query";
import { formatMinute, fromWallTime } from "../format";
import { Command, serverOptions } from "../parts/commands";
import { onSubmit, TimeField } from "../parts/form";
import { Answer, Notice, sentenceOf } from "../parts/states";
import { useTitle } from "../parts/title";
import { go, isLive, toUrlTime, type View } from "../view";
import { CandidateDetail, CandidateList } from "./candidates";
import { CallGraph } from "./graph";
import { loadVerdict, type Verdict } from "./load";

const NEWEST = "newest";

function Question({ entry, at, verdict }: { entry: string; at: string; verdict?: Verdict }) {
  const ask = (field: (name: string) => string) => {
    const time = field("at") ? toUrlTime(fromWallTime(field("at"))) : NEWEST;
    go({ entry: field("entry"), at: time, candidate: "" });
  };
  const services = [...new Set(verdict?.edges.map((edge) => edge.callee))].sort();
  return (
    <form class="row wrap question" autocomplete="off" onSubmit={onSubmit(ask)}>
      <label class="field">
        Noticed at
        <input
          name="entry"
          list="services"
          defaultValue={entry}
          placeholder={verdict?.entry ?? "A service"}
        />
      </label>
      <datalist id="services">
        {services.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <TimeField label="When (empty: the newest calls)" name="at" time={toTime(at)} />
      <button>Locate</button>
    </form>
  );
}

function Conclusion({ verdict }: { verdict?: Verdict }) {
  const best = verdict?.candidates[0];
  const title = best ? `${best.service} is the likeliest cause` : "No anomaly found";
  useTitle(verdict ? title : "Root cause");
  return (
    <div class="grow conclusion">
      <div class="headline" data-tone={verdict && (best ? "new" : "resolved")}>
        <h1>{verdict ? title : "Root cause"}</h1>
      </div>
      {verdict && (
        <p class="faint">
          {best ? "of the trouble at" : "in the calls around"} {verdict.entry}, as of{" "}
          {formatMinute(verdict.at)}
        </p>
      )}
    </div>
  );
}

function Findings({ verdict, view }: { verdict: Verdict; view: View }) {
  const { candidates } = verdict;
  const chosen = candidates.find(({ service }) => service === view.candidate) ?? candidates[0];
  return (
    <>
      <CallGraph verdict={verdict} chosen={chosen} whole={view.graph === "all"} />
      {chosen && (
        <div class="findings">
          <CandidateList verdict={verdict} chosen={chosen} />
          <CandidateDetail verdict={verdict} chosen={chosen} />
        </div>
      )}
    </>
  );
}

export function RootCausePage({ view }: { view: View }) {
  // Unless told, it looks at the end of the range that the user had zoomed to.
  const at = view.at === NEWEST ? "" : view.at || view.to;
  const { tenant, entry } = view;
  const query = useQuery(loadVerdict, { tenant, entry, at }, isLive(view));
  const { error } = query;
  const unanswerable = error?.code === Code.failedPrecondition || error?.code === Code.notFound;
  return (
    <div class="stack">
      <div class="row wrap">
        <Conclusion verdict={query.data} />
        <Question key={`${entry} ${at}`} entry={entry} at={at} verdict={query.data} />
      </div>
      {unanswerable ? (
        <Notice title="Nothing to judge">
          <p role="alert">{sentenceOf(error)}</p>
          {error.code === Code.failedPrecondition && (
            <Command
              title="It needs the calls between services: send OTLP traces, or a file"
              text={`errsift ingest-calls calls.csv ${serverOptions(tenant)}`}
            />
          )}
        </Notice>
      ) : (
        <Answer query={query}>{(verdict) => <Findings verdict={verdict} view={view} />}</Answer>
      )}
    </div>
  );
}
