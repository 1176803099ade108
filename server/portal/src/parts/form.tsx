import type { TargetedSubmitEvent } from "preact";
import { useState } from "preact/hooks";

import { toWallTime } from "../format";
import { Icon } from "./icon";

/** A submit handler that reads the form's fields by name, and stays on the page. */
export function onSubmit(action: (field: (name: string) => string) => void) {
  return (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    action((name) => (fields.get(name) as string).trim());
  };
}

export function TimeField(props: { label: string; name: string; time: number; required?: true }) {
  const [initial] = useState(toWallTime(props.time).slice(0, 16));
  return (
    <label class="field">
      {props.label}
      <input
        type="datetime-local"
        name={props.name}
        defaultValue={initial}
        max="9999-12-30T00:00"
        required={props.required}
      />
    </label>
  );
}

/** `choices` are texts by value. A value that is not among them is listed as it is. */
export function Select(props: {
  label: string;
  value: string;
  choices: Map<string, string>;
  active?: boolean;
  onPick: (value: string) => void;
}) {
  const { label, value, choices, active, onPick } = props;
  return (
    <span class="select">
      <select
        aria-label={label}
        class={active ? "active" : ""}
        value={value}
        onChange={(event) => onPick(event.currentTarget.value)}
      >
        {[...new Set([...choices.keys(), value])].map((choice) => (
          <option key={choice} value={choice}>
            {choices.get(choice) ?? choice}
          </option>
        ))}
      </select>
      <Icon name="down" />
    </span>
  );
}
