// One node of a map: who cites it, whom it cites, and its attributes.

import { useMemo, useState } from "preact/hooks";
import type { Direction } from "../api.ts";
import { type Coloring, colorOf, linksOf, type NetworkMap } from "../network/data.ts";
import { Button, Dot, Heading, Tabs, useLimit, WebLink } from "../ui/controls.tsx";
import { number } from "../ui/words.ts";

interface Props {
  map: NetworkMap;
  node: number;
  coloring: Coloring;
  direction: Direction;
  onDirection: (direction: Direction) => void;
  onSelect: (node: number | null) => void;
}

export function NodePage({ map, node, coloring, direction, onDirection, onSelect }: Props) {
  const [showsDetails, setShowsDetails] = useState(false);
  const { limit, more } = useLimit(100);
  const [id, indegrees, outdegrees, ...attributes] = map.columns;
  const degrees = { inbound: Number(indegrees.cells[node]), outbound: Number(outdegrees.cells[node]) };
  const ties = useMemo(() => {
    const weight = (link: number) => map.weights[link] ?? 0;
    return linksOf(map, node, direction).sort((a, b) => weight(b.link) - weight(a.link));
  }, [direction]);

  const tabs: [Direction | "details", string][] = map.directed
    ? [["inbound", `Cited by ${number(degrees.inbound)}`], ["outbound", `Cites ${number(degrees.outbound)}`]]
    : [["inbound", `Linked to ${number(degrees.inbound)}`]];
  const choose = (tab: Direction | "details") => {
    setShowsDetails(tab === "details");
    if (tab !== "details") onDirection(tab);
  };
  const undrawn = degrees[direction] - ties.length;

  return (
    <>
      <section class="line top">
        <Heading>{map.labels[node]}</Heading>
        <Button class="plain" label="Back to all nodes" onClick={() => onSelect(null)}>✕</Button>
      </section>
      <Tabs
        label="About the node"
        value={showsDetails ? "details" : direction}
        options={[...tabs, ["details", "Details"]]}
        onChange={choose}
      />
      {showsDetails && (
        <section>
          <dl>
            {[id, ...attributes].filter(({ cells }) => cells[node]).map(({ name, cells }) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>
                  <WebLink url={cells[node]}>{cells[node]}</WebLink>
                </dd>
              </div>
            ))}
          </dl>
        </section>
      )}
      {!showsDetails && (
        <section>
          <p class="line faint">
            <span class="grow">{undrawn > 0 && `${number(undrawn)} of them are not drawn.`}</span>
            {ties.length > 0 && "weight"}
          </p>
          <ul class="list" aria-label="Ties">
            {ties.slice(0, limit).map(({ link, other }) => (
              <li key={link} class="line">
                <Dot color={colorOf(coloring, other)} />
                <Button class="name grow" onClick={() => onSelect(other)}>{map.labels[other]}</Button>
                <span class="faint">{number(map.weights[link] ?? NaN)}</span>
              </li>
            ))}
          </ul>
          {more(ties.length > limit)}
        </section>
      )}
    </>
  );
}
