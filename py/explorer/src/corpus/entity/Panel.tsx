// The panel beside the table and the network. It shows what is selected, and all that can be done to it.

import type { ComponentChildren } from "preact";
import { useStudy } from "../study.ts";
import { focusTable } from "../table/EntityTable.tsx";
import { EntityPage } from "./EntityPage.tsx";
import { Several } from "./Several.tsx";

/** While nothing is selected, the panel shows its children. If it has no children, it is hidden then. */
export function Panel({ children }: { children?: ComponentChildren }) {
  const ids = useStudy().selection.ids.value;
  if (!ids.length && !children) return null;
  const onKey = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    if (event.key === "Escape" && !(event.target as Element).closest("dialog")) focusTable(event.currentTarget);
  };
  return (
    <aside class={ids.length ? "panel" : "panel idle"} aria-label="Selection" onKeyDown={onKey}>
      {ids.length === 0 && <section class="help">{children}</section>}
      {ids.length === 1 && <EntityPage key={ids[0]} id={ids[0]} />}
      {ids.length > 1 && <Several ids={ids} />}
    </aside>
  );
}
