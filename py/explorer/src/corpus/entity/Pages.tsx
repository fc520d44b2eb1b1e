// An entity's pages, and what was captured of each.

import { useState } from "preact/hooks";
import type { Entity, Page } from "../../api.ts";
import { MapView } from "../../map/MapView.tsx";
import type { NetworkMap } from "../../network/data.ts";
import { Button, Dialog, useLimit, WebLink } from "../../ui/controls.tsx";
import { counted, shortUrl, time } from "../../ui/words.ts";
import { Progress, useQuery } from "../query.tsx";
import { useStudy } from "../study.ts";

export function Pages({ entity: { id, name, pages } }: { entity: Entity }) {
  const study = useStudy();
  const date = study.date.value;
  const [search, setSearch] = useState("");
  const [map, setMap] = useState<NetworkMap | undefined>(undefined);
  const { limit, more } = useLimit(50);
  const query = useQuery("pages", { id, date, search, limit });
  const showMap = async () => {
    const answer = await study.client.ask("page_map", { id, date });
    setMap(answer?.result);
  };
  if (pages === 0) return <section class="faint">No page of this entity is known yet.</section>;
  return (
    <section class="stack">
      <div class="line">
        <input
          class="grow"
          placeholder="Search addresses"
          aria-label="Search addresses"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <Button
          title="Show the links between the pages of this entity"
          onClick={showMap}
        >
          Map
        </Button>
        <Button
          title="Download the list of these pages"
          onClick={() => study.client.download("export_table", { table: "pages", id, date, statuses: [] })}
        >
          CSV
        </Button>
      </div>
      <Progress of={query} />
      {query.data?.length === 0 && <p class="faint">No address contains that text.</p>}
      <ul class="list" aria-label="Pages">{query.data?.map((page) => <PageRow key={page.url} page={page} />)}</ul>
      {more(query.data?.length === limit)}
      {map && (
        <Dialog class="large" title={`The pages of ${name}`} onClose={() => setMap(undefined)}>
          <MapView map={map} />
        </Dialog>
      )}
    </section>
  );
}

function PageRow({ page }: { page: Page }) {
  const [isOpen, setOpen] = useState(false);
  const state = page.error ?? (page.crawled ? "crawled" : page.outcome ?? "not crawled");
  return (
    <li>
      <button type="button" class="name opens" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {page.title || shortUrl(page.url)}
      </button>
      <small>
        <WebLink url={page.url} /> · {state} · cited by {counted(page.indegree, "page")}
      </small>
      {isOpen && <Captures url={page.url} />}
    </li>
  );
}

function Captures({ url }: { url: string }) {
  const study = useStudy();
  const query = useQuery("captures", { url, date: study.date.value });
  const text = query.data?.find((capture) => capture.counts)?.text;
  return (
    <div class="inset stack">
      <Progress of={query} />
      {query.data?.map((capture, at) => (
        <small key={at}>
          {time(capture.fetched_at)} UTC · {capture.source} · {capture.error ?? capture.status ?? capture.outcome}
          {capture.counts && <b>· this copy counts</b>}
        </small>
      ))}
      {text && <p class="page-text" tabIndex={0}>{text}</p>}
      <div>
        <Button onClick={() => study.propose("propose_text", { text: url })}>Make an entity here…</Button>
      </div>
    </div>
  );
}
