// The form that checks start pages and starts a crawl.

import { useState } from "preact/hooks";
import type { CrawlForm, Filter, Overview } from "../../api.ts";
import { Button, Checkbox, Choice, Form } from "../../ui/controls.tsx";
import { entities, number } from "../../ui/words.ts";
import { type Study, useStudy } from "../study.ts";
import { Checks } from "./Checks.tsx";

const ARCHIVES: Record<string, string> = {
  wayback: "the Wayback Machine",
  arquivo: "Arquivo.pt",
  commoncrawl: "Common Crawl",
};
const BROWSER: [string, string][] = [["never", "never"], ["auto", "for nearly empty pages"], ["always", "always"]];

type Target = "chosen" | "uncrawled" | "all";

function countIn(overview: Overview): number {
  return overview.statuses.find(({ name }) => name === "IN")?.count ?? 0;
}

/** The sets of entities that the form offers to crawl, each with its text. */
function targetsOf(chosen: number[] | null, overview: Overview, options: CrawlForm): [Target, string][] {
  const targets: [Target, string][] = [];
  if (chosen) targets.push(["chosen", `the ${entities(chosen.length)} that you chose`]);
  // A crawl of an archive and a refresh also apply to the entities that have been crawled before.
  if (overview.not_crawled && !options.archive && !options.refresh) {
    targets.push(["uncrawled", `the ${number(overview.not_crawled)} IN and not yet crawled`]);
  }
  if (countIn(overview)) targets.push(["all", `all the ${number(countIn(overview))} IN`]);
  return targets;
}

async function idsOf(study: Study, target: Target): Promise<number[] | null> {
  if (target === "chosen") return study.drafts.toCrawl.value;
  const filter: Filter = { statuses: ["IN"], crawled: target === "uncrawled" ? false : undefined };
  return await study.client.read("ids", { filter, order: { column: "id", descending: false } });
}

export function NewCrawl({ defaults, archives }: { defaults: CrawlForm; archives: string[] }) {
  const study = useStudy();
  const { checks, crawlForm, toCrawl } = study.drafts;
  const chosen = toCrawl.value;
  const overview = study.overview.value!;
  const options = crawlForm.value ?? defaults;
  const change = (part: Partial<CrawlForm>) => crawlForm.value = { ...options, ...part };
  const [picked, setPicked] = useState<Target | null>(null);
  const [isOpen, setOpen] = useState(chosen !== null || overview.running === 0);

  if (!chosen && countIn(overview) === 0) {
    return (
      <div class="card line">
        <span class="grow">No entity is IN yet, so there is nothing to crawl.</span>
        <Button class="primary" onClick={() => study.screen.value = "add"}>Add sites</Button>
      </div>
    );
  }
  if (!isOpen) {
    return (
      <div class="line end">
        <Button onClick={() => setOpen(true)}>New crawl…</Button>
      </div>
    );
  }

  const targets = targetsOf(chosen, overview, options);
  const [target] = targets.find(([name]) => name === picked) ?? targets[0];

  const submit = async (values: FormData) => {
    const ids = await idsOf(study, target);
    if (!ids) return;
    const form = crawlForm.value ?? defaults;
    if (values.has("check")) {
      checks.value = "under way";
      const answer = await study.client.ask("check", { ids, form });
      checks.value = answer?.result ?? null;
      return;
    }
    const answer = await study.client.change("crawl", { ids, form });
    if (!answer) return;
    toCrawl.value = null;
    checks.value = null;
    setOpen(false);
  };

  return (
    <div class="card stack">
      <Form class="stack" onSubmit={submit}>
        <h2>New crawl</h2>
        <div class="line wrap options">
          <Choice label="Entities" value={target} options={targets} onChange={setPicked} />
          <Limits options={options} onChange={change} />
        </div>
        <Source options={options} onChange={change} archives={archives} />
        <div class="line">
          <button type="submit" name="check" value="yes">
            {options.archive ? "Check the archive" : "Check start pages"}
          </button>
          <button type="submit" class="primary">Start the crawl</button>
          {checks.value === "under way" && <span class="waiting">Checking…</span>}
        </div>
      </Form>
      {Array.isArray(checks.value) && <Checks checks={checks.value} />}
    </div>
  );
}

interface OptionsProps {
  options: CrawlForm;
  onChange: (part: Partial<CrawlForm>) => void;
}

/** How far and how fast the crawl goes. */
function Limits({ options, onChange }: OptionsProps) {
  return (
    <>
      <NumberBox
        label="Depth in clicks"
        value={options.depth}
        onChange={(depth) => onChange({ depth: depth ?? 0 })}
        required
      />
      <NumberBox
        label="Most pages for each"
        value={options.max_pages}
        onChange={(max_pages) => onChange({ max_pages })}
        empty="no limit"
      />
      <NumberBox
        label="Seconds between requests"
        value={options.delay}
        onChange={(delay) => onChange({ delay })}
        empty="usual"
        step="any"
      />
    </>
  );
}

/** Where the pages come from, and how they are fetched. */
function Source({ options, onChange, archives }: OptionsProps & { archives: string[] }) {
  const namedArchives = archives.map((name): [string, string] => [name, ARCHIVES[name] ?? name]);
  return (
    <div class="line wrap options">
      <Choice
        label="From"
        value={options.archive}
        options={[[null, "the live web"], ...namedArchives]}
        onChange={(archive) => onChange({ archive })}
      />
      {options.archive && (
        <label class="choice">
          <span>near the date</span>
          <input
            placeholder="2012-06-01"
            value={options.at ?? ""}
            onInput={(event) => onChange({ at: event.currentTarget.value || null })}
          />
        </label>
      )}
      <Choice
        label="Run scripts in Chromium"
        value={options.browser}
        options={BROWSER}
        onChange={(browser) => onChange({ browser })}
      />
      <Checkbox checked={options.refresh} onChange={(refresh) => onChange({ refresh })}>
        Fetch stored pages again
      </Checkbox>
    </div>
  );
}

interface NumberProps {
  label: string;
  value: number | null;
  onChange: (value: number | null) => void;
  /** What the box shows while it is empty. */
  empty?: string;
  required?: boolean;
  step?: string;
}

function NumberBox({ label, value, empty, onChange, ...rest }: NumberProps) {
  // The box keeps its own text, such as "0." on the way to "0.5".
  const [initial] = useState(String(value ?? ""));
  return (
    <label class="choice">
      <span>{label}</span>
      <input
        type="number"
        min={0}
        defaultValue={initial}
        onInput={({ currentTarget: box }) => onChange(box.value ? box.valueAsNumber : null)}
        placeholder={empty}
        {...rest}
      />
    </label>
  );
}
