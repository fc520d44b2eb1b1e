// A network that can only be read, and that needs no Python: `graph.show()`, and a map in a file.

import { useMemo, useState } from "preact/hooks";
import type { Direction } from "../api.ts";
import { bySize, colorOf, type NetworkMap } from "../network/data.ts";
import { NetworkView } from "../network/NetworkView.tsx";
import { Button, Choice, Dot, Form, FullScreen, useLimit } from "../ui/controls.tsx";
import { counted, folded } from "../ui/words.ts";
import { NodePage } from "./NodePage.tsx";

interface Props {
  map: NetworkMap;
  title?: string;
  onSelect?: (nodes: number[]) => void;
}

/** The node around which the map was cut comes first. The others follow by size. */
function listOrder(map: NetworkMap): number[] {
  const others = bySize(map).filter((node) => node !== map.centre);
  return map.centre === null ? others : [map.centre, ...others];
}

export function MapView({ map, title, onSelect }: Props) {
  const [node, setNode] = useState<number | null>(null);
  const [direction, setDirection] = useState<Direction>("inbound");
  const [coloring, setColoring] = useState(map.coloring);
  const [search, setSearch] = useState("");
  const { limit, more } = useLimit(100);

  const selected = useMemo(() => node === null ? [] : [node], [node]);
  const [ids, indegrees] = map.columns;
  const inOrder = useMemo(() => listOrder(map), [map]);
  const keys = useMemo(() => map.labels.map((label, at) => folded(`${label}\n${ids.cells[at]}`)), [map]);
  const matching = useMemo(() => {
    const wanted = folded(search.trim());
    return wanted ? inOrder.filter((at) => keys[at].includes(wanted)) : null;
  }, [search]);
  const listed = matching ?? inOrder;

  const select = (chosen: number | null) => {
    setNode(chosen);
    onSelect?.(chosen === null ? [] : [chosen]);
  };
  const changeSearch = (text: string) => {
    setSearch(text);
    select(null);
  };

  return (
    <div class="app" tabIndex={-1}>
      <div class="toolbar">
        {title && <h1 class="cut">{title}</h1>}
        <Form onSubmit={() => select(listed[0] ?? null)}>
          <input
            type="search"
            placeholder="Find a node"
            aria-label="Find a node"
            value={search}
            onInput={(event) => changeSearch(event.currentTarget.value)}
          />
        </Form>
        {map.other_colorings.length > 0 && (
          <Choice
            label="Colour"
            value={coloring}
            options={[map.coloring, ...map.other_colorings].map((option) => [option, option.attribute])}
            onChange={setColoring}
          />
        )}
        <span class="grow" />
        <FullScreen />
      </div>
      <div class="columns">
        <NetworkView
          drawing={map}
          coloring={coloring}
          selected={selected}
          direction={direction}
          matching={matching}
          onSelect={select}
        />
        <aside class="panel narrow" aria-label="Nodes">
          {node !== null && (
            <NodePage
              key={node}
              map={map}
              node={node}
              coloring={coloring}
              direction={direction}
              onDirection={setDirection}
              onSelect={select}
            />
          )}
          {node === null && (
            <section>
              <p class="line faint">
                <span class="grow">{counted(listed.length, "node")}</span>
                {map.directed ? "cited by" : "neighbours"}
              </p>
              <ul class="list">
                {listed.slice(0, limit).map((at) => (
                  <li key={at} class="line">
                    <Dot color={colorOf(coloring, at)} />
                    <Button class="name grow" onClick={() => select(at)}>{map.labels[at]}</Button>
                    <span class="faint">{indegrees.cells[at]}</span>
                  </li>
                ))}
              </ul>
              {more(listed.length > limit)}
            </section>
          )}
        </aside>
      </div>
    </div>
  );
}
