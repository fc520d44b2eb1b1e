// The search for another entity, of any status, to merge into the open one.

import { useState } from "preact/hooks";
import type { Entity, Row } from "../../api.ts";
import { Button } from "../../ui/controls.tsx";
import { confirmMerge } from "../confirmations.ts";
import { useQuery } from "../query.tsx";
import { StatusDot, STATUSES } from "../statuses.tsx";
import { useStudy } from "../study.ts";

const MAX_SUGGESTIONS = 8;

export function MergeInto({ entity }: { entity: Entity }) {
  const study = useStudy();
  const [search, setSearch] = useState("");
  const list = { filter: { statuses: STATUSES, search }, order: { column: "indegree", descending: true } };
  const found = useQuery("rows", search.trim() ? { ...list, offset: 0, limit: MAX_SUGGESTIONS } : null).data;
  const others = found?.rows.filter(({ id }) => id !== entity.id);
  const merge = (other: Row) => confirmMerge(study, [other.id], entity, `"${other.name}"`);
  return (
    <section class="stack">
      <h3>Merge another entity into this one</h3>
      <input
        placeholder="Its name or address"
        aria-label="Entity to merge into this one"
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {others?.length === 0 && <p class="faint">No other entity has that text in its name or address.</p>}
      <ul class="list">
        {others?.map((other) => (
          <li key={other.id} class="line">
            <StatusDot status={other.status} />
            <span class="grow address">
              {other.name}
              <small>{other.prefixes[0]}</small>
            </span>
            <Button onClick={() => merge(other)}>Merge…</Button>
          </li>
        ))}
      </ul>
    </section>
  );
}
