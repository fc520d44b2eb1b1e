// An entity's own page.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Entity, Tags } from "../../api.ts";
import { Button, Form, Heading, Tabs, textOf, WebLink } from "../../ui/controls.tsx";
import { counted, number } from "../../ui/words.ts";
import { Progress, useQuery } from "../query.tsx";
import { StatusButtons } from "../statuses.tsx";
import { type EntityTab, useStudy } from "../study.ts";
import { Boundary } from "./Boundary.tsx";
import { MergeInto } from "./MergeInto.tsx";
import { Pages } from "./Pages.tsx";
import { TagEditor } from "./TagEditor.tsx";
import { Ties } from "./Ties.tsx";

export function EntityPage({ id }: { id: number }) {
  const study = useStudy();
  const query = useQuery("entity", { id, date: study.date.value });
  const entity = query.data;
  // The entity may have been merged into another, or removed.
  useEffect(() => {
    if (entity !== undefined && entity?.id !== id) study.selection.open(entity?.id ?? null);
  }, [entity]);
  if (!entity) return <Progress of={query} />;

  const tab = study.entityTab.value;
  return (
    <>
      <section class="stack">
        <Title entity={entity} />
        {entity.home_page && <WebLink url={entity.home_page} />}
        <div class="line">
          <StatusButtons ids={[id]} status={entity.status} />
          <span class="grow" />
          <Button onClick={() => study.prepareCrawl([id])}>Crawl…</Button>
        </div>
        <p class="faint">{factsOf(entity)}</p>
      </section>
      <Tabs<EntityTab>
        label="About the entity"
        value={tab}
        options={[
          ["inbound", `Cited by ${number(entity.indegree)}`],
          ["outbound", `Cites ${number(entity.outdegree)}`],
          ["tags", "Tags"],
          ["pages", "Pages"],
          ["boundary", "Boundary"],
        ]}
        onChange={(chosen) => study.entityTab.value = chosen}
      />
      {(tab === "inbound" || tab === "outbound") && <Ties key={tab} entity={entity} direction={tab} />}
      {tab === "tags" && <TagEditor ids={[id]} tags={tagsOf(entity)} />}
      {tab === "pages" && <Pages entity={entity} />}
      {tab === "boundary" && <Boundary id={id} />}
      {tab === "boundary" && <MergeInto entity={entity} />}
    </>
  );
}

function Title({ entity }: { entity: Entity }) {
  const study = useStudy();
  const [isRenaming, setRenaming] = useState(false);
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => box.current?.select(), [isRenaming]);
  const rename = async (values: FormData) => {
    const name = textOf(values, "name");
    if (name !== entity.name) {
      const answer = await study.client.edit({ method: "rename", arguments: { id: entity.id, name } });
      if (!answer) return;
    }
    setRenaming(false);
  };
  if (isRenaming) {
    return (
      <Form class="line" onSubmit={rename}>
        <input
          ref={box}
          class="grow"
          name="name"
          aria-label="Name"
          defaultValue={entity.name}
          required
          onKeyDown={(event) => event.key === "Escape" && setRenaming(false)}
        />
        <button type="submit" class="primary">Save</button>
        <Button onClick={() => setRenaming(false)}>Cancel</Button>
      </Form>
    );
  }
  return (
    <div class="line top">
      <Heading>{entity.name}</Heading>
      <Button class="plain" onClick={() => setRenaming(true)}>Rename</Button>
      <Button class="plain" label="Close the entity's page" onClick={() => study.selection.open(null)}>✕</Button>
    </div>
  );
}

/** The tags of one entity, in the form that the editor takes for a selection of any size. */
function tagsOf(entity: Entity): Tags {
  return {
    categories: entity.values.map(({ category, value }) => ({
      name: category,
      column: category,
      values: value === null ? [] : [{ value, count: 1 }],
    })),
    free: entity.tags.map((value) => ({ value, count: 1 })),
  };
}

function factsOf(entity: Entity): string {
  const facts = [`Entity ${entity.id}`];
  if (entity.status === "DISCOVERED") facts.push("DISCOVERED");
  if (entity.crawled_pages > 0) {
    facts.push(`${number(entity.crawled_pages)} of ${counted(entity.pages, "page")} crawled`);
  } else {
    facts.push(entity.crawled ? "crawled before it was imported" : "not crawled");
  }
  if (entity.crawl_status) facts.push(`last job ${entity.crawl_status}`);
  return facts.join(" · ");
}
