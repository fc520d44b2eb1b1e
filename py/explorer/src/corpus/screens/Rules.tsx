// The rules by which a link makes a DISCOVERED entity.

import { Button, EntryForm, textOf } from "../../ui/controls.tsx";
import { Progress, useQuery } from "../query.tsx";
import { useStudy } from "../study.ts";

const BOUNDARIES: Record<string, string> = {
  "domain": "each domain",
  "subdomain": "each subdomain",
  "path-1": "each first folder",
  "path-2": "each second folder",
  "page": "each page",
};

export function Rules() {
  const study = useStudy();
  const query = useQuery("rules", {});
  const add = (values: FormData) => {
    const rule = { prefix: textOf(values, "prefix"), boundary: textOf(values, "boundary") };
    return study.client.edit({ method: "add_rule", arguments: rule });
  };
  return (
    <div class="card stack">
      <h2>Rules for discovered entities</h2>
      <p class="faint">Each account on a known platform is an entity, and so is each hosted blog. They need no rule.</p>
      <Progress of={query} />
      <ul class="list" aria-label="Rules">
        {query.data?.map(({ prefix, boundary }) => (
          <li key={prefix} class="line">
            <span class="grow address">
              {prefix === "*" ? "By default (*)" : `Under ${prefix}`}, {BOUNDARIES[boundary] ?? boundary} is an entity.
            </span>
            {prefix !== "*" && (
              <Button
                class="plain"
                label={`Remove the rule for ${prefix}`}
                onClick={() => study.client.edit({ method: "remove_rule", arguments: { prefix } })}
              >
                ✕
              </Button>
            )}
          </li>
        ))}
      </ul>
      <EntryForm class="line" onSubmit={add}>
        <input class="grow" name="prefix" aria-label="The rule's prefix" placeholder="Under this prefix" required />
        <select name="boundary" aria-label="The rule's boundary">
          {Object.entries(BOUNDARIES).map(([name, text]) => <option key={name} value={name}>{text}</option>)}
        </select>
        <button type="submit">Add the rule</button>
      </EntryForm>
    </div>
  );
}
