// Bringing sites, codes and pages into the corpus.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Form, textOf } from "../../ui/controls.tsx";
import { useStudy } from "../study.ts";
import { Define } from "./Define.tsx";
import { Rules } from "./Rules.tsx";

export function Add() {
  const study = useStudy();
  if (study.proposal.value) return <Define proposal={study.proposal.value} />;
  return (
    <div class="sheet cards">
      <div class="stack">
        <Sites />
        <Rules />
      </div>
      <div class="stack">
        <HypheExport />
        <Codes />
        <SavedPage />
      </div>
    </div>
  );
}

function fileOf(values: FormData, name: string): File | null {
  const file = values.get(name);
  return file instanceof File && file.name ? file : null;
}

function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

function Sites() {
  const study = useStudy();
  const [hasFile, setHasFile] = useState(false);
  const proposeFile = async (values: FormData) => {
    const contents = await study.upload(fileOf(values, "file")!);
    const answer = contents && await study.ask("propose_file", { file: contents[0], column: textOf(values, "column") });
    study.proposal.value = answer?.result ?? null;
  };
  const proposeText = async (values: FormData) => {
    study.proposal.value = (await study.ask("propose_text", { text: textOf(values, "text") }))?.result ?? null;
  };
  return (
    <div class="card stack">
      <h2>Add sites</h2>
      <Form class="stack" onSubmit={proposeText}>
        <textarea
          name="text"
          rows={6}
          aria-label="Addresses"
          placeholder="Paste addresses, or any text that has some"
          required
        />
        <div class="line">
          <button type="submit" class="primary">Define entities</button>
          <span class="faint">You check each boundary before anything is added.</span>
        </div>
      </Form>
      <hr />
      <Form class="stack" onSubmit={proposeFile}>
        <Field label="Or a table of sites">
          <input type="file" name="file" required onChange={(event) => setHasFile(event.currentTarget.value !== "")} />
        </Field>
        {hasFile && (
          <div class="line">
            <input
              class="grow"
              name="column"
              aria-label="Column of addresses"
              placeholder="Column of addresses, if it is not found"
            />
            <button type="submit" class="primary">Read the table</button>
          </div>
        )}
      </Form>
    </div>
  );
}

function HypheExport() {
  const study = useStudy();
  const load = async (values: FormData) => {
    const files = [fileOf(values, "entities"), fileOf(values, "network")].filter((file) => file !== null);
    const contents = await study.upload(...files);
    if (contents && await study.change("import_hyphe", { entities: contents[0], network: contents[1] ?? null })) {
      study.screen.value = "entities";
    }
  };
  return (
    <Form class="card stack" onSubmit={load}>
      <h2>Import a corpus from Hyphe</h2>
      <Field label="Entities (CSV or JSON)">
        <input type="file" name="entities" required />
      </Field>
      <Field label="Network (GEXF), if any">
        <input type="file" name="network" />
      </Field>
      <div>
        <button type="submit">Import the corpus</button>
      </div>
    </Form>
  );
}

function Codes() {
  const study = useStudy();
  const load = async (values: FormData, form: HTMLFormElement) => {
    const contents = await study.upload(fileOf(values, "file")!);
    if (contents && await study.change("import_codes", { file: contents[0] })) form.reset();
  };
  return (
    <Form class="card stack" onSubmit={load}>
      <h2>Load tags from a spreadsheet</h2>
      <p class="faint">One column gives each entity's id, address or name. Each other column is a category.</p>
      <Field label="Table of tags">
        <input type="file" name="file" required />
      </Field>
      <div>
        <button type="submit">Load the tags</button>
      </div>
    </Form>
  );
}

function SavedPage() {
  const study = useStudy();
  const load = async (values: FormData, form: HTMLFormElement) => {
    const contents = await study.upload(fileOf(values, "file")!);
    if (contents && await study.change("import_page", { url: textOf(values, "url"), file: contents[0] })) form.reset();
  };
  return (
    <Form class="card stack" onSubmit={load}>
      <h2>Add a page saved from your browser</h2>
      <p class="faint">This is for a page that crawlers may not fetch, such as a page of search results.</p>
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
