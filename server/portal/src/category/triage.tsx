// Resolving, muting, describing and merging a category.
import { useState } from "preact/hooks";

import { ApiError, call, Code, type Request } from "../api/client";
import type { Category } from "../api/model";
import { refresh } from "../api/use_query";
import { DAY, formatCount, formatLength, formatMinute, HOUR } from "../format";
import { onSubmit } from "../parts/form";
import { Icon } from "../parts/icon";
import { useKeys } from "../parts/keys";
import { Choice, Menu } from "../parts/menu";
import { sentenceOf } from "../parts/states";
import { go, toUrlTime } from "../view";
import { MergeDialog } from "./merge_dialog";

type Edit = Omit<Request<"triageCategory">, "tenant" | "id">;

export interface Triage {
  category: Category;
  tenant: string;
  send: (edit: Edit) => void;
  /** Why the last edit failed, if it did. */
  fault: string;
}

export function useTriage(tenant: string, category: Category): Triage {
  const [fault, setFault] = useState("");
  const send = (edit: Edit) => {
    setFault("");
    call("triageCategory", { tenant, id: category.id, ...edit }).then(
      (reply) => {
        // A merge can change the id.
        const id = reply.category?.id;
        if (id && id !== category.id) go({ category: id }, "replace");
        refresh();
      },
      (cause: unknown) => {
        const error = ApiError.from(cause);
        const denied = error.code === Code.permissionDenied;
        setFault(sentenceOf(error) + (denied ? " Triage takes a token with the admin scope." : ""));
      },
    );
  };
  return { category, tenant, send, fault };
}

function MuteChoices({ mute }: { mute: (how: Edit["mute"]) => void }) {
  return (
    <>
      {[HOUR, DAY, 7 * DAY].map((length) => (
        <Choice key={length} onClick={() => mute({ endTime: toUrlTime(Date.now() + length) })}>
          For {formatLength(length)}
        </Choice>
      ))}
      <Choice onClick={() => mute({})}>For good</Choice>
      <form class="field" onSubmit={onSubmit((field) => mute({ recordsPerMinute: field("rate") }))}>
        <label for="mute-rate">Until a minute has this many records</label>
        <div class="row">
          <input id="mute-rate" class="grow" name="rate" type="number" min={1} required />
          <button>Mute</button>
        </div>
      </form>
    </>
  );
}

export function TriageActions({ category, tenant, send }: Triage) {
  const [merging, setMerging] = useState(false);
  const settled = category.state === "resolved" || category.state === "muted";
  const toggle = () => send(settled ? { reopen: true } : { resolve: true });
  useKeys({ e: toggle });
  return (
    <div class="row wrap">
      <button class={settled ? "" : "primary"} onClick={toggle}>
        {!settled && <Icon name="check" />}
        {settled ? "Reopen" : "Resolve"}
      </button>
      <Menu label="Mute" name="Mute its alerts" shortcut="m" side="right">
        {(close) => (
          <MuteChoices
            mute={(mute) => {
              send({ mute });
              close();
            }}
          />
        )}
      </Menu>
      <button onClick={() => setMerging(true)}>Merge…</button>
      {category.merged && <button onClick={() => send({ unmerge: true })}>Unmerge</button>}
      {merging && (
        <MergeDialog
          tenant={tenant}
          into={category}
          onMerge={(mergeIds) => send({ mergeIds })}
          onClose={() => setMerging(false)}
        />
      )}
    </div>
  );
}

export function describeState({ state, stateTime, mutedUntil, mutedBelow }: Category): string {
  if (state === "resolved") return `Resolved at ${formatMinute(stateTime)}.`;
  if (state !== "muted") return "";
  const ends = [
    mutedUntil && `until ${formatMinute(mutedUntil)}`,
    mutedBelow && `until a minute has ${formatCount(mutedBelow)} records`,
  ];
  return `Muted ${ends.filter(Boolean).join(" or ") || "for good"}.`;
}

const FIELDS = ["name", "owner", "note"] as const;

export function TriageNotes({ category, send }: Triage) {
  // Only what the user has typed, so that a refresh neither wipes it nor hides others' edits.
  const [typed, setTyped] = useState<Pick<Edit, (typeof FIELDS)[number]>>({});
  const unsaved = FIELDS.filter((key) => (typed[key]?.trim() ?? category[key]) !== category[key]);
  if (unsaved.length === 0 && FIELDS.some((key) => typed[key] === category[key])) setTyped({});
  const bind = (key: (typeof FIELDS)[number]) => ({
    name: key,
    value: typed[key] ?? category[key],
    onInput: (event: { currentTarget: { value: string } }) =>
      setTyped({ ...typed, [key]: event.currentTarget.value }),
  });
  const save = () => send(Object.fromEntries(unsaved.map((key) => [key, typed[key]?.trim()])));
  return (
    <form class="card stack" aria-label="Triage" autocomplete="off" onSubmit={onSubmit(save)}>
      <h2>Triage</h2>
      <label class="field">
        Name
        <input {...bind("name")} maxLength={200} placeholder="Shown in place of the template" />
      </label>
      <label class="field">
        Owner
        <input {...bind("owner")} maxLength={200} placeholder="A person or a team" />
      </label>
      <label class="field">
        Note
        <textarea {...bind("note")} maxLength={4000} rows={3} />
      </label>
      <button disabled={unsaved.length === 0}>Save</button>
    </form>
  );
}
