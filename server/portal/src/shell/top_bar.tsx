import { useState } from "preact/hooks";

import { token } from "../api/token";
import { refresh } from "../api/use_query";
import { Select } from "../parts/form";
import { IconButton } from "../parts/icon";
import { useKeys } from "../parts/keys";
import { Link } from "../parts/link";
import { useStore } from "../store";
import { go, isLive, NO_FILTERS, OVERVIEW, ROOT_CAUSE, type View } from "../view";
import { Help } from "./help";
import { theme, toggleTheme } from "./theme";
import { TimePicker } from "./time_picker";

function TenantPicker({ tenant, tenants }: { tenant: string; tenants: string[] }) {
  const pick = (name: string) =>
    go({ ...NO_FILTERS, tenant: name, category: "", entry: "", candidate: "" });
  const choices = new Map(tenants.map((name) => [name, name]));
  return <Select label="Tenant" value={tenant} choices={choices} onPick={pick} />;
}

export function TopBar(props: { view: View; tenants: string[]; locked: boolean }) {
  const { view, tenants, locked } = props;
  const [helping, setHelping] = useState(false);
  const dark = useStore(theme) === "dark";
  const live = isLive(view);
  const toggleLive = () => go({ live: live ? "off" : "" }, "replace");
  const onRootCause = view.page === "rootcause" && !view.category;
  useKeys({
    "1": () => go(OVERVIEW),
    "2": () => go(ROOT_CAUSE),
    "?": () => setHelping(true),
    l: toggleLive,
    r: refresh,
  });
  return (
    <header class="top-bar">
      <Link class="brand" to={{ ...OVERVIEW, ...NO_FILTERS }}>
        <img src="icon.svg" alt="" width="22" height="22" />
        errsift
      </Link>
      {!locked && (
        <>
          {view.tenant && <TenantPicker tenant={view.tenant} tenants={tenants} />}
          <nav>
            <Link to={OVERVIEW} aria-current={!onRootCause && "page"}>
              Errors
            </Link>
            <Link to={ROOT_CAUSE} aria-current={onRootCause && "page"}>
              Root cause
            </Link>
          </nav>
          <div class="row time-controls">
            {!onRootCause && <TimePicker view={view} />}
            <button class="live" aria-pressed={live} title="Refresh by itself" onClick={toggleLive}>
              {live ? "Live" : "Paused"}
            </button>
          </div>
        </>
      )}
      <div class="row tools">
        <IconButton
          icon={dark ? "sun" : "moon"}
          label={dark ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
        <IconButton icon="keyboard" label="Keyboard shortcuts" onClick={() => setHelping(true)} />
        {token.value && !locked && (
          <IconButton icon="leave" label="Forget the token" onClick={() => (token.value = "")} />
        )}
      </div>
      {helping && <Help onClose={() => setHelping(false)} />}
    </header>
  );
}
