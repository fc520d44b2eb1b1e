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
    await study.client.ask("forget_layouts", {});
    study.client.refresh();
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
        <Button title="Give all nodes new places. Otherwise, they keep their places when you edit." onClick={layOut}>
          Lay out
        </Button>
        <Button
          title="Download the whole network, with these colours, for Gephi"
          onClick={() => study.client.download("export_network", { format: "gexf", statuses, date, look })}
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
          {query.data && <EntityNetwork drawing={query.data} />}
          {query.warnings.map((warning) => (
            <p key={warning} class="warning cut" title={warning}>
              {sentence(warning)}
            </p>
          ))}
        </div>
        <Panel>
          <p>Click a node to see who cites it. Hold Shift to tick several.</p>
          <p>Drag to move the network, and turn the wheel to zoom.</p>
          <p>To highlight some nodes, search, add a filter, or click a group in the legend.</p>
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

/** Ties the network's nodes to the study's selection and filters. */
function EntityNetwork({ drawing }: { drawing: Result<"network"> }) {
  const study = useStudy();
  const { selection } = study;
  const filter = study.filter.value;
  const passing = useQuery("ids", isNarrowed(filter) ? { filter, order: study.list.value.order.value } : null).data;

  const nodes = useMemo(() => new Map(drawing.ids.map((id, node) => [id, node])), [drawing]);
  const nodesOf = (ids: number[]) => ids.flatMap((id) => nodes.get(id) ?? []);
  const selected = useMemo(() => nodesOf(selection.ids.value), [nodes, selection.ids.value]);
  const matching = useMemo(() => passing ? nodesOf(passing) : null, [nodes, passing]);
  const select = (node: number | null, addsToSelection: boolean) => {
    if (!addsToSelection) {
      selection.open(node === null ? null : drawing.ids[node]);
      return;
    }
    if (node === null) return;
    if (matching && !matching.includes(node)) {
      study.client.fail("That entity cannot be ticked, because it does not match the filters.");
      return;
    }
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
