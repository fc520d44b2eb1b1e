// Moving through the table, ticking rows and deciding on them, by mouse or by keyboard.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Row, Rows } from "../../api.ts";
import { isWebAddress } from "../../ui/controls.tsx";
import { DECISIONS } from "../statuses.tsx";
import { useStudy } from "../study.ts";

interface Scroll {
  count: number;
  reveal: (row: number) => void;
}

export function useCursor(loaded: Rows | undefined, scroll: Scroll) {
  const study = useStudy();
  const { selection } = study;
  const list = { filter: study.filter.value, order: study.list.value.order.value };
  // It follows an entity and not a position, as rows come and go. Keys may come faster than the screen is drawn.
  const cursor = useRef<number | null>(null);
  const [, setCursor] = useState<number | null>(null);

  const positionOf = (id: number | null) => {
    const at = loaded?.rows.findIndex((row) => row.id === id) ?? -1;
    return loaded && at >= 0 ? loaded.offset + at : null;
  };
  const rowAt = (position: number): Row | undefined => loaded?.rows[position - loaded.offset];
  const put = (id: number) => {
    cursor.current = id;
    setCursor(id);
  };

  // An entity that was opened from the network or from a list of ties comes into view.
  useEffect(() => {
    // Not the value at the time of drawing, which a quick key may have overtaken.
    const opened = selection.opened.peek();
    if (opened === null || opened === cursor.current || !loaded) return;
    put(opened);
    study.connection.request("position", { ...list, id: opened }).then((reply) => {
      if (!("error" in reply) && reply.result !== null && cursor.current === opened) scroll.reveal(reply.result);
    });
  }, [selection.opened.value, !loaded]);

  const idsBetween = async (start: number, end?: number) =>
    (await study.ask("ids", { ...list, start, end }))?.result ?? [];
  const findCursor = async () => {
    const id = cursor.current;
    return id === null ? null : positionOf(id) ?? (await study.ask("position", { ...list, id }))?.result ?? null;
  };

  async function goTo(wanted: number, ticks = false) {
    const position = Math.max(0, Math.min(wanted, (loaded?.total ?? 0) - 1));
    // Rows may have gone since they were counted.
    const range = wanted === Infinity ? [-1] : [position, position + 1];
    const id = rowAt(position)?.id ?? (await idsBetween(range[0], range[1]))[0];
    if (id === undefined) return;
    if (ticks) selection.tick(positionOf(cursor.current) === null ? [id] : [cursor.current!, id]);
    else if (!selection.ticked.value.size) selection.open(id);
    put(id);
    scroll.reveal(position);
  }

  async function moveBy(step: number, ticks: boolean) {
    const position = positionOf(cursor.current) ?? await findCursor();
    await goTo(position === null ? 0 : position + step, ticks);
  }

  async function click(id: number, event: MouseEvent, isOnBox: boolean) {
    const from = event.shiftKey ? await findCursor() : null;
    const to = positionOf(id);
    put(id);
    if (from !== null && to !== null) selection.tick(await idsBetween(Math.min(from, to), Math.max(from, to) + 1));
    else if (isOnBox || event.ctrlKey || event.metaKey) selection.toggle(id);
    else selection.open(id);
  }

  async function tickAll() {
    const answer = await study.ask("ids", list);
    if (answer && list.filter === study.filter.value) selection.tick(answer.result);
  }

  /** After a decision on one entity, the next is opened. */
  function decide(key: string) {
    const ids = selection.ids.value;
    if (!ids.length) return;
    study.edit({ method: "set_status", arguments: { ids, status: DECISIONS[key] } });
    const position = positionOf(selection.opened.value);
    if (position === null) return;
    if (rowAt(position + 1)) goTo(position + 1);
    else selection.open(null);
  }

  function onKey(event: KeyboardEvent) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const page = scroll.count - 1;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, j: 1, k: -1 }[key];
    const position = positionOf(cursor.current);
    const row = position === null ? undefined : rowAt(position);
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (key !== "a") return;
      tickAll();
    } else if (step) moveBy(step, event.shiftKey);
    else if (key === "Home") goTo(0);
    else if (key === "End") goTo(Infinity);
    else if (key === "Escape") selection.open(null);
    else if (key === " " && row) selection.toggle(row.id);
    else if (key === "Enter" && row) selection.open(row.id);
    else if (key === "v" && row?.home_page && isWebAddress(row.home_page)) open(row.home_page, "_blank", "noreferrer");
    // A key that is held down must not decide on entities that nobody has seen.
    else if (Object.hasOwn(DECISIONS, key) && !event.repeat) decide(key);
    else return;
    event.preventDefault();
  }

  return { id: cursor.current, click, goTo, tickAll, onKey };
}
