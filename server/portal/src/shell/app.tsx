import "./shell.css";

import { useErrorBoundary, useLayoutEffect } from "preact/hooks";

import { ApiError, call, Code } from "../api/client";
import { token } from "../api/token";
import { useQuery } from "../api/use_query";
import { CategoryPage } from "../category/category_page";
import { OverviewPage } from "../overview/overview_page";
import { Loading, Problem } from "../parts/states";
import { RootCausePage } from "../rootcause/root_cause_page";
import { useStore } from "../store";
import { currentView, go, isLive, type View } from "../view";
import { TopBar } from "./top_bar";

async function loadTenants(_: null, signal: AbortSignal): Promise<string[]> {
  const { tenants = [] } = await call("listTenants", {}, signal);
  return tenants.map((tenant) => tenant.name ?? "");
}

function Page({ view }: { view: View }) {
  const [fault] = useErrorBoundary() as [unknown, unknown];
  if (fault) return <Problem error={ApiError.from(fault)} />;
  if (view.category) return <CategoryPage view={view} />;
  return view.page === "rootcause" ? <RootCausePage view={view} /> : <OverviewPage view={view} />;
}

function Portal() {
  const view = useStore(currentView);
  const { data: tenants, error } = useQuery(loadTenants, null, isLive(view));
  const firstTenant = tenants?.includes("default") ? "default" : tenants?.[0];
  useLayoutEffect(() => {
    if (!view.tenant && firstTenant) go({ tenant: firstTenant }, "replace");
  }, [view.tenant, firstTenant]);

  const locked = error?.code === Code.unauthenticated;
  const ready = !locked && (view.tenant !== "" || tenants?.length === 0);
  return (
    <>
      <TopBar view={view} tenants={tenants ?? []} locked={locked} />
      <main>
        {ready && <Page key={`${view.tenant}/${view.page}/${view.category}`} view={view} />}
        {!ready && (error ? <Problem error={error} /> : <Loading />)}
      </main>
    </>
  );
}

/** Nothing that one token loaded stays on the page under another. */
export function App() {
  return <Portal key={useStore(token)} />;
}
