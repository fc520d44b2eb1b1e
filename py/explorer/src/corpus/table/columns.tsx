// The columns of the table of entities.

import type { ComponentChild } from "preact";
import type { Count, Row, Rows, Tags } from "../../api.ts";
import { number } from "../../ui/words.ts";
import { StatusDot } from "../statuses.tsx";

export interface Column {
  /** Its name in `corpus.entities()`. */
  name: string;
  title: string;
  about?: string;
  /** In pixels. */
  width: number;
  /** Whether it also takes a share of any room that is left. */
  grows?: boolean;
  isNumber?: boolean;
  text: (row: Row) => string;
  mark?: (row: Row) => ComponentChild;
}

const NAME: Column = { name: "name", title: "Name", width: 260, grows: true, text: (row) => row.name };
const STATUS: Column = {
  name: "status",
  title: "Status",
  width: 122,
  text: (row) => row.status,
  mark: (row) => <StatusDot status={row.status} />,
};
const CITED_BY: Column = {
  name: "indegree",
  title: "Cited by",
  about: "How many IN and UNDECIDED entities cite this entity (its indegree)",
  width: 96,
  isNumber: true,
  text: (row) => number(row.indegree),
};
const CITES: Column = {
  name: "outdegree",
  title: "Cites",
  about: "How many entities this entity cites (its outdegree)",
  width: 72,
  isNumber: true,
  text: (row) => number(row.outdegree),
};
const PAGES: Column = {
  name: "crawled_pages",
  title: "Pages",
  about: "How many of its pages were crawled",
  width: 78,
  isNumber: true,
  text: (row) => number(row.crawled_pages),
};
const FREE_TAGS: Column = { name: "tags", title: "Free tags", width: 140, text: (row) => row.tags.join(", ") };
const PREFIXES: Column = {
  name: "prefixes",
  title: "Prefixes",
  width: 200,
  grows: true,
  text: (row) => row.prefixes.join("  "),
};

// These are in pixels.
const LETTER_WIDTH = 8;
const CELL_PADDING = 18;
const MAX_TAG_WIDTH = 240;

/** A width that is about enough for a category's name and for its values. */
function widthFor(name: string, values: Count[]): number {
  // The header is in bold, and may end with a space and an arrow.
  const headerLetters = 1.15 * (name.length + 2);
  const letters = Math.max(headerLetters, ...values.map(({ value }) => value.length));
  return Math.round(Math.min(CELL_PADDING + LETTER_WIDTH * letters, MAX_TAG_WIDTH));
}

export type Layout = "full" | "prospect" | "compact";

export function columnsOf(layout: Layout, categories: Rows["categories"], known: Tags): Column[] {
  if (layout === "compact") return [{ ...NAME, width: 120 }, CITED_BY];
  if (layout === "prospect") return [NAME, CITED_BY, STATUS, PREFIXES];
  const tags = categories.map(({ name, column }, at): Column => ({
    name: column,
    title: name,
    width: widthFor(name, known.categories.find((category) => category.name === name)?.values ?? []),
    text: (row) => row.values[at] ?? "",
  }));
  return [NAME, STATUS, CITED_BY, CITES, PAGES, ...tags, ...(known.free.length ? [FREE_TAGS] : []), PREFIXES];
}
