// What the user has entered in forms and not yet sent. It is kept while the user looks at another screen.

import { signal } from "@preact/signals";
import type { Check, CrawlForm, Proposal } from "../api.ts";

export class Drafts {
  /** The text in the box for addresses. */
  readonly pasted = signal("");
  /** The entities that are being defined. */
  readonly proposal = signal<Proposal | null>(null);
  /** The columns of the proposal that will become tags. */
  readonly keptColumns = signal<string[]>([]);

  /** The options of the next crawl. It is null until the user changes one. */
  readonly crawlForm = signal<CrawlForm | null>(null);
  /** The entities that the user chose to crawl. */
  readonly toCrawl = signal<number[] | null>(null);
  /** The results of the last check of start pages. */
  readonly checks = signal<Check[] | "under way" | null>(null);
}
