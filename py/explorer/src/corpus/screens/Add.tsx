// Bringing sites, codes and pages into the corpus.

import { Field, Form, textOf } from "../../ui/controls.tsx";
import { useStudy } from "../study.ts";
import { Define } from "./Define.tsx";
import { Rules } from "./Rules.tsx";
import { TableOfSites, TableOfTags } from "./Tables.tsx";

export function Add() {
  const study = useStudy();
  if (study.drafts.proposal.value) return <Define proposal={study.drafts.proposal.value} />;
  return (
    <div class="sheet cards">
      <div class="stack">
        <Sites />
        <Rules />
      </div>
      <div class="stack">
        <HypheExport />
        <TableOfTags />
        <SavedPage />
      </div>
    </div>
  );
}

function fileOf(values: FormData, name: string): File | null {
  const file = values.get(name);
  return file instanceof File && file.name ? file : null;
}

function Sites() {
  const study = useStudy();
  return (
    <div class="card stack">
      <h2>Add sites</h2>
      <Form class="stack" onSubmit={() => study.propose("propose_text", { text: study.drafts.pasted.value })}>
        <textarea
          value={study.drafts.pasted.value}
          onInput={(event) => study.drafts.pasted.value = event.currentTarget.value}
          rows={6}
          aria-label="Addresses"
          placeholder="Paste addresses, or any text that contains addresses"
          required
        />
        <div class="line">
          <button type="submit" class="primary">Define entities</button>
          <span class="faint">You check each boundary before anything is added.</span>
        </div>
      </Form>
      <hr />
      <TableOfSites />
    </div>
  );
}

function HypheExport() {
  const study = useStudy();
  const load = async (values: FormData) => {
    const files = [fileOf(values, "entities"), fileOf(values, "network")].filter((file) => file !== null);
    const contents = await study.client.upload(...files);
    if (!contents) return;
    const answer = await study.client.change("import_hyphe", { entities: contents[0], network: contents[1] ?? null });
    if (answer) study.screen.value = "entities";
  };
  return (
    <Form class="card stack" onSubmit={load}>
      <h2>Import a corpus from Hyphe</h2>
      <Field label="Entities (CSV or JSON)">
        <input type="file" name="entities" required />
      </Field>
      <Field label="Links (GEXF, GraphML)">
        <input type="file" name="network" />
      </Field>
      <div>
        <button type="submit">Import the corpus</button>
      </div>
    </Form>
  );
}

function SavedPage() {
  const study = useStudy();
  const load = async (values: FormData, form: HTMLFormElement) => {
    const contents = await study.client.upload(fileOf(values, "file")!);
    if (!contents) return;
    const answer = await study.client.change("import_page", { url: textOf(values, "url"), file: contents[0] });
    if (answer) form.reset();
  };
  return (
    <Form class="card stack" onSubmit={load}>
      <h2>Add a page saved from your browser</h2>
      <p class="faint">Use this for a page that crawlers may not fetch, such as a page of search results.</p>
      <Field label="Its address">
        <input name="url" required />
      </Field>
      <Field label="Its HTML file">
        <input type="file" name="file" required />
      </Field>
      <div>
        <button type="submit">Add the page</button>
      </div>
    </Form>
  );
}
