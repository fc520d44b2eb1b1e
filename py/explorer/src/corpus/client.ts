// Sends the screens' requests to Python, and keeps the message that tells the user how the last one went.

import { computed, signal } from "@preact/signals";
import type { Answer, Arguments, Connection, Edit, FileContent, Name, Result } from "../api.ts";
import { readFile, saveFile } from "../ui/files.ts";

const BYTES_PER_MEGABYTE = 1e6;

/** What the last action did, or why it failed. */
export interface Notice {
  text: string;
  warnings: string[];
  isError: boolean;
}

export class Client {
  /** A number that changes when the corpus does. It is null while the corpus cannot be reached. */
  readonly revision = signal<number | null>(0);
  private readonly refreshes = signal(0);
  /** Changes whenever the screen must read the corpus again. */
  readonly version = computed(() => `${this.revision.value} ${this.refreshes.value}`);
  readonly notice = signal<Notice | null>(null);
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(readonly connection: Connection) {}

  /** Makes the screen read the corpus again. */
  refresh() {
    this.refreshes.value++;
  }

  async readRevision() {
    const reply = await this.connection.request("revision", {});
    this.revision.value = "error" in reply ? null : reply.result;
  }

  /** Shows an error in the status bar. */
  fail(text: string) {
    this.notice.value = { text, warnings: [], isError: true };
  }

  /** Makes a request that is only one step of an action. The last notice stays, unless the request fails. */
  async read<N extends Name>(name: N, args: Arguments<N>): Promise<Result<N> | null> {
    const reply = await this.connection.request(name, args);
    if ("error" in reply) {
      this.fail(reply.error);
      return null;
    }
    return reply.result;
  }

  /** Makes a request that the user asked for, and shows how it went. Returns null if it failed. */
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

  /** Like `ask`, for a request that changes the corpus. Changes are made one at a time, in order. */
  change<N extends Name>(name: N, args: Arguments<N>): Promise<Answer<Result<N>> | null> {
    if (this.connection.isBusy?.value) {
      this.fail("Nothing was done, because Python is busy. Try again when the running cell has ended.");
      return Promise.resolve(null);
    }
    const done = this.lastChange.then(async () => {
      const answer = await this.ask(name, args);
      await this.readRevision();
      return answer;
    });
    this.lastChange = done;
    return done;
  }

  edit(edit: Edit) {
    return this.change("edit", edit);
  }

  /** Waits for all the changes that have been asked for so far. */
  async waitForChanges() {
    await this.lastChange;
  }

  async download<N extends Name & `export_${string}`>(name: N, args: Arguments<N>) {
    const answer = await this.ask(name, args);
    if (answer) saveFile(answer.result);
  }

  /** Reads files that the user chose, so that a request can carry them. Returns null if they cannot be sent. */
  async upload(...files: File[]): Promise<FileContent[] | null> {
    const names = files.map((file) => file.name).join(" and ");
    const size = files.reduce((sum, file) => sum + file.size, 0);
    if (size > this.connection.maxUpload) {
      const megabytes = this.connection.maxUpload / BYTES_PER_MEGABYTE;
      this.fail(`${names}: this screen takes at most ${megabytes} MB. For more, use the command "linkweave corpus".`);
      return null;
    }
    try {
      return await Promise.all(files.map(readFile));
    } catch {
      this.fail(`${names} could not be read. If you changed a file after you chose it, choose it again.`);
      return null;
    }
  }
}
