// The table of entities. It holds only the rows in view, and a few on each side.

import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Row } from "../../api.ts";
import { entities } from "../../ui/words.ts";
import { Progress, useQuery } from "../query.tsx";
import { useStudy } from "../study.ts";
import { type Column, columnsOf, type Layout } from "./columns.tsx";
import { Cursor } from "./cursor.ts";
import { useScroll } from "./scroll.ts";

/** Rows are loaded in blocks of this size. One more block is loaded on each side of those in view. */
const STEP = 15;
/** The width of the column of checkboxes, as in table.css. */
const TICK_WIDTH = 34;

interface Props {
  layout: Layout;
  /** What to say if there is no row. */
  empty: ComponentChildren;
  /** What to show under the table. */
  children?: ComponentChildren;
}

/** Gives the keyboard to the table of the screen that an element is in. */
export function focusTable(from: Element) {
  from.closest(".app")?.querySelector<HTMLElement>("[role=grid]")?.focus({ preventScroll: true });
}

export function EntityTable({ layout, empty, children }: Props) {
  const study = useStudy();
  const { selection } = study;
  const filter = study.filter.value;
  const order = study.list.value.order.value;
  const total = useRef(0);
  const scroll = useScroll(total.current);
  const offset = Math.max(0, (Math.floor(scroll.first / STEP) - 1) * STEP);
  const query = useQuery("rows", { filter, order, offset, limit: scroll.count + 3 * STEP });
  const loaded = query.data;
  const cursor = useMemo(() => new Cursor(study), []);
  cursor.drawn = { rows: loaded, request: query.args, rowsInView: scroll.count, reveal: scroll.reveal };

  useEffect(() => {
    total.current = loaded?.total ?? 0;
    scroll.measure();
  }, [loaded?.total]);
  useEffect(() => cursor.rewind(), [filter, order]);
  useEffect(() => {
    if (loaded) cursor.followOpened();
  }, [selection.opened.value, !loaded]);
  // The Prospect screen opens its first entity at once.
  useEffect(() => {
    const box = scroll.element.current;
    if (layout !== "prospect" || !box) return;
    // A user who is moving through the tabs by keyboard keeps the focus there, and comes down with the arrow key.
    const isUsingKeyboard = (box.getRootNode() as ShadowRoot).activeElement?.matches(":focus-visible");
    if (!isUsingKeyboard) box.focus({ preventScroll: true });
    selection.open(null);
    cursor.goToFirst();
  }, []);

  const columns = columnsOf(layout, loaded?.categories ?? [], study.tags.value);
  const style = gridStyle(columns);
  const tickedCount = selection.ticked.value.size;

  return (
    <div class={`entity-table ${layout}`}>
      <div
        ref={scroll.element}
        class="scroller"
        role="grid"
        tabIndex={0}
        aria-label="Entities"
        aria-multiselectable="true"
        aria-rowcount={(loaded?.total ?? 0) + 1}
        aria-activedescendant={cursor.id.value === null ? undefined : `entity-${cursor.id.value}`}
        aria-busy={query.isStale}
        onScroll={scroll.measure}
        onKeyDown={(event) => event.target === event.currentTarget && cursor.onKey(event)}
      >
        <div class="row header" role="row" style={style}>
          <span role="columnheader" class="tick">
            <input
              type="checkbox"
              aria-label="Tick all rows"
              checked={tickedCount > 0 && tickedCount === loaded?.total}
              indeterminate={tickedCount > 0 && tickedCount !== loaded?.total}
              onChange={() => tickedCount ? selection.untickAll() : cursor.tickAll()}
            />
          </span>
          {columns.map((column) => <Header key={column.name} column={column} />)}
        </div>
        <div class="body" role="rowgroup" style={{ ...style, height: `${scroll.height}px` }}>
          {loaded?.rows.map((row, at) => (
            <EntityRow
              key={row.id}
              row={row}
              position={loaded.offset + at}
              top={scroll.topOf(loaded.offset + at)}
              columns={columns}
              hasCursor={row.id === cursor.id.value}
              onClick={(event, isOnBox) => {
                scroll.element.current?.focus({ preventScroll: true });
                cursor.click(row.id, event, isOnBox);
              }}
            />
          ))}
        </div>
        <Progress of={{ ...query, warnings: [] }} />
        {loaded?.total === 0 && <div class="empty">{empty}</div>}
      </div>
      <div class="under line">
        <span class="count">
          {loaded && entities(loaded.total)}
          {tickedCount > 0 && <b>, {tickedCount.toLocaleString("en")} ticked</b>}
        </span>
        {children}
      </div>
    </div>
  );
}

function gridStyle(columns: Column[]) {
  const widths = columns.map(({ width, grows }) => grows ? `minmax(${width}px, 1fr)` : `${width}px`);
  return {
    "--columns": `${TICK_WIDTH}px ${widths.join(" ")}`,
    minWidth: `${columns.reduce((sum, { width }) => sum + width, TICK_WIDTH)}px`,
  };
}

function Header({ column }: { column: Column }) {
  const { order } = useStudy().list.value;
  const isSorted = order.value.column === column.name;
  const { descending } = order.value;
  const direction = descending ? "descending" : "ascending";
  const sort = () => {
    // The first click puts the largest numbers first, or sorts texts from A to Z. The next click reverses the order.
    order.value = { column: column.name, descending: isSorted ? !descending : Boolean(column.isNumber) };
  };
  return (
    <span
      role="columnheader"
      class={column.isNumber ? "number" : undefined}
      aria-sort={isSorted ? direction : undefined}
    >
      <button type="button" class="cut" title={column.about ?? column.title} onClick={sort}>{column.title}</button>
    </span>
  );
}

interface RowProps {
  row: Row;
  position: number;
  top: number;
  columns: Column[];
  hasCursor: boolean;
  onClick: (event: MouseEvent, isOnBox: boolean) => void;
}

function EntityRow({ row, position, top, columns, hasCursor, onClick }: RowProps) {
  const { selection } = useStudy();
  const isTicked = selection.ticked.value.has(row.id);
  // ARIA counts rows from 1, and the header is the first.
  const rowIndex = position + 2;
  return (
    <div
      id={`entity-${row.id}`}
      class={hasCursor ? "row cursor" : "row"}
      role="row"
      aria-rowindex={rowIndex}
      aria-selected={isTicked || selection.opened.value === row.id}
      style={{ top: `${top}px` }}
      onClick={(event) => onClick(event, (event.target as Element).closest(".tick") !== null)}
    >
      <span role="gridcell" class="tick">
        <input
          type="checkbox"
          tabIndex={-1}
          aria-label={`Tick ${row.name}`}
          checked={isTicked}
        />
      </span>
      {columns.map((column) => (
        <span
          key={column.name}
          role="gridcell"
          dir="auto"
          class={column.isNumber ? "number" : "cut"}
          title={column.text(row)}
        >
          {column.mark?.(row)}
          {column.text(row)}
        </span>
      ))}
    </div>
  );
}
