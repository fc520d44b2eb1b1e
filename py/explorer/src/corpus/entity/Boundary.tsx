// An entity's prefixes and start pages.

import { useState } from "preact/hooks";
import type { Edit, Stem } from "../../api.ts";
import { Button, EntryForm, textOf, useLimit, WebLink } from "../../ui/controls.tsx";
import { Progress, useQuery } from "../query.tsx";
import { Stems } from "../Stems.tsx";
import { useStudy } from "../study.ts";

export function Boundary({ id }: { id: number }) {
  const study = useStudy();
  const query = useQuery("boundaries", { id });
  const prefixLimit = useLimit(20);
  const pageLimit = useLimit(20);
  if (!query.data) return <Progress of={query} />;
  const { prefixes, start_pages: startPages } = query.data;
  return (
    <section class="stack">
      <h3>Prefixes</h3>
      <p class="faint">
        A page belongs to the entity if its address begins with one of these prefixes. To make a prefix wider or
        narrower, click another part of it.
      </p>
      <ul class="list" aria-label="Prefixes">
        {prefixes.slice(0, prefixLimit.limit).map(({ prefix, stems }) => (
          <Prefix key={prefix} prefix={prefix} stems={stems} isOnlyPrefix={prefixes.length === 1} />
        ))}
      </ul>
      {prefixLimit.more(prefixes.length > prefixLimit.limit)}
      <Adder label="Another prefix" edit={(prefix) => ({ method: "add_prefix", arguments: { id, prefix } })} />
      <h3>Start pages</h3>
      {startPages.length === 0 && (
        <p class="faint">
          This entity has no start page. A crawl will start from its prefixes and its most cited pages.
        </p>
      )}
      <ul class="list" aria-label="Start pages">
        {startPages.slice(0, pageLimit.limit).map((url) => (
          <li key={url} class="line">
            <span class="grow">
              <WebLink url={url} />
            </span>
            <Button
              class="plain"
              label={`Remove the start page ${url}`}
              onClick={() => study.client.edit({ method: "remove_start_page", arguments: { id, url } })}
            >
              ✕
            </Button>
          </li>
        ))}
      </ul>
      {pageLimit.more(startPages.length > pageLimit.limit)}
      <Adder label="Another start page" edit={(url) => ({ method: "add_start_page", arguments: { id, url } })} />
    </section>
  );
}

function Prefix({ prefix, stems, isOnlyPrefix }: { prefix: string; stems: Stem[]; isOnlyPrefix: boolean }) {
  const study = useStudy();
  const [chosen, setChosen] = useState(prefix);
  const removePrefix = () => study.client.edit({ method: "remove_prefix", arguments: { prefix } });
  const remove = () => {
    if (!isOnlyPrefix) return removePrefix();
    const text =
      `The entity has only one prefix, ${prefix}. If you remove it, you also remove the entity and its tags.`;
    study.question.value = { title: "Remove the entity?", text, verb: "Remove", onConfirm: removePrefix };
  };
  return (
    <li>
      <div class="line">
        <span class="grow address">
          {stems.length > 1 ? <Stems stems={stems} boundary={chosen} onChange={setChosen} /> : prefix}
        </span>
        <Button class="plain" label={`Remove the prefix ${prefix}`} onClick={remove}>✕</Button>
      </div>
      {chosen !== prefix && (
        <Button
          class="primary more"
          onClick={() => study.client.edit({ method: "move_prefix", arguments: { old: prefix, new: chosen } })}
        >
          Move to {chosen}
        </Button>
      )}
    </li>
  );
}

/** A box that adds what is typed in it to the entity. */
function Adder({ label, edit }: { label: string; edit: (text: string) => Edit }) {
  const study = useStudy();
  return (
    <EntryForm class="line" onSubmit={(values) => study.client.edit(edit(textOf(values, "text")))}>
      <input class="grow" name="text" placeholder={label} aria-label={label} required />
      <button type="submit">Add</button>
    </EntryForm>
  );
}
