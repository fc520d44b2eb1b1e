// The table of entities: of all of them, or of those to decide on.

import { Button } from "../../ui/controls.tsx";
import { entities } from "../../ui/words.ts";
import { Panel } from "../entity/Panel.tsx";
import { STATUSES } from "../statuses.tsx";
import { useStudy } from "../study.ts";
import { EntityTable } from "../table/EntityTable.tsx";
import { Filters } from "../table/Filters.tsx";

const KEYS = [
  ["↑ ↓", "Open the entity above or below"],
  ["I U O", "Set it IN, UNDECIDED or OUT, and go to the next"],
  ["V", "Visit its site in a new tab"],
  ["Space", "Tick its row"],
  ["Ctrl+A", "Tick all rows"],
  ["Esc", "Select nothing"],
  ["/", "Search"],
  ["Ctrl+Z", "Undo"],
];

export function Entities() {
  return (
    <>
      <Filters />
      <div class="columns">
        <EntityTable layout="full" empty={<NoRow />} />
        <Panel>
          <Help />
        </Panel>
      </div>
    </>
  );
}

export function Prospect() {
  const study = useStudy();
  const waiting = study.overview.value?.not_crawled ?? 0;
  const empty = study.filter.value.search ? <NoRow /> : "No entity is left to decide on. A crawl discovers more.";
  return (
    <>
      <Filters among={["DISCOVERED", "UNDECIDED"]}>
        <span class="grow" />
        {waiting > 0 && <Button onClick={() => study.prepareCrawl(null)}>{entities(waiting)} IN to crawl…</Button>}
      </Filters>
      <div class="columns">
        <EntityTable layout="prospect" empty={empty}>
          <span class="grow" />
          <span class="faint">
            <kbd>I</kbd> IN <kbd>U</kbd> UNDECIDED <kbd>O</kbd> OUT <kbd>↓</kbd> skip <kbd>V</kbd> visit
          </span>
        </EntityTable>
        <Panel>
          <Help />
        </Panel>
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

function Help() {
  return (
    <>
      <p>Click an entity to open its page. Tick several to tag, crawl or merge them together.</p>
      <h3>Keys in the table</h3>
      <dl class="keys">
        {KEYS.map(([keys, about]) => (
          <div key={keys}>
            <dt>{keys.split(" ").map((key) => <kbd key={key}>{key}</kbd>)}</dt>
            <dd>{about}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
