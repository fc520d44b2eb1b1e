// Downloading the corpus, for a spreadsheet, for Gephi, or for a colleague.

import type { ComponentChildren } from "preact";
import { Button } from "../../ui/controls.tsx";
import { entities } from "../../ui/words.ts";
import { StatusFilter } from "../statuses.tsx";
import { useStudy } from "../study.ts";
import { LinkChoice } from "./Network.tsx";

export function Export() {
  const study = useStudy();
  const among = { statuses: study.filter.value.statuses, date: study.date.value };
  let count = 0;
  for (const status of study.overview.value?.statuses ?? []) {
    if (among.statuses.includes(status.name)) count += status.count;
  }
  const list = (format: string) => () => study.client.download("export_entities", { ...among, format });
  const network = (format: string) => () =>
    study.client.download("export_network", { ...among, format, look: study.look.value });
  const table = (table: string) => () => study.client.download("export_table", { ...among, table });
  return (
    <>
      <div class="toolbar">
        <StatusFilter />
        <span class="faint">
          A file has all {entities(count)} with these statuses. Searches and tag filters do not apply.
        </span>
      </div>
      <div class="sheet cards">
        <Card
          title="Entities"
          about="One row for each entity, with its prefixes, counts and tags. The columns are named as in Hyphe."
        >
          <Button onClick={list("csv")}>Entities as CSV</Button>
          <Button onClick={list("json")}>Entities as JSON</Button>
        </Card>
        <Card
          title="Network"
          about="The whole network, with all tags. GEXF also has the colours and sizes that you chose."
        >
          <Button onClick={network("gexf")}>GEXF, for Gephi</Button>
          <Button onClick={network("graphml")}>GraphML</Button>
          <LinkChoice />
        </Card>
        <Card
          title="A map to send"
          about="One file that opens in any browser, and works offline. It shows the tags too."
        >
          <Button onClick={network("html")}>Map as HTML</Button>
        </Card>
        <Card
          title="Pages and links"
          about="The pages of these entities, and the links from them with their anchor texts."
        >
          <Button onClick={table("pages")}>Pages as CSV</Button>
          <Button onClick={table("links")}>Links as CSV</Button>
        </Card>
        <Card title="For the methods section" about="Every decision, and every crawl with its settings.">
          <Button onClick={table("history")}>History as CSV</Button>
          <Button onClick={table("jobs")}>Jobs as CSV</Button>
        </Card>
      </div>
    </>
  );
}

function Card({ title, about, children }: { title: string; about: string; children: ComponentChildren }) {
  return (
    <div class="card stack">
      <h2>{title}</h2>
      <p class="faint">{about}</p>
      <div class="line wrap">{children}</div>
    </div>
  );
}
