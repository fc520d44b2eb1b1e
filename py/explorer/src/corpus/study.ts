// The state that the screens of one explorer share.

import { computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Arguments, Connection, Day, Direction, Filter, Look, Order, Overview, Status, Tags } from "../api.ts";
import type { ViewMemory } from "../network/NetworkView.tsx";
import { Client } from "./client.ts";
import { Drafts } from "./drafts.ts";
import { Selection } from "./selection.ts";

export type Screen =
  | "add"
  | "crawls"
  | "prospect"
  | "entities"
  | "network"
  | "groups"
  | "search"
  | "history"
  | "export";
export type EntityTab = Direction | "pages" | "tags" | "boundary";

/** A question that the user must answer before an action goes ahead. */
export interface Question {
  title: string;
  text: string;
  /** The word on the button that confirms. */
  verb: string;
  onConfirm: () => unknown;
}

/** The filter and the order of a table of entities. At first, the most cited come first. */
function listSettings(status: Status) {
  return {
    filter: signal<Filter>({ statuses: [status] }),
    order: signal<Order>({ column: "indegree", descending: true }),
  };
}

export class Study {
  readonly client: Client;
  readonly drafts = new Drafts();
  readonly selection = new Selection();
  readonly overview = signal<Overview | null>(null);
  readonly tags = signal<Tags>({ categories: [], free: [] });

  readonly screen = signal<Screen>("entities");
  readonly entityTab = signal<EntityTab>("inbound");
  readonly date = signal<Day>(null);
  readonly question = signal<Question | null>(null);
  /** The words that are searched for in the text of the pages. */
  readonly textQuery = signal("");

  /** Whether the box for tags should take the keyboard as soon as it is drawn. */
  readonly wantsTagBox = signal(false);
  /** The letters that were typed before that box was drawn. While this is not null, keys do not run commands. */
  typedAhead: string | null = null;

  readonly look = signal<Look>({ color: null, size: "indegree", links: "all" });
  /** The zoom and the frame of the network, for each choice of statuses. */
  readonly views = new Map<string, ViewMemory>();
  readonly showsTableBesideNetwork = signal(true);

  private readonly entityList = listSettings("IN");
  private readonly prospectList = listSettings("DISCOVERED");
  readonly list = computed(() => this.screen.value === "prospect" ? this.prospectList : this.entityList);
  readonly filter = computed<Filter>(() => ({ ...this.list.value.filter.value, date: this.date.value }));

  /** For each step that set the status of one entity, that entity. Undoing the step opens the entity again. */
  readonly entityOfStep = new Map<number, number>();

  constructor(connection: Connection) {
    this.client = new Client(connection);
    // A row that leaves the table is unticked. Otherwise the next action would change entities that nobody sees.
    this.filter.subscribe(() => this.selection.untickAll());
    this.client.version.subscribe(() => this.untickHidden());
  }

  setFilter(change: Partial<Filter>) {
    const { filter } = this.list.value;
    filter.value = { ...filter.value, ...change };
  }

  tick(ids: number[]) {
    this.selection.tick(ids);
    // The row may have left the table since it was drawn.
    this.untickHidden();
  }

  toggle(id: number) {
    if (this.selection.ticked.value.has(id)) this.selection.untick([id]);
    else this.tick([id]);
  }

  startTagging() {
    if (this.selection.ids.value.length) {
      this.entityTab.value = "tags";
      this.wantsTagBox.value = true;
    } else {
      this.typedAhead = null;
    }
  }

  async setStatus(ids: number[], status: Status) {
    if (!ids.length) return;
    const answer = await this.client.edit({ method: "set_status", arguments: { ids, status } });
    if (answer && ids.length === 1) this.entityOfStep.set(answer.result, ids[0]);
  }

  /** Asks Python to propose entities, and goes to the screen on which the user reviews them. */
  async propose<N extends "propose_text" | "propose_file">(name: N, args: Arguments<N>) {
    const answer = await this.client.ask(name, args);
    if (!answer) return;
    this.drafts.proposal.value = answer.result;
    this.drafts.keptColumns.value = [];
    this.screen.value = "add";
  }

  /** Opens an entity's page beside the table. */
  showEntity(id: number) {
    this.screen.value = "entities";
    this.selection.open(id);
  }

  /** Opens the form for a new crawl. If `ids` is null, the form offers the IN entities. */
  prepareCrawl(ids: number[] | null) {
    this.drafts.toCrawl.value = ids;
    this.drafts.checks.value = null;
    this.screen.value = "crawls";
  }

  private async untickHidden() {
    const ids = [...this.selection.ticked.peek()];
    if (!ids.length) return;
    const passing = new Set(await this.client.read("still_passing", { filter: this.filter.peek(), ids }));
    this.selection.untick(ids.filter((id) => !passing.has(id)));
  }
}

export const StudyContext = createContext<Study | null>(null);

export function useStudy(): Study {
  return useContext(StudyContext)!;
}
