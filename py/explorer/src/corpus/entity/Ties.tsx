// Who cites an entity or whom it cites, and the page links behind each tie.

import { useState } from "preact/hooks";
import type { Direction, Entity, Tie } from "../../api.ts";
import { Button, useLimit, WebLink } from "../../ui/controls.tsx";
import { counted } from "../../ui/words.ts";
import { Progress, useQuery } from "../query.tsx";
import { useStudy } from "../study.ts";

/** While prospecting, this many ties show their links without a click. The links tell why an entity was found. */
const OPEN_WHILE_PROSPECTING = 3;

export function Ties({ entity, direction }: { entity: Entity; direction: Direction }) {
  const study = useStudy();
  const { limit, more } = useLimit(200);
  const query = useQuery("ties", { id: entity.id, date: study.date.value, direction, limit });
  const ties = query.data?.rows ?? [];
  const openAtFirst = study.screen.value === "prospect" ? OPEN_WHILE_PROSPECTING : 0;
  const list = (label: string, members: Tie[]) => (
    <ul class="list" aria-label={label}>
      {members.map((tie, at) => (
        <TieRow key={tie.id} entityId={entity.id} tie={tie} direction={direction} isOpenAtFirst={at < openAtFirst} />
      ))}
    </ul>
  );
  const uncounted = ties.filter((tie) => !tie.counts);
  return (
    <section>
      <Progress of={query} />
      {query.data?.total === 0 && <p class="faint">{whyNone(entity, direction)}</p>}
      {list("Ties", ties.filter((tie) => tie.counts))}
      {uncounted.length > 0 && (
        <>
          <h3>Not counted, because they are OUT or DISCOVERED</h3>
          {list("Ties that do not count", uncounted)}
        </>
      )}
      {more((query.data?.total ?? 0) > limit)}
    </section>
  );
}

function whyNone(entity: Entity, direction: Direction): string {
  if (direction === "inbound") return "No entity of the corpus cites this one.";
  return entity.crawled ? "This entity cites no other." : "Crawl this entity to learn whom it cites.";
}

interface RowProps {
  entityId: number;
  tie: Tie;
  direction: Direction;
  isOpenAtFirst: boolean;
}

function TieRow({ entityId, tie, direction, isOpenAtFirst }: RowProps) {
  const study = useStudy();
  const [isOpen, setOpen] = useState(isOpenAtFirst);
  const source = direction === "inbound" ? tie.id : entityId;
  const target = direction === "inbound" ? entityId : tie.id;
  return (
    <li>
      <div class="line">
        <Button class="name grow" onClick={() => study.selection.open(tie.id)}>{tie.name}</Button>
        {tie.status !== "IN" && <small class="whole">{tie.status}</small>}
        <button type="button" class="plain opens" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {counted(tie.weight, "link")}
        </button>
      </div>
      {isOpen && <PageLinks source={source} target={target} weight={tie.weight} />}
    </li>
  );
}

function PageLinks({ source, target, weight }: { source: number; target: number; weight: number }) {
  const { limit, more } = useLimit(5);
  const query = useQuery("links", { source, target, date: useStudy().date.value, limit });
  return (
    <div class="inset">
      <Progress of={{ ...query, warnings: [] }} />
      {query.data?.length === 0 && <p class="faint">This tie was imported, so its pages are not known.</p>}
      {query.data?.map((link) => (
        <p key={`${link.source} ${link.target}`} class="page-link">
          <span>
            {link.text ? <q>{link.text}</q> : <span class="faint">no text</span>}
            {link.place === "navigation" && <span class="faint">, in a menu or footer</span>}
          </span>
          <small>
            from <WebLink url={link.source} />
          </small>
          <small>
            to <WebLink url={link.target} />
          </small>
        </p>
      ))}
      {more(query.data?.length === limit && weight > limit)}
    </div>
  );
}
