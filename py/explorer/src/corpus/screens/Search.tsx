// The search in the pages' text.

import { useState } from "preact/hooks";
import { Button, Checkbox, Form, textOf, useLimit, WebLink } from "../../ui/controls.tsx";
import { counted, folded, sentence, shortUrl } from "../../ui/words.ts";
import { Panel } from "../entity/Panel.tsx";
import { Progress, useQuery } from "../query.tsx";
import { StatusFilter } from "../statuses.tsx";
import { useStudy } from "../study.ts";

const EXAMPLES = [
  ["dam removal", "pages with both words"],
  ['"dam removal"', "that phrase"],
  ["remov*", "words that begin so"],
  ["dam OR weir", "either word"],
  ["dam -beaver", "the first without the second"],
];

/** With the words of a query marked. This only guides the eye: the corpus has decided which pages answer it. */
function marked(text: string, query: string) {
  const wanted = folded(query.replaceAll(/(^|\s)(-\S+|OR\b)/g, " ")).match(/[\p{L}\p{N}]+\*?/gu) ?? [];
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
  const text = study.query.value;
  const among = { statuses: study.filter.value.statuses, date: study.date.value };
  const query = useQuery("search", text ? { query: text, ...among, navigation, limit } : null);
  const hits = query.data;
  return (
    <>
      <Form class="toolbar" onSubmit={(values) => study.query.value = textOf(values, "query")}>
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
          onClick={() => study.download("export_search", { query: text, ...among, navigation })}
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
            {hits?.map((hit) => (
              <li key={hit.url}>
                <WebLink url={hit.url}>{marked(hit.title || shortUrl(hit.url), text)}</WebLink>
                <small>
                  <Button class="name" onClick={() => study.selection.open(hit.entity)}>{hit.entity_name}</Button> ·
                  {" "}
                  {shortUrl(hit.url)}
                </small>
                <p>{marked(hit.snippet ?? "", text)}</p>
              </li>
            ))}
          </ul>
          {more(hits?.length === limit)}
        </div>
        <Panel>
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
        </Panel>
      </div>
    </>
  );
}
