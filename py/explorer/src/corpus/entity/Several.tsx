// What can be done to several entities at once.

import { useState } from "preact/hooks";
import type { Tags } from "../../api.ts";
import { Button, Choice, Heading } from "../../ui/controls.tsx";
import { entities, number } from "../../ui/words.ts";
import { confirmMerge } from "../confirmations.ts";
import { Progress, useQuery } from "../query.tsx";
import { StatusButtons } from "../statuses.tsx";
import { useStudy } from "../study.ts";
import { TagEditor } from "./TagEditor.tsx";

const NAMES_SHOWN = 6;

/** Names the first few of `count` entities. */
function listNames(first: { name: string }[], count: number): string {
  const names = first.slice(0, NAMES_SHOWN).map(({ name }) => name).join(", ");
  return count > NAMES_SHOWN ? `${names} and ${number(count - NAMES_SHOWN)} more` : names;
}

/** Keeps the boxes on screen while the tags of a new selection are read, so that no typed text is lost. */
function withNoValue({ categories }: Tags): Tags {
  return { categories: categories.map((category) => ({ ...category, values: [] })), free: [] };
}

export function Several({ ids }: { ids: number[] }) {
  const study = useStudy();
  const query = useQuery("selection", { ids });
  const [chosen, setChosen] = useState<number | null>(null);
  const current = query.isStale ? undefined : query.data;
  const statuses = current?.statuses ?? [];
  const first = current?.first ?? [];
  const survivor = first.find(({ id }) => id === chosen) ?? first[0];
  const merge = () => {
    const others = first.filter((entity) => entity !== survivor);
    confirmMerge(study, ids, survivor, listNames(others, ids.length - 1));
  };
  const sharedStatus = statuses.length === 1 ? statuses[0].value : undefined;
  return (
    <>
      <section class="stack">
        <div class="line top">
          <Heading>{entities(ids.length)} ticked</Heading>
          <Button class="plain" label="Untick all" onClick={() => study.selection.open(null)}>✕</Button>
        </div>
        <p class="faint">{first.length ? listNames(first, ids.length) : "…"}</p>
        <div class="line">
          <StatusButtons ids={ids} status={sharedStatus} />
          <span class="grow" />
          <Button onClick={() => study.prepareCrawl(ids)}>Crawl…</Button>
        </div>
        {survivor && (
          <div class="line">
            <Choice
              label="Merge into"
              value={survivor.id}
              options={first.map(({ id, name }) => [id, `${name} (${id})`])}
              onChange={setChosen}
            />
            <span class="grow" />
            <Button onClick={merge}>Merge…</Button>
          </div>
        )}
      </section>
      <hr />
      <Progress of={query} />
      {query.data && <TagEditor ids={ids} tags={query.isStale ? withNoValue(query.data.tags) : query.data.tags} />}
      <section>
        <Button
          title="Tag each entity with the end of its domain, such as edu or gov.au. The category is called TLD."
          onClick={() => study.client.edit({ method: "tag_by_tld", arguments: { ids } })}
        >
          Tag by top-level domain
        </Button>
      </section>
    </>
  );
}
