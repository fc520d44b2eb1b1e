// Two screens with a table of entities: Entities shows any of them, and Prospect shows those to decide on.

import { Button } from "../../ui/controls.tsx";
import { entities } from "../../ui/words.ts";
import { Panel } from "../entity/Panel.tsx";
import { STATUSES } from "../statuses.tsx";
import { useStudy } from "../study.ts";
import { EntityTable } from "../table/EntityTable.tsx";
import { Filters, isNarrowed } from "../table/Filters.tsx";

/** A line of keyboard shortcuts. Each item is a key and what it does. */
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
  const empty = isAll ? "No entity is left to decide on. Crawl your IN entities to discover more." : <NoRow />;
  return (
    <>
      <Filters among={["DISCOVERED", "UNDECIDED"]}>
        <span class="grow" />
        {waiting > 0 && (
          <Button onClick={() => study.prepareCrawl(null)}>Crawl {entities(waiting)} with the status IN…</Button>
        )}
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
      <p>No entity matches these filters.</p>
      {study.filter.value.statuses.length < STATUSES.length && <Button onClick={showAll}>Look in all statuses</Button>}
    </div>
  );
}
