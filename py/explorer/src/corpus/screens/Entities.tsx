// The table of entities: of all of them, or of those to decide on.

import { Button } from "../../ui/controls.tsx";
import { entities } from "../../ui/words.ts";
import { Panel } from "../entity/Panel.tsx";
import { STATUSES } from "../statuses.tsx";
import { useStudy } from "../study.ts";
import { EntityTable } from "../table/EntityTable.tsx";
import { Filters, isNarrowed } from "../table/Filters.tsx";

/** Keys, and what they do. */
function Keys({ keys }: { keys: string[][] }) {
  return (
    <span class="keys-line">
      {keys.map(([key, about]) => (
        <span key={key}>
          <kbd>{key}</kbd> {about}
        </span>
      ))}
    </span>
  );
}

const DECIDING = [["I", "IN"], ["U", "UNDECIDED"], ["O", "OUT"]];

export function Entities() {
  return (
    <>
      <Filters />
      <div class="columns">
        <EntityTable layout="full" empty={<NoRow />}>
          <Keys keys={[["↓", "open"], ["Space", "tick"], ["T", "tag"], ...DECIDING, ["V", "visit"]]} />
        </EntityTable>
        <Panel />
      </div>
    </>
  );
}

export function Prospect() {
  const study = useStudy();
  const waiting = study.overview.value?.not_crawled ?? 0;
  const isAll = !isNarrowed(study.filter.value) && study.filter.value.statuses.includes("DISCOVERED");
  const empty = isAll ? "No entity is left to decide on. A crawl discovers more." : <NoRow />;
  return (
    <>
      <Filters among={["DISCOVERED", "UNDECIDED"]}>
        <span class="grow" />
        {waiting > 0 && <Button onClick={() => study.prepareCrawl(null)}>{entities(waiting)} IN to crawl…</Button>}
      </Filters>
      <div class="columns">
        <EntityTable layout="prospect" empty={empty}>
          <Keys keys={[...DECIDING, ["↓", "skip"], ["V", "visit"], ["Ctrl+Z", "undo"]]} />
        </EntityTable>
        <Panel />
      </div>
    </>
  );
}

export function NoRow() {
  const study = useStudy();
  const showAll = () => {
    const { search } = study.filter.value;
    if (study.screen.value === "prospect") study.screen.value = "entities";
    study.setFilter({ statuses: STATUSES, search });
  };
  return (
    <div class="stack">
      <p>No entity passes these filters.</p>
      {study.filter.value.statuses.length < STATUSES.length && <Button onClick={showAll}>Look in all statuses</Button>}
    </div>
  );
}
