// Moving through the table, ticking rows and deciding on them, by mouse or by keyboard.

import { signal } from "@preact/signals";
import type { Arguments, Row, Rows, Status } from "../../api.ts";
import { isWebAddress } from "../../ui/controls.tsx";
import { DECISIONS } from "../statuses.tsx";
import type { Study } from "../study.ts";

/** The table as it was last drawn. */
export interface Drawn {
  rows?: Rows;
  /** What those rows are an answer to. They may be of an earlier filter. */
  request?: Arguments<"rows">;
  rowsInView: number;
  reveal: (position: number) => void;
}

export class Cursor {
  /** It follows an entity and not a position, as rows come and go. */
  readonly id = signal<number | null>(null);
  drawn: Drawn = { rowsInView: 0, reveal: () => {} };
  /** Where it last was, to go on from there if its row leaves the table. */
  private lastPosition = 0;
  private lastCommand: Promise<unknown> = Promise.resolve();

  constructor(private readonly study: Study) {}

  /** Commands wait for one another, so that a quick key never acts on where the cursor was before. */
  private run(command: () => unknown) {
    const filter = this.study.filter.value;
    this.lastCommand = this.lastCommand.then(() => filter === this.study.filter.value && command());
  }

  private get list() {
    return { filter: this.study.filter.value, order: this.study.list.value.order.value };
  }

  /** The rows in the browser, unless they are of another filter or order. */
  private get loaded(): Rows | undefined {
    const { rows, request } = this.drawn;
    const isCurrent = request &&
      JSON.stringify([request.filter, request.order]) === JSON.stringify(Object.values(this.list));
    return isCurrent ? rows : undefined;
  }

  private rowOf(id: number | null): Row | undefined {
    return this.loaded?.rows.find((row) => row.id === id);
  }

  /** With none, the entity is not in the table. */
  private async positionOf(id: number | null): Promise<number | null> {
    if (id === null) return null;
    const row = this.rowOf(id);
    if (row) return this.loaded!.offset + this.loaded!.rows.indexOf(row);
    return await this.study.read("position", { ...this.list, id });
  }

  private async idsBetween(start: number, end?: number): Promise<number[]> {
    const { filter } = this.list;
    const ids = await this.study.read("ids", { ...this.list, start, end });
    return ids && filter === this.list.filter ? ids : [];
  }

  private async idAt(position: number): Promise<number | undefined> {
    return (await this.idsBetween(position, position + 1))[0];
  }

  private async lastId(): Promise<number | undefined> {
    return (await this.idsBetween(-1))[0];
  }

  /** The entity some rows from another, which stops at the table's ends. Rows may have gone since they were counted. */
  private async idBeside(id: number, step: number): Promise<number | undefined> {
    const row = this.rowOf(id);
    const known = row && this.loaded!.rows[this.loaded!.rows.indexOf(row) + step];
    if (known) return known.id;
    const position = await this.study.read("position", { ...this.list, id });
    // If the row has gone, the one after it has taken its place.
    const wanted = position === null ? this.lastPosition + (step > 0 ? step - 1 : step) : position + step;
    return await this.idAt(Math.max(wanted, 0)) ?? await this.lastId();
  }

  private async goTo(id: number | undefined, ticks = false) {
    if (id === undefined) return;
    const { selection } = this.study;
    if (ticks) await this.tickUpTo(id);
    this.id.value = id;
    if (!selection.ticked.value.size) selection.open(id);
    await this.bringIntoView();
  }

  /** Ticks the rows from the cursor's to this one. */
  private async tickUpTo(id: number) {
    const to = await this.positionOf(id);
    if (to === null) return;
    const from = await this.positionOf(this.id.value) ?? to;
    this.study.tick(await this.idsBetween(Math.min(from, to), Math.max(from, to) + 1));
  }

  private async bringIntoView() {
    const position = await this.positionOf(this.id.value);
    if (position === null) return;
    this.lastPosition = position;
    this.drawn.reveal(position);
  }

  /** An entity that was opened from the network or from a list of ties comes into view. */
  followOpened() {
    this.run(async () => {
      const opened = this.study.selection.opened.value;
      if (opened === null || opened === this.id.value) return;
      this.id.value = opened;
      await this.bringIntoView();
    });
  }

  /** For a new filter or order. */
  rewind() {
    this.lastPosition = 0;
    this.drawn.reveal(0);
  }

  goToFirst() {
    this.run(async () => this.goTo(await this.idAt(0)));
  }

  tickAll() {
    this.run(async () => this.study.tick(await this.idsBetween(0)));
  }

  click(id: number, event: MouseEvent, isOnBox: boolean) {
    this.study.typedAhead = null;
    const opens = !(isOnBox || event.ctrlKey || event.metaKey || event.shiftKey);
    if (opens) this.study.selection.open(id);
    this.run(async () => {
      const position = await this.positionOf(id);
      if (position === null) return;
      if (event.shiftKey) await this.tickUpTo(id);
      else if (!opens) this.study.toggle(id);
      this.id.value = id;
      this.lastPosition = position;
    });
  }

  /** After a decision on one entity, the next is opened. */
  private async decide(status: Status) {
    const { selection } = this.study;
    const opened = selection.opened.value;
    // A decision that will be refused must not move on.
    if (opened === null || this.study.connection.isSilent?.value) {
      return this.study.setStatus(selection.ids.value, status);
    }
    if (await this.positionOf(opened) === null) return this.study.fail("The entity that is open is not in this table.");
    const next = await this.idBeside(opened, 1);
    this.study.setStatus([opened], status);
    if (next === opened) selection.open(null);
    else await this.goTo(next);
  }

  private commandFor(key: string, event: KeyboardEvent): (() => unknown) | undefined {
    const { selection } = this.study;
    const page = this.drawn.rowsInView - 1;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, j: 1, k: -1 }[key];
    if (step) {
      return async () => {
        const id = this.id.value;
        await this.goTo(id === null ? await this.idAt(0) : await this.idBeside(id, step), event.shiftKey);
      };
    }
    // A key that is held down must not decide on entities that nobody has seen.
    if (Object.hasOwn(DECISIONS, key)) return () => event.repeat || this.decide(DECISIONS[key]);
    switch (key) {
      case "Home":
        return async () => this.goTo(await this.idAt(0));
      case "End":
        return async () => this.goTo(await this.lastId());
      case "Escape":
        return () => selection.open(null);
      case " ":
        return async () => await this.positionOf(this.id.value) !== null && this.study.toggle(this.id.value!);
      case "Enter":
        return () => this.id.value !== null && selection.open(this.id.value);
      case "t":
        this.study.typedAhead = "";
        return () => this.study.startTagging();
      case "v":
        return () => {
          const address = this.rowOf(selection.ids.value[0] ?? null)?.home_page;
          if (address && isWebAddress(address)) open(address, "_blank", "noreferrer");
        };
    }
  }

  onKey(event: KeyboardEvent) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.altKey || key === "Tab") return;
    if (event.ctrlKey || event.metaKey) {
      if (key !== "a") return;
      this.tickAll();
    } else if (this.study.typedAhead !== null) {
      // The box for the tag is not there yet, and its letters must not be taken for decisions.
      if (key === "Escape") this.study.typedAhead = null;
      else if (key.length === 1) this.study.typedAhead += event.key;
    } else {
      const command = this.commandFor(key, event);
      if (!command) return;
      this.run(command);
    }
    event.preventDefault();
  }
}
