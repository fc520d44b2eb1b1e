// How the groups of a category link to one another.

import { useState } from "preact/hooks";
import type { Groups as Statistics } from "../../api.ts";
import { Button, Choice, Dot } from "../../ui/controls.tsx";
import { number } from "../../ui/words.ts";
import { Progress, useQuery } from "../query.tsx";
import { StatusFilter } from "../statuses.tsx";
import { useStudy } from "../study.ts";
import { LinkChoice } from "./Network.tsx";

/** The longest bar fills this share of its cell, which leaves room for its number. */
const LONGEST_BAR_PERCENT = 55;

export function Groups() {
  const study = useStudy();
  const { categories } = study.tags.value;
  const options = categories.map(({ name, column }): [string, string] => [column, name]);
  options.push(["community", "communities found from the links"], ["status", "status"]);
  const look = study.look.value;
  // The attribute that makes the groups also colours the network.
  const attribute = (options.find(([column]) => column === look.color) ?? options[0])[0];
  const among = { attribute, statuses: study.filter.value.statuses, date: study.date.value, links: look.links };
  // The test against chance is slow, so it runs only for the choices for which the user asked for it.
  const [tested, setTested] = useState("");
  const query = useQuery("groups", { ...among, test: tested === JSON.stringify(among) });
  const stats = query.data;

  const category = categories.find(({ column }) => column === attribute)?.name;
  const showMembers = (value: string | null) => {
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
        <Button title="Download the links between groups" onClick={() => study.client.download("export_groups", among)}>
          CSV
        </Button>
      </div>
      <div class="sheet stack" aria-busy={query.isStale}>
        <Progress of={query} />
        {stats?.total === 0 && <p class="empty">No entity has these statuses.</p>}
        {stats && stats.total > 0 && (
          <>
            <div class="card stack">
              <Modularity
                stats={stats}
                onTest={attribute === "community" ? undefined : () => setTested(JSON.stringify(among))}
              />
              <Sizes stats={stats} onOpen={category === undefined ? undefined : showMembers} />
            </div>
            <Matrix stats={stats} />
          </>
        )}
      </div>
    </>
  );
}

/** `onTest` is given if the groups can be tested against chance. */
function Modularity({ stats, onTest }: { stats: Statistics; onTest?: () => void }) {
  const { modularity, p_value: pValue } = stats;
  const notes = [
    "Modularity is near 0 if the groups link inside themselves no more than they would by chance.",
    "It is near 1 if the groups keep apart.",
    "This is the standard measure, which differs from the one in Hyphe.",
  ];
  if (pValue !== null) {
    notes.push(
      "A small p means that this modularity is unlikely to come by chance. It does not mean that it is large.",
    );
  }
  if (stats.total > stats.groups.length) {
    notes.push(`The measure counts all ${number(stats.total)} groups.`);
    notes.push(`Only the ${stats.groups.length} largest are shown.`);
  }
  return (
    <>
      <div class="line wrap">
        <h2>Modularity {modularity?.toFixed(2) ?? "is not defined, because there is no link"}</h2>
        {pValue !== null && <span>p = {pValue.toPrecision(2)}, against 1,000 shuffles of the groups</span>}
        {pValue === null && modularity !== null && onTest && <Button onClick={onTest}>Test against chance</Button>}
      </div>
      <p class="faint">{notes.join(" ")}</p>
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
      <span class="bar" style={{ width: `${LONGEST_BAR_PERCENT * (part || 0)}%` }} />
      {text}
    </td>
  );
}

function Matrix({ stats: { groups, cells } }: { stats: Statistics }) {
  const byPair = new Map(cells.map((cell) => [`${cell.source} ${cell.target}`, cell]));
  return (
    <div class="card stack">
      <h2>Links between the groups</h2>
      <p class="faint">
        The group of each row cites the group of each column. A cell is <span class="more-than">orange</span>{" "}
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

/**
 * The shade is strongest at four times the expected links, or at a quarter of them.
 * One link is added to both counts, so that tiny groups do not get strong shades.
 */
function shadeOf({ observed, expected }: { observed: number; expected: number }): string {
  const excess = Math.log2((observed + 1) / (expected + 1)) / 2;
  const strength = Math.round(100 * Math.min(Math.abs(excess), 1));
  return `color-mix(in srgb, var(${excess > 0 ? "--more" : "--fewer"}) ${strength}%, transparent)`;
}

function nameOf(group: string | null): string {
  return group ?? "(none)";
}
