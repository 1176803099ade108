// The overview when it has nothing to list.
import { token } from "../api/token";
import { countOf, formatSpan } from "../format";
import { Command, serverOptions, shellWord } from "../parts/commands";
import { Link } from "../parts/link";
import { Notice } from "../parts/states";
import { useTitle } from "../parts/title";
import { ALL_TIME, NO_FILTERS, type View } from "../view";
import type { Overview } from "./load";

function curlCommand(tenant: string): string {
  const body = JSON.stringify({ tenant: tenant || "default", lines: ["ERROR timeout after 30ms"] });
  return [
    `curl ${shellWord(new URL("errsift.v1.Errsift/IngestLogs", location.href).href)}`,
    ...(token.value ? [`-H "Authorization: Bearer $ERRSIFT_TOKEN"`] : []),
    "-H 'Content-Type: application/json'",
    `-d ${shellWord(body)}`,
  ].join(" \\\n  ");
}

export function Welcome({ tenant, received }: { tenant: string; received: number }) {
  useTitle("No logs yet");
  return (
    <Notice title={received > 0 ? "No errors to show" : "Send your first logs"}>
      <p>
        {received > 0
          ? `${countOf(received, "record")} arrived, but all were below this tenant's level or have expired.`
          : `Nothing has arrived${tenant && ` for “${tenant}”`} yet.`}{" "}
        This page fills by itself when errors do.
      </p>
      <Command
        title="Fill the tenant demo with a simulated shop"
        text={`errsift demo ${serverOptions("")}`}
      />
      <Command
        title="Send a file, and follow it as it grows"
        text={`errsift ingest app.log --follow ${serverOptions(tenant)}`}
      />
      <Command title="Send one line over HTTP" text={curlCommand(tenant)} />
    </Notice>
  );
}

export function NoRows({ view, overview }: { view: View; overview: Overview }) {
  const filtered = view.q || view.show || view.level || view.service.length || view.release.length;
  return (
    <Notice title={filtered ? "No errors match" : "No errors in this time range"}>
      {overview.retained && <p>This tenant has records from {formatSpan(overview.retained)}.</p>}
      <p class="row wrap">
        {Boolean(filtered) && (
          <Link class="button" to={NO_FILTERS}>
            Clear the filters
          </Link>
        )}
        {view.last !== "all" && (
          <Link class="button" to={ALL_TIME}>
            Show all time
          </Link>
        )}
      </p>
    </Notice>
  );
}
