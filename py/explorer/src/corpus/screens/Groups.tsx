// How the groups of a category link to one another.

import { useState } from "preact/hooks";
import type { Groups as Statistics } from "../../api.ts";
import { Button, Choice, Dot } from "../../ui/controls.tsx";
import { number } from "../../ui/words.ts";
import { Progress, useQuery } from "../query.tsx";
import { StatusFilter } from "../statuses.tsx";
import { useStudy } from "../study.ts";
import { LinkChoice } from "./Network.tsx";

export function Groups() {
  const study = useStudy();
  const { categories } = study.tags.value;
  const options = categories.map(({ name, column }): [string, string] => [column, name]);
  options.push(["community", "communities found from the links"], ["status", "status"]);
  const look = study.look.value;
  // The network's colours and the groups are one choice.
  const attribute = (options.find(([column]) => column === look.color) ?? options[0])[0];
  const among = { attribute, statuses: study.filter.value.statuses, date: study.date.value, links: look.links };
  const [tested, setTested] = useState("");
  const query = useQuery("groups", { ...among, test: tested === JSON.stringify(among) });
  const stats = query.data;

  const category = categories.find(({ column }) => column === attribute)?.name;
  const list = (value: string | null) => {
    study.screen.value = "entities";
    study.setFilter({ search: "", crawled: undefined, tags: [{ category: category!, value }] });
  };
  return (
    <>
      <div class="toolbar">
        <Choice
          label="Groups by"
          value={attribute}
          options={options}
          onChange={(color) => study.look.value = { ...look, color }}
        />
        <StatusFilter />
        <LinkChoice />
        <span class="grow" />
        <Button title="Download the links between groups" onClick={() => study.download("export_groups", among)}>
          CSV
        </Button>
      </div>
      <div class="sheet stack" aria-busy={query.isStale}>
        <Progress of={query} />
        {stats?.total === 0 && <p class="empty">No entity has these statuses.</p>}
        {stats && stats.total > 0 && (
          <>
            <div class="card stack">
              <div class="line wrap">
                <h2>Modularity {stats.modularity?.toFixed(2) ?? "is not defined, as there is no link"}</h2>
                {stats.p_value !== null && (
                  <span>p = {stats.p_value.toPrecision(2)}, against 1,000 shuffles of the groups</span>
                )}
                {stats.p_value === null && stats.modularity !== null && attribute !== "community" && (
                  <Button onClick={() => setTested(JSON.stringify(among))}>Test against chance</Button>
                )}
              </div>
              <p class="faint">
                It is near 0 if groups link among themselves only as much as chance would have it, and near 1 if they
                keep apart. It is the standard measure, and so differs from Hyphe's.
                {stats.p_value !== null &&
                  " A small p says that it is unlikely to come by chance, and not that it is large."}
                {stats.total > stats.groups.length &&
                  ` It counts all ${
                    number(stats.total)
                  } groups, of which the ${stats.groups.length} largest are shown.`}
              </p>
              <Sizes stats={stats} onOpen={category === undefined ? undefined : list} />
            </div>
            <Matrix stats={stats} />
          </>
        )}
      </div>
    </>
  );
}

function Sizes({ stats: { groups }, onOpen }: { stats: Statistics; onOpen?: (value: string | null) => void }) {
  const mostLinks = Math.max(...groups.flatMap(({ inside, inbound, outbound }) => [inside, inbound, outbound]));
  return (
    <table aria-label="Groups" class="groups">
      <thead>
        <tr>
          {["Group", "Entities", "Links inside", "Links from other groups", "Links to other groups"].map((title) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {groups.map(({ group, color, size, share, inside, inbound, outbound }) => (
          <tr key={group}>
            <td>
              <span class="line">
                <Dot color={color} />
                {onOpen ? <Button class="name" onClick={() => onOpen(group)}>{nameOf(group)}</Button> : nameOf(group)}
              </span>
            </td>
            <Bar part={size / groups[0].size} text={`${number(size)} (${Math.round(100 * share)}%)`} />
            {[inside, inbound, outbound].map((count, at) => (
              <Bar key={at} part={count / mostLinks} text={number(count)} />
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Bar({ part, text }: { part: number; text: string }) {
  return (
    <td class="whole">
      <span class="bar" style={{ width: `${55 * (part || 0)}%` }} />
      {text}
    </td>
  );
}

function Matrix({ stats: { groups, cells } }: { stats: Statistics }) {
  const byPair = new Map(cells.map((cell) => [`${cell.source} ${cell.target}`, cell]));
  return (
    <div class="card stack">
      <h2>Links from each group to each</h2>
      <p class="faint">
        Rows cite columns. A cell is <span class="more-than">orange</span>{" "}
        if it has more links than chance would give, and <span class="fewer-than">blue</span> if it has fewer.
      </p>
      <table aria-label="Links between groups" class="matrix">
        <thead>
          <tr>
            <td />
            {groups.map(({ group }) => (
              <th key={group} scope="col" title={nameOf(group)}>
                <span class="cut">{nameOf(group)}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {groups.map(({ group }, source) => (
            <tr key={group}>
              <th scope="row">{nameOf(group)}</th>
              {groups.map((_, target) => {
                const cell = byPair.get(`${source} ${target}`);
                if (!cell) return <td key={target}>0</td>;
                const about = `Chance would give ${cell.expected.toFixed(1)}`;
                return (
                  <td key={target} title={about} style={{ background: shadeOf(cell) }}>{number(cell.observed)}</td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Strongest at four times what chance gives, or a quarter. One link is added to each side, to calm tiny groups. */
function shadeOf({ observed, expected }: { observed: number; expected: number }): string {
  const excess = Math.log2((observed + 1) / (expected + 1)) / 2;
  const strength = Math.round(100 * Math.min(Math.abs(excess), 1));
  return `color-mix(in srgb, var(${excess > 0 ? "--more" : "--fewer"}) ${strength}%, transparent)`;
}

function nameOf(group: string | null): string {
  return group ?? "(none)";
}
