// The tags of one entity or of several. Only a click on a tag's cross removes it.

import { useEffect, useId, useRef } from "preact/hooks";
import type { Count, Tags } from "../../api.ts";
import { EntryForm, textOf } from "../../ui/controls.tsx";
import { useStudy } from "../study.ts";
import { Chip } from "../table/Filters.tsx";

export function TagEditor({ ids, tags }: { ids: number[]; tags: Tags }) {
  const study = useStudy();
  const known = study.tags.value;
  const categoryListId = useId();
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    const box = section.current?.querySelector("input");
    if (!box || !study.wantsTagBox.value) return;
    box.focus();
    box.value += study.typedAhead ?? "";
    study.typedAhead = null;
    study.wantsTagBox.value = false;
  }, [study.wantsTagBox.value]);
  const tagInNewCategory = (values: FormData) =>
    study.client.edit({
      method: "tag",
      arguments: { ids, value: textOf(values, "value"), category: textOf(values, "category") },
    });
  return (
    <section ref={section} class="stack">
      {tags.categories.map(({ name, values }) => (
        <Category
          key={name}
          ids={ids}
          category={name}
          values={values}
          suggestions={known.categories.find((category) => category.name === name)?.values ?? []}
        />
      ))}
      <Category ids={ids} category={null} values={tags.free} suggestions={known.free} />
      <EntryForm onSubmit={tagInNewCategory}>
        <h3>New category</h3>
        <div class="line">
          <input
            class="grow"
            name="category"
            placeholder="Category"
            aria-label="Category"
            list={categoryListId}
            required
          />
          <input class="grow" name="value" placeholder="Value" aria-label="Value" required />
          <button type="submit">Tag</button>
        </div>
        <datalist id={categoryListId}>
          {known.categories.map(({ name }) => <option key={name} value={name} />)}
        </datalist>
      </EntryForm>
    </section>
  );
}

interface CategoryProps {
  ids: number[];
  /** Null for the free tags. */
  category: string | null;
  values: Count[];
  suggestions: Count[];
}

function placeholderOf(category: string | null, values: Count[]): string {
  if (category === null) return "Add a tag";
  return values.length ? "Replace with" : "Give a value";
}

function Category({ ids, category, values, suggestions }: CategoryProps) {
  const study = useStudy();
  const list = useId();
  const title = category ?? "Free tags";
  const tag = (given: FormData) =>
    study.client.edit({ method: "tag", arguments: { ids, value: textOf(given, "value"), category } });
  return (
    <EntryForm class="category" onSubmit={tag}>
      <h3>{title}</h3>
      <div class="line wrap">
        {values.map(({ value, count }) => (
          <Chip
            key={value}
            text={value}
            count={ids.length > 1 ? count : undefined}
            onRemove={() => study.client.change("untag", { ids, value, category })}
          />
        ))}
        <span class="line grow entry">
          <input
            class="grow"
            name="value"
            aria-label={title}
            placeholder={placeholderOf(category, values)}
            list={list}
            required
          />
          <button type="submit" aria-label={`Tag in ${title}`}>Tag</button>
        </span>
      </div>
      <datalist id={list}>{suggestions.map(({ value }) => <option key={value} value={value} />)}</datalist>
    </EntryForm>
  );
}
