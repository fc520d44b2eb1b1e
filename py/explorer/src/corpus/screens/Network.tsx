// The network of the entities whose statuses are chosen.

import { useMemo } from "preact/hooks";
import type { Look, Result } from "../../api.ts";
import { NetworkView } from "../../network/NetworkView.tsx";
import { Button, Checkbox, Choice } from "../../ui/controls.tsx";
import { sentence } from "../../ui/words.ts";
import { Panel } from "../entity/Panel.tsx";
import { Progress, useQuery } from "../query.tsx";
import { useStudy } from "../study.ts";
import { EntityTable } from "../table/EntityTable.tsx";
import { Filters, isNarrowed } from "../table/Filters.tsx";
import { NoRow } from "./Entities.tsx";

const SIZES: [string, string][] = [
  ["indegree", "cited by"],
  ["outdegree", "cites"],
  ["rank", "PageRank"],
  ["betweenness", "betweenness"],
  ["crawled_pages", "crawled pages"],
];

export function Network() {
  const study = useStudy();
  const { statuses } = study.filter.value;
  const date = study.date.value;
  const look = study.look.value;
  const showsTable = study.showsTableBesideNetwork;
  const query = useQuery("network", { statuses, date, look });
  const change = (part: Partial<Look>) => study.look.value = { ...look, ...part };
  const colors: [string | null, string][] = [
    [null, "automatic"],
    ["status", "status"],
    ["community", "community"],
    ["crawled", "crawled"],
    ...study.tags.value.categories.map(({ name, column }): [string, string] => [column, name]),
  ];
  const layOut = async () => {
    await study.ask("forget_layouts", {});
    study.refresh();
  };
  return (
    <>
      <Filters>
        <span class="grow" />
        <span class="when-wide">
          <Checkbox checked={showsTable.value} onChange={(isShown) => showsTable.value = isShown}>
            Table
          </Checkbox>
        </span>
        <Button title="Nodes keep their places when you edit. This places them all again." onClick={layOut}>
          Lay out
        </Button>
        <Button
          title="Download the whole network, with these colours, for Gephi"
          onClick={() => study.download("export_network", { format: "gexf", statuses, date, look })}
        >
          GEXF
        </Button>
      </Filters>
      <div class="columns">
        {showsTable.value && <EntityTable layout="compact" empty={<NoRow />} />}
        <div class="main-column" aria-busy={query.isStale}>
          <div class="toolbar">
            <Choice label="Colour" value={look.color} options={colors} onChange={(color) => change({ color })} />
            <Choice label="Size" value={look.size} options={SIZES} onChange={(size) => change({ size })} />
            <LinkChoice />
          </div>
          <Progress of={{ ...query, warnings: [] }} waiting="Laying out the network…" />
          {query.data && <Drawn drawing={query.data} />}
          {query.warnings.map((warning) => <p key={warning} class="warning cut" title={warning}>{sentence(warning)}
          </p>)}
        </div>
        <Panel>
          <p>Click a node to see who cites it. Hold Shift to tick several.</p>
          <p>Drag to move the network, and turn the wheel to zoom.</p>
          <p>A search, a filter or a group in the legend picks out its nodes.</p>
        </Panel>
      </div>
    </>
  );
}

export function LinkChoice() {
  const { look } = useStudy();
  return (
    <Choice
      label="Links"
      value={look.value.links}
      options={[["all", "all"], ["content", "in content"], ["navigation", "in menus"]]}
      onChange={(links) => look.value = { ...look.value, links }}
    />
  );
}

function Drawn({ drawing }: { drawing: Result<"network"> }) {
  const study = useStudy();
  const { selection } = study;
  const filter = study.filter.value;
  const passing = useQuery("ids", isNarrowed(filter) ? { filter, order: study.list.value.order.value } : null).data;

  const nodes = useMemo(() => new Map(drawing.ids.map((id, node) => [id, node])), [drawing]);
  const nodesOf = (ids: number[]) => ids.flatMap((id) => nodes.get(id) ?? []);
  const selected = useMemo(() => nodesOf(selection.ids.value), [nodes, selection.ids.value]);
  const matching = useMemo(() => passing ? nodesOf(passing) : null, [nodes, passing]);
  const select = (node: number | null, adds: boolean) => {
    if (!adds) return selection.open(node === null ? null : drawing.ids[node]);
    if (node === null) return;
    if (matching && !matching.includes(node)) return study.fail("That entity does not pass the filters.");
    study.toggle(drawing.ids[node]);
  };

  const key = filter.statuses.join();
  if (!study.views.has(key)) study.views.set(key, {});
  return (
    <NetworkView
      drawing={drawing}
      layout={drawing.layout}
      coloring={drawing.coloring}
      selected={selected}
      direction={study.entityTab.value === "outbound" ? "outbound" : "inbound"}
      matching={matching}
      onSelect={select}
      onTick={(nodes) => {
        selection.open(null);
        study.tick(nodes.map((node) => drawing.ids[node]));
      }}
      memory={study.views.get(key)}
    />
  );
}
