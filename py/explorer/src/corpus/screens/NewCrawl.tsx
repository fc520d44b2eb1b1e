// The form that checks start pages and starts a crawl.

import { useState } from "preact/hooks";
import type { CrawlForm, Filter } from "../../api.ts";
import { Button, Checkbox, Choice, Form } from "../../ui/controls.tsx";
import { entities, number } from "../../ui/words.ts";
import { useStudy } from "../study.ts";
import { Checks } from "./Checks.tsx";

const ARCHIVES: Record<string, string> = {
  wayback: "the Wayback Machine",
  arquivo: "Arquivo.pt",
  commoncrawl: "Common Crawl",
};
const BROWSER: [string, string][] = [["never", "never"], ["auto", "for nearly empty pages"], ["always", "always"]];

type Target = "chosen" | "uncrawled" | "all";

export function NewCrawl({ defaults, archives }: { defaults: CrawlForm; archives: string[] }) {
  const study = useStudy();
  const chosen = study.toCrawl.value;
  const { not_crawled: uncrawled, running, statuses: [{ count: all }] } = study.overview.value!;
  const [picked, setPicked] = useState<Target | null>(null);
  const options = study.crawlForm.value ?? defaults;
  const setOptions = (form: CrawlForm) => study.crawlForm.value = form;
  const { checks } = study;
  const [isOpen, setOpen] = useState(chosen !== null || running === 0);

  if (!chosen && all === 0) {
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

  const targets: [Target, string][] = [];
  if (chosen) targets.push(["chosen", `the ${entities(chosen.length)} that you chose`]);
  // A page that is stored already says nothing of an archive's date, or of what has changed.
  if (uncrawled && !options.archive && !options.refresh) {
    targets.push(["uncrawled", `the ${number(uncrawled)} IN and not yet crawled`]);
  }
  if (all) targets.push(["all", `all the ${number(all)} IN`]);
  const target = (targets.find(([name]) => name === picked) ?? targets[0])[0];

  const submit = async (values: FormData) => {
    const filter: Filter = { statuses: ["IN"], crawled: target === "uncrawled" ? false : undefined };
    const order = { column: "id", descending: false };
    const ids = target === "chosen" ? chosen : await study.read("ids", { filter, order });
    if (!ids) return;
    const form = study.crawlForm.value ?? defaults;
    if (values.has("check")) {
      checks.value = "under way";
      checks.value = (await study.ask("check", { ids, form }))?.result ?? null;
    } else if (await study.change("crawl", { ids, form })) {
      study.toCrawl.value = null;
      checks.value = null;
      setOpen(false);
    }
  };

  return (
    <div class="card stack">
      <Form class="stack" onSubmit={submit}>
        <h2>New crawl</h2>
        <div class="line wrap options">
          <Choice label="Entities" value={target} options={targets} onChange={setPicked} />
          <NumberBox
            label="Depth in clicks"
            value={options.depth}
            onChange={(depth) => setOptions({ ...options, depth: depth ?? 0 })}
            required
          />
          <NumberBox
            label="Most pages for each"
            value={options.max_pages}
            onChange={(max_pages) => setOptions({ ...options, max_pages })}
            empty="no limit"
          />
          <NumberBox
            label="Seconds between requests"
            value={options.delay}
            onChange={(delay) => setOptions({ ...options, delay })}
            empty="usual"
            step="any"
          />
        </div>
        <div class="line wrap options">
          <Choice
            label="From"
            value={options.archive}
            options={[
              [null, "the live web"],
              ...archives.map((name): [string, string] => [name, ARCHIVES[name] ?? name]),
            ]}
            onChange={(archive) => setOptions({ ...options, archive })}
          />
          {options.archive && (
            <label class="choice">
              <span>near the date</span>
              <input
                placeholder="2012-06-01"
                value={options.at ?? ""}
                onInput={(event) => setOptions({ ...options, at: event.currentTarget.value || null })}
              />
            </label>
          )}
          <Choice
            label="Run scripts in Chromium"
            value={options.browser}
            options={BROWSER}
            onChange={(browser) => setOptions({ ...options, browser })}
          />
          <Checkbox checked={options.refresh} onChange={(refresh) => setOptions({ ...options, refresh })}>
            Fetch stored pages again
          </Checkbox>
        </div>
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

interface NumberProps {
  label: string;
  value: number | null;
  onChange: (value: number | null) => void;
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
