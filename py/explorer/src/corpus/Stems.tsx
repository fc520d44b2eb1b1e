// The stems of a URL as a row of buttons. A click on a stem puts the boundary after it.

import { useId } from "preact/hooks";
import type { Stem } from "../api.ts";

interface Props {
  stems: Stem[];
  boundary: string | null;
  onChange: (prefix: string) => void;
}

export function Stems({ stems, boundary, onChange }: Props) {
  const group = useId();
  const last = stems.findIndex(({ prefix }) => prefix === boundary);
  return (
    <span class="stems" role="radiogroup" aria-label="Boundary">
      {stems.map(({ prefix, label }, at) => (
        <label key={prefix} class={at <= last ? "inside" : undefined} title={prefix}>
          <input
            type="radio"
            name={group}
            aria-label={prefix}
            checked={at === last}
            onChange={() =>
              onChange(prefix)}
          />
          {label}
        </label>
      ))}
    </span>
  );
}
