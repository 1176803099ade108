// What changed, in one line.
import { isUrgent } from "../api/model";
import { countOf, formatSpan } from "../format";
import { Icon } from "../parts/icon";
import { Link } from "../parts/link";
import { useTitle } from "../parts/title";
import { ROOT_CAUSE } from "../view";
import type { Overview } from "./load";

const LISTED_SERVICES = 5;

export function Headline({ overview, tenant }: { overview: Overview; tenant: string }) {
  const { categories, baseline, silentServices } = overview;
  const urgent = categories.filter(isUrgent).length;
  const silent = silentServices.length;
  useTitle(urgent > 0 ? `(${urgent}) ${tenant}` : tenant);

  const kinds = (count: number) => `${countOf(count, "kind")} of error`;
  let title = baseline ? "Nothing new or spiking" : kinds(categories.length);
  if (silent > 0) title = `${countOf(silent, "service has", "services have")} gone silent`;
  if (urgent > 0) title = `${kinds(urgent)} ${urgent === 1 ? "needs" : "need"} a look`;
  const alarming = urgent + silent > 0;
  return (
    <>
      <div class="headline row" data-tone={alarming ? "new" : baseline ? "resolved" : ""}>
        <h1>{title}</h1>
        <span class="faint grow">
          {baseline
            ? `compared with ${formatSpan(baseline)}`
            : "with too little history yet to say what changed"}
        </span>
        {alarming && (
          <Link class="button" to={{ ...ROOT_CAUSE, at: "" }}>
            Find the root cause <Icon name="right" />
          </Link>
        )}
      </div>
      {silent > 0 && (
        <p class="banner">
          <strong>
            No records from {silentServices.slice(0, LISTED_SERVICES).join(", ")}
            {silent > LISTED_SERVICES && ` and ${silent - LISTED_SERVICES} more`}.
          </strong>{" "}
          A silent service may be down rather than fixed.
        </p>
      )}
    </>
  );
}
