// The overview when it has nothing to list.
import { countOf, formatSpan } from "../format";
import { Link } from "../parts/link";
import { Command, Notice } from "../parts/states";
import { useTitle } from "../parts/title";
import { ALL_TIME, NO_FILTERS, type View } from "../view";
import type { Overview } from "./load";

/** The CLI's options for this server, supposing that it has the usual gRPC port. */
export function serverOptions(tenant: string): string {
  const option = tenant && tenant !== "default" ? ` --tenant ${tenant}` : "";
  return `--server ${location.hostname}:7733${option}`;
}

export function Welcome({ tenant, received }: { tenant: string; received: number }) {
  useTitle("No logs yet");
  const url = new URL("errsift.v1.Errsift/IngestLogs", location.href).href;
  const body = JSON.stringify({ tenant: tenant || "default", lines: ["ERROR timeout after 30ms"] });
  return (
    <Notice title={received > 0 ? "No errors to show" : "Send your first logs"}>
      <p>
        {received > 0
          ? `${countOf(received, "record")} arrived, but all were below this tenant's level or have expired.`
          : `Nothing has arrived${tenant && ` for ${tenant}`} yet.`}{" "}
        This page fills by itself when errors do.
      </p>
      <Command title="Look around a simulated shop" text={`errsift demo ${serverOptions("")}`} />
      <Command
        title="Send a file, and follow it as it grows"
        text={`errsift ingest app.log --follow ${serverOptions(tenant)}`}
      />
      <Command
        title="Send one line over HTTP"
        text={`curl ${url} \\\n  -H 'Content-Type: application/json' \\\n  -d '${body}'`}
      />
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
