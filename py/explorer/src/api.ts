// The requests that the screens can send to Python. `linkweave/explorer/requests.py` answers them.

import type { ReadonlySignal } from "@preact/signals";
import type { Drawing, NetworkMap } from "./network/data.ts";

export type Status = "IN" | "UNDECIDED" | "OUT" | "DISCOVERED";
export type Direction = "inbound" | "outbound";
/** A day, or null for now. */
export type Day = string | null;

export interface TagCondition {
  /** If null, the condition applies to all tags. */
  category: string | null;
  /** If null, the condition asks for the entities that have no tag. */
  value: string | null;
}

export interface Filter {
  statuses: Status[];
  search?: string;
  tags?: TagCondition[];
  crawled?: boolean;
  date?: Day;
}

export interface Order {
  column: string;
  descending: boolean;
}

export interface Step {
  step: number;
  action: string;
  summary: string;
}

export interface Overview {
  statuses: { name: Status; count: number; color: string }[];
  not_crawled: number;
  crawled_pages: number;
  running: number;
  to_retry: number;
  undo: Step | null;
  redo: Step | null;
}

interface EntityFigures {
  id: number;
  name: string;
  status: Status;
  prefixes: string[];
  indegree: number;
  outdegree: number;
  crawled_pages: number;
  crawl_status: string | null;
  home_page: string | null;
  tags: string[];
}

export interface Row extends EntityFigures {
  /** The entity's value in each category. */
  values: (string | null)[];
}

export interface Rows {
  total: number;
  offset: number;
  rows: Row[];
  categories: { name: string; column: string }[];
}

export interface Entity extends EntityFigures {
  pages: number;
  crawled: boolean;
  values: { category: string; value: string | null }[];
}

export interface Count {
  value: string;
  count: number;
}

export interface Tags {
  categories: { name: string; column: string; values: Count[] }[];
  free: Count[];
}

export interface Tie {
  id: number;
  name: string;
  status: Status;
  weight: number;
  counts: boolean;
}

export interface Page {
  url: string;
  title: string | null;
  crawled: boolean;
  indegree: number;
  outcome: string | null;
  error: string | null;
}

export interface Capture {
  fetched_at: string;
  source: string;
  counts: boolean;
  status: number | null;
  outcome: string;
  error: string | null;
  text: string | null;
}

export interface Stem {
  prefix: string;
  label: string;
}

export interface ProposedRow {
  url: string;
  boundary: string | null;
  name: string | null;
  note: string | null;
  stems: Stem[];
  cells: (string | null)[];
}

export interface Proposal {
  /** The other columns of the user's table. */
  columns: string[];
  rows: ProposedRow[];
}

/** A proposal as it is sent back to Python, without the fields that Python computes again. */
export interface EditedProposal {
  columns: string[];
  /** Each row has the URL, the boundary, the name, and then the other cells. */
  rows: (string | null)[][];
}

export interface CrawlForm {
  depth: number;
  max_pages: number | null;
  delay: number | null;
  refresh: boolean;
  browser: string;
  archive: string | null;
  at: Day;
}

export interface Check {
  id: number;
  name: string;
  url: string | null;
  result: string;
  advice: string;
  other?: number | null;
  other_name?: string;
  years?: number[] | null;
}

export interface Job {
  job: number;
  id: number;
  name: string;
  status: string;
  pages: number;
  links: number;
  errors: number;
  waiting: number;
  depth: number;
  suspicious: boolean;
  reason: string;
  started_at: string;
}

export interface Groups {
  total: number;
  groups: {
    group: string | null;
    color: string | null;
    size: number;
    share: number;
    inside: number;
    inbound: number;
    outbound: number;
  }[];
  cells: { source: number; target: number; observed: number; expected: number }[];
  modularity: number | null;
  p_value: number | null;
}

/** How the network is drawn. */
export interface Look {
  color: string | null;
  size: string;
  links: string;
}

/** A file, with its content in Base64. */
export interface FileContent {
  name: string;
  content: string;
}

export interface Listed<T> {
  total: number;
  rows: T[];
}

export type Edit =
  | { method: "set_status"; arguments: { ids: number[]; status: Status } }
  | { method: "rename"; arguments: { id: number; name: string } }
  | { method: "merge"; arguments: { ids: number[]; into: number } }
  | { method: "tag"; arguments: { ids: number[]; value: string; category: string | null } }
  | { method: "tag_by_tld"; arguments: { ids: number[] } }
  | { method: "add_prefix"; arguments: { id: number; prefix: string } }
  | { method: "remove_prefix" | "remove_rule"; arguments: { prefix: string } }
  | { method: "move_prefix"; arguments: { old: string; new: string } }
  | { method: "add_start_page" | "remove_start_page"; arguments: { id: number; url: string } }
  | { method: "add_rule"; arguments: { prefix: string; boundary: string } };

type Nothing = Record<string, never>;
type Among = { statuses: Status[]; date: Day };

/** Each request's arguments, and its result. */
export interface Requests {
  revision: [Nothing, number];
  title: [Nothing, string];
  overview: [{ date: Day }, Overview];
  rows: [{ filter: Filter; order: Order; offset: number; limit: number }, Rows];
  ids: [{ filter: Filter; order: Order; start?: number; end?: number }, number[]];
  position: [{ filter: Filter; order: Order; id: number }, number | null];
  still_passing: [{ filter: Filter; ids: number[] }, number[]];
  tags: [Nothing, Tags];
  selection: [{ ids: number[] }, { statuses: Count[]; tags: Tags; first: { id: number; name: string }[] }];
  entity: [{ id: number; date: Day }, Entity | null];
  ties: [{ id: number; date: Day; direction: Direction; limit: number }, Listed<Tie>];
  links: [
    { source: number; target: number; date: Day; limit: number },
    { source: string; target: string; text: string; place: string | null }[],
  ];
  pages: [{ id: number; date: Day; search: string; limit: number }, Page[]];
  captures: [{ url: string; date: Day }, Capture[]];
  boundaries: [{ id: number }, { prefixes: { prefix: string; stems: Stem[] }[]; start_pages: string[] }];
  search: [
    Among & { query: string; navigation: boolean; limit: number },
    { url: string; entity: number; entity_name: string; title: string | null; snippet: string | null }[],
  ];
  history: [{ limit: number }, Listed<Step & { time: string; undone: boolean }>];
  rules: [Nothing, { prefix: string; boundary: string }[]];
  /** The result is the number of the edit's step in the history. */
  edit: [Edit, number];
  untag: [{ ids: number[]; value: string; category: string | null }, null];
  undo: [{ step: number }, null];
  redo: [{ step: number }, null];
  undo_crawl: [{ step: number }, null];
  redo_step: [{ step: number }, null];
  columns_of: [{ file: FileContent }, string[]];
  propose_text: [{ text: string }, Proposal];
  propose_file: [{ file: FileContent; column: string | null }, Proposal];
  propose_again: [{ proposal: EditedProposal; boundary?: string }, Proposal];
  add: [{ proposal: EditedProposal; tags: string[] }, number[]];
  import_hyphe: [{ entities: FileContent; network: FileContent | null }, null];
  import_codes: [{ file: FileContent; column: string | null; categories: string[]; skip_unknown: boolean }, null];
  import_page: [{ url: string; file: FileContent }, null];
  crawl_form: [Nothing, { values: CrawlForm; archives: string[] }];
  check: [{ ids: number[]; form: CrawlForm }, Check[]];
  crawl: [{ ids: number[]; form: CrawlForm }, null];
  cancel: [{ job: number | null }, null];
  retry: [{ job: number | null }, null];
  jobs: [{ limit: number }, Listed<Job> & { counts: Count[] }];
  network: [Among & { look: Look }, Drawing & { ids: number[]; layout: number }];
  forget_layouts: [Nothing, null];
  page_map: [{ id: number; date: Day }, NetworkMap];
  groups: [Among & { attribute: string; links: string; test: boolean }, Groups];
  export_entities: [Among & { format: string }, FileContent];
  export_network: [Among & { format: string; look: Look }, FileContent];
  export_groups: [Among & { attribute: string; links: string }, FileContent];
  export_search: [Among & { query: string; navigation: boolean }, FileContent];
  export_table: [Among & { table: string; id?: number }, FileContent];
}

export type Name = keyof Requests;
export type Arguments<N extends Name> = Requests[N][0];
export type Result<N extends Name> = Requests[N][1];

export interface Answer<T> {
  result: T;
  summaries: string[];
  warnings: string[];
}

export type Reply<T> = Answer<T> | { error: string };

/** Carries requests to Python. If Python cannot be reached, the reply is an error: `request` never throws. */
export interface Connection {
  request<N extends Name>(name: N, args: Arguments<N>): Promise<Reply<Result<N>>>;
  /** The most bytes that the files of one request may have. */
  maxUpload: number;
  /** Whether Python has stopped answering for now, for example because a cell is running. */
  isBusy?: ReadonlySignal<boolean>;
}
