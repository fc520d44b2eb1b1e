// The search in the pages' text.

import { useState } from "preact/hooks";
import type { Result } from "../../api.ts";
import { Button, Checkbox, Form, textOf, useLimit, WebLink } from "../../ui/controls.tsx";
import { counted, folded, sentence, shortUrl } from "../../ui/words.ts";
import { Panel } from "../entity/Panel.tsx";
import { Progress, useQuery } from "../query.tsx";
import { StatusFilter } from "../statuses.tsx";
import { useStudy } from "../study.ts";

const EXAMPLES = [
  ["dam removal", "pages with both words"],
  ['"dam removal"', "that phrase"],
  ["remov*", "words that begin with these letters"],
  ["dam OR weir", "either word"],
  ["dam -beaver", "the first without the second"],
];

/** Highlights the words of a query in a text. It only guides the eye: the corpus decides which pages match. */
function marked(text: string, query: string) {
  const withoutOperators = query.replaceAll(/(^|\s)(-\S+|OR\b)/g, " ");
  const wanted = folded(withoutOperators).match(/[\p{L}\p{N}]+\*?/gu) ?? [];
  const isWanted = (word: string) =>
    wanted.some((term) => term.endsWith("*") ? word.startsWith(term.slice(0, -1)) : word === term);
  return text.split(/([\p{L}\p{M}\p{N}]+)/u).map((part, at) =>
    isWanted(folded(part)) ? <mark key={at}>{part}</mark> : part
  );
}

export function Search() {
  const study = useStudy();
  const [navigation, setNavigation] = useState(false);
  const { limit, more } = useLimit(50);
  const text = study.textQuery.value;
  const among = { statuses: study.filter.value.statuses, date: study.date.value };
  const query = useQuery("search", text ? { query: text, ...among, navigation, limit } : null);
  const hits = query.data;
  return (
    <>
      <Form class="toolbar" onSubmit={(values) => study.textQuery.value = textOf(values, "query")}>
        <input
          type="search"
          name="query"
          placeholder="Words in the pages"
          aria-label="Words in the pages"
          defaultValue={text}
        />
        <button type="submit" class="primary">Search</button>
        <StatusFilter />
        <Checkbox checked={navigation} onChange={setNavigation}>Menus and footers too</Checkbox>
        <span class="grow" />
        <Button
          disabled={!text}
          title="Download all the pages found"
          onClick={() => study.client.download("export_search", { query: text, ...among, navigation })}
        >
          CSV
        </Button>
      </Form>
      <div class="columns">
        <div class="sheet stack plain" aria-busy={query.isStale}>
          {!text && <p class="empty">Search the text of the pages that were crawled.</p>}
          <Progress of={query} waiting="Searching…" />
          {hits && (
            <p class="faint">
              {hits.length < limit && `${counted(hits.length, "page")} found. `}
              {query.notes.map((note) => `${sentence(note)}. `)}
            </p>
          )}
          <ul class="list hits" aria-label="Pages found">
            {hits?.map((hit) => <Hit key={hit.url} hit={hit} query={text} />)}
          </ul>
          {more(hits?.length === limit)}
        </div>
        <Panel>
          <Help />
        </Panel>
      </div>
    </>
  );
}

function Hit({ hit, query }: { hit: Result<"search">[number]; query: string }) {
  const { selection } = useStudy();
  return (
    <li>
      <WebLink url={hit.url}>{marked(hit.title || shortUrl(hit.url), query)}</WebLink>
      <small>
        <Button class="name" onClick={() => selection.open(hit.entity)}>{hit.entity_name}</Button>
        {` · ${shortUrl(hit.url)}`}
      </small>
      <p>{marked(hit.snippet ?? "", query)}</p>
    </li>
  );
}

function Help() {
  return (
    <>
      <p>Letter case and accents do not matter. Click an entity's name to open its page here.</p>
      <dl class="keys">
        {EXAMPLES.map(([example, meaning]) => (
          <div key={example}>
            <dt>
              <code>{example}</code>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
