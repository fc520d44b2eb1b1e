// What the screens of one explorer share, and the way in which they act on the corpus.

import { computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type {
  Answer,
  Arguments,
  Check,
  Connection,
  CrawlForm,
  Day,
  Direction,
  Edit,
  FileContent,
  Filter,
  Look,
  Name,
  Order,
  Overview,
  Proposal,
  Result,
  Status,
  Tags,
} from "../api.ts";
import type { ViewMemory } from "../network/NetworkView.tsx";
import { readFile, saveFile } from "../ui/files.ts";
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

/** What the last action did, or why it failed. */
export interface Notice {
  text: string;
  warnings: string[];
  isError: boolean;
}

export interface Question {
  title: string;
  text: string;
  /** The word on the button that says yes. */
  verb: string;
  act: () => unknown;
}

export class Study {
  /** Null while the corpus cannot be reached. */
  readonly revision = signal<number | null>(0);
  private readonly refreshes = signal(0);
  /** Changes whenever what is on screen must be read again. */
  readonly version = computed(() => `${this.revision.value} ${this.refreshes.value}`);
  readonly overview = signal<Overview | null>(null);
  readonly tags = signal<Tags>({ categories: [], free: [] });

  readonly screen = signal<Screen>("entities");
  readonly date = signal<Day>(null);
  readonly selection = new Selection();
  readonly entityTab = signal<EntityTab>("inbound");
  /** Whether the next box for tags that is drawn is to take the keyboard. */
  readonly wantsTagBox = signal(false);
  /** What has been typed for that box so far. While it is not null, keys are no commands. */
  typedAhead: string | null = null;
  readonly look = signal<Look>({ color: null, size: "indegree", links: "all" });
  /** For each choice of statuses. */
  readonly views = new Map<string, ViewMemory>();
  /** Work in hand, which outlives a look at another screen. */
  readonly proposal = signal<Proposal | null>(null);
  readonly pasted = signal("");
  readonly keptColumns = signal<string[]>([]);
  readonly crawlForm = signal<CrawlForm | null>(null);
  readonly toCrawl = signal<number[] | null>(null);
  readonly checks = signal<Check[] | "under way" | null>(null);
  readonly showsTableBesideNetwork = signal(true);
  readonly query = signal("");
  readonly notice = signal<Notice | null>(null);
  readonly question = signal<Question | null>(null);

  readonly entityList = {
    filter: signal<Filter>({ statuses: ["IN"] }),
    order: signal<Order>({ column: "indegree", descending: true }),
  };
  private readonly prospectList = {
    filter: signal<Filter>({ statuses: ["DISCOVERED"] }),
    order: signal<Order>({ column: "indegree", descending: true }),
  };
  readonly list = computed(() => this.screen.value === "prospect" ? this.prospectList : this.entityList);
  readonly filter = computed<Filter>(() => ({ ...this.list.value.filter.value, date: this.date.value }));

  /** The steps that set one entity's status, so that undoing one opens that entity again. */
  private readonly decisions = new Map<number, number>();
  private lastEdit: Promise<unknown> = Promise.resolve();

  constructor(readonly connection: Connection) {
    // A tick never outlives the sight of its row, or the next action would change entities that nobody sees.
    this.filter.subscribe(() => this.selection.untickAll());
    this.version.subscribe(() => this.untickHidden());
  }

  refresh() {
    this.refreshes.value++;
  }

  async readRevision() {
    const reply = await this.connection.request("revision", {});
    this.revision.value = "error" in reply ? null : reply.result;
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
    const answer = await this.edit({ method: "set_status", arguments: { ids, status } });
    if (answer && ids.length === 1) this.decisions.set(answer.result, ids[0]);
  }

  /** Goes to the screen on which entities are defined. */
  async propose<N extends "propose_text" | "propose_file">(name: N, args: Arguments<N>) {
    const answer = await this.ask(name, args);
    if (!answer) return;
    this.proposal.value = answer.result;
    this.keptColumns.value = [];
    this.screen.value = "add";
  }

  /** Opens an entity's page beside the table. */
  showEntity(id: number) {
    this.screen.value = "entities";
    this.selection.open(id);
  }

  /** With null, the form offers the IN entities. */
  prepareCrawl(ids: number[] | null) {
    this.toCrawl.value = ids;
    this.checks.value = null;
    this.screen.value = "crawls";
  }

  fail(text: string) {
    this.notice.value = { text, warnings: [], isError: true };
  }

  /** Makes a request on the way to something else. Unless it fails, the last notice stays. */
  async read<N extends Name>(name: N, args: Arguments<N>): Promise<Result<N> | null> {
    const reply = await this.connection.request(name, args);
    if (!("error" in reply)) return reply.result;
    this.fail(reply.error);
    return null;
  }

  /** Makes a request that the user asked for, and tells how it went. It gives null if that failed. */
  async ask<N extends Name>(name: N, args: Arguments<N>): Promise<Answer<Result<N>> | null> {
    const reply = await this.connection.request(name, args);
    if ("error" in reply) {
      this.fail(reply.error);
      return null;
    }
    if (reply.summaries.length || reply.warnings.length || this.notice.value?.isError) {
      this.notice.value = { text: reply.summaries.join("; "), warnings: reply.warnings, isError: false };
    }
    return reply;
  }

  /** As `ask`, for a request that changes the corpus. These are made in the order in which they were asked for. */
  change<N extends Name>(name: N, args: Arguments<N>): Promise<Answer<Result<N>> | null> {
    if (this.connection.isSilent?.value) {
      this.fail("Nothing was done, as Python is busy.");
      return Promise.resolve(null);
    }
    const done = this.lastEdit.then(async () => {
      const answer = await this.ask(name, args);
      await this.readRevision();
      return answer;
    });
    this.lastEdit = done;
    return done;
  }

  edit(edit: Edit) {
    return this.change("edit", edit);
  }

  async download<N extends Name & `export_${string}`>(name: N, args: Arguments<N>) {
    const answer = await this.ask(name, args);
    if (answer) saveFile(answer.result);
  }

  /** The contents of files that the user chose, or null if they cannot be sent. */
  async upload(...files: File[]): Promise<FileContent[] | null> {
    const names = files.map((file) => file.name).join(" and ");
    const limit = this.connection.maxUpload;
    if (files.reduce((sum, file) => sum + file.size, 0) > limit) {
      this.fail(`${names}: this screen takes at most ${limit / 1e6} MB. The command linkweave corpus takes any size.`);
      return null;
    }
    try {
      return await Promise.all(files.map(readFile));
    } catch {
      this.fail(`${names} could not be read. If it has changed, choose it again.`);
      return null;
    }
  }

  /** Asks first, and names the step, as it may be a whole crawl or an import. */
  async askToTakeBack(request: "undo" | "redo") {
    await this.lastEdit;
    const overview = await this.read("overview", { date: null });
    const step = overview?.[request];
    if (!step) return;
    if (request === "undo" && overview.running > 0 && ["crawl", "retry"].includes(step.action)) {
      return this.fail("The last step is a crawl that is under way. Cancel it before you undo it.");
    }
    const verb = request === "undo" ? "Undo" : "Redo";
    const act = async () => {
      const decided = this.decisions.get(step.step);
      if (await this.change(request, { step: step.step }) && request === "undo" && decided !== undefined) {
        this.selection.open(decided);
      }
    };
    this.question.value = { title: `${verb} step ${step.step}?`, text: step.summary, verb, act };
  }

  /** `others` names the entities that are to go. */
  askToMerge(ids: number[], heir: { id: number; name: string }, others: string) {
    const act = async () => {
      if (await this.edit({ method: "merge", arguments: { ids, into: heir.id } })) this.selection.open(heir.id);
    };
    const text =
      `"${heir.name}" gets the prefixes, pages and tags of ${others}. In a category that it has already, its own value stays.`;
    this.question.value = { title: "Merge these entities?", text, verb: "Merge", act };
  }

  private async untickHidden() {
    const ids = [...this.selection.ticked.peek()];
    if (!ids.length) return;
    const passing = new Set(await this.read("still_passing", { filter: this.filter.peek(), ids }));
    this.selection.untick(ids.filter((id) => !passing.has(id)));
  }
}

export const StudyContext = createContext<Study | null>(null);

export function useStudy(): Study {
  return useContext(StudyContext)!;
}
