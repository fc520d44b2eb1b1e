// The search and the filters above the table.

import type { ComponentChildren } from "preact";
import type { Filter, Status, TagCondition, Tags } from "../../api.ts";
import { Button } from "../../ui/controls.tsx";
import { number } from "../../ui/words.ts";
import { StatusFilter } from "../statuses.tsx";
import { useStudy } from "../study.ts";
import { focusTable } from "./EntityTable.tsx";

interface Option {
  text: string;
  change: Partial<Filter>;
}

/** Whether a filter has any condition besides its statuses. */
export function isNarrowed(filter: Filter): boolean {
  return Boolean(filter.search?.trim() || filter.tags?.length || filter.crawled !== undefined);
}

export function Filters({ among, children }: { among?: Status[]; children?: ComponentChildren }) {
  const study = useStudy();
  const filter = study.filter.value;
  const conditions = filter.tags ?? [];
  const groups = optionsOf(study.tags.value, conditions);
  const options = groups.flatMap(([, members]) => members);
  const choose = (list: HTMLSelectElement) => {
    // The list's first item is its title.
    const chosen = options[list.selectedIndex - 1];
    list.selectedIndex = 0;
    if (chosen) study.setFilter(chosen.change);
  };
  const goToTable = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    focusTable(event.currentTarget);
  };
  return (
    <div class="toolbar">
      <input
        type="search"
        placeholder="Search names and prefixes"
        aria-label="Search names and prefixes"
        value={filter.search ?? ""}
        onInput={(event) => study.setFilter({ search: event.currentTarget.value })}
        onKeyDown={goToTable}
      />
      <StatusFilter among={among} />
      <select class="add-filter" aria-label="Add a filter" onChange={(event) => choose(event.currentTarget)}>
        <option>Filter…</option>
        {groups.map(([title, members]) => (
          <optgroup key={title} label={title}>
            {members.map(({ text }, at) => <option key={at}>{text}</option>)}
          </optgroup>
        ))}
      </select>
      {conditions.map((condition) => (
        <Chip
          key={condition.category}
          text={described(condition)}
          onRemove={() => study.setFilter({ tags: conditions.filter((other) => other !== condition) })}
        />
      ))}
      {filter.crawled !== undefined && (
        <Chip
          text={filter.crawled ? "crawled" : "not crawled"}
          onRemove={() => study.setFilter({ crawled: undefined })}
        />
      )}
      {children}
    </div>
  );
}

export function Chip({ text, count, onRemove }: { text: string; count?: number; onRemove: () => unknown }) {
  return (
    <span class="chip">
      <span>{text}</span>
      {count !== undefined && <span class="faint">({number(count)})</span>}
      <Button class="plain" label={`Remove ${text}`} onClick={onRemove}>✕</Button>
    </span>
  );
}

function described({ category, value }: TagCondition): string {
  if (value === null) return category === null ? "no tag at all" : `no ${category}`;
  return `${category ?? "tag"}: ${value}`;
}

/** The groups of options in the list of filters. A new condition replaces any other on the same category. */
function optionsOf(tags: Tags, conditions: TagCondition[]): [string, Option[]][] {
  const option = (condition: TagCondition, text = described(condition)) => ({
    text,
    change: { tags: [...conditions.filter(({ category }) => category !== condition.category), condition] },
  });
  const groups: [string, Option[]][] = [
    ["Crawl", [{ text: "crawled", change: { crawled: true } }, { text: "not crawled", change: { crawled: false } }]],
    ["Tags", [
      option({ category: null, value: null }),
      ...tags.free.map(({ value }) => option({ category: null, value })),
    ]],
  ];
  for (const { name, values } of tags.categories) {
    const members = values.map(({ value, count }) => option({ category: name, value }, `${value} (${number(count)})`));
    groups.push([`Category: ${name}`, [option({ category: name, value: null }), ...members]]);
  }
  return groups;
}
