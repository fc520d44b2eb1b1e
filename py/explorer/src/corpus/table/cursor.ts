// Moving through the table, ticking rows and deciding on them, by mouse or by keyboard.

import { signal } from "@preact/signals";
import type { Arguments, Row, Rows, Status } from "../../api.ts";
import { isWebAddress } from "../../ui/controls.tsx";
import { DECISIONS } from "../statuses.tsx";
import type { Study } from "../study.ts";

/** The table as it was last drawn. */
export interface Drawn {
  rows?: Rows;
  /** The request that gave those rows. It may have an earlier filter. */
  request?: Arguments<"rows">;
  rowsInView: number;
  reveal: (position: number) => void;
}

export class Cursor {
  /** The cursor follows an entity and not a position, because rows come and go. */
  readonly id = signal<number | null>(null);
  drawn: Drawn = { rowsInView: 0, reveal: () => {} };
  /** The cursor goes on from this position if its row leaves the table. */
  private lastPosition = 0;
  private lastCommand: Promise<unknown> = Promise.resolve();

  constructor(private readonly study: Study) {}

  /** Commands wait for one another, so that a quick key never acts on where the cursor was before. */
  private run(command: () => unknown) {
    const filter = this.study.filter.value;
    this.lastCommand = this.lastCommand.then(async () => {
      // A command is dropped if the filter changed while it waited.
      if (filter === this.study.filter.value) await command();
    });
  }

  private get list() {
    return { filter: this.study.filter.value, order: this.study.list.value.order.value };
  }

  /** The rows in the browser, unless they are of another filter or order. */
  private get loaded(): Rows | undefined {
    const { rows, request } = this.drawn;
    if (!request) return undefined;
    const drawnList = { filter: request.filter, order: request.order };
    return JSON.stringify(drawnList) === JSON.stringify(this.list) ? rows : undefined;
  }

  private rowOf(id: number | null): Row | undefined {
    return this.loaded?.rows.find((row) => row.id === id);
  }

  /** Returns null if the entity is not in the table. */
  private async positionOf(id: number | null): Promise<number | null> {
    if (id === null) return null;
    const row = this.rowOf(id);
    if (row) return this.loaded!.offset + this.loaded!.rows.indexOf(row);
    return await this.study.client.read("position", { ...this.list, id });
  }

  private async idsBetween(start: number, end?: number): Promise<number[]> {
    const { filter } = this.list;
    const ids = await this.study.client.read("ids", { ...this.list, start, end });
    return ids && filter === this.list.filter ? ids : [];
  }

  private async idAt(position: number): Promise<number | undefined> {
    return (await this.idsBetween(position, position + 1))[0];
  }

  private async lastId(): Promise<number | undefined> {
    return (await this.idsBetween(-1))[0];
  }

  /** The entity `step` rows away from `id`. Past the start or the end of the table, it is the first or the last. */
  private async idBeside(id: number, step: number): Promise<number | undefined> {
    const row = this.rowOf(id);
    const known = row && this.loaded!.rows[this.loaded!.rows.indexOf(row) + step];
    if (known) return known.id;
    const position = await this.study.client.read("position", { ...this.list, id });
    let wanted = (position ?? this.lastPosition) + step;
    // If the row has gone, the one after it has taken its place.
    if (position === null && step > 0) wanted -= 1;
    return await this.idAt(Math.max(wanted, 0)) ?? await this.lastId();
  }

  private async goTo(id: number | undefined, { ticks = false } = {}) {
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

  /** Moves to an entity that was opened from the network or from a list of ties. */
  followOpened() {
    this.run(async () => {
      const opened = this.study.selection.opened.value;
      if (opened === null || opened === this.id.value) return;
      this.id.value = opened;
      await this.bringIntoView();
    });
  }

  /** Scrolls back to the top, after a change of filter or order. */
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
    if (opened === null || this.study.client.connection.isBusy?.value) {
      return this.study.setStatus(selection.ids.value, status);
    }
    if (await this.positionOf(opened) === null) {
      return this.study.client.fail("The entity that is open is not in this table.");
    }
    const next = await this.idBeside(opened, 1);
    this.study.setStatus([opened], status);
    if (next === opened) selection.open(null);
    else await this.goTo(next);
  }

  private async moveBy(step: number, event: KeyboardEvent) {
    const id = this.id.value;
    const next = id === null ? await this.idAt(0) : await this.idBeside(id, step);
    await this.goTo(next, { ticks: event.shiftKey });
  }

  private async toggleCurrent() {
    const position = await this.positionOf(this.id.value);
    if (position !== null) this.study.toggle(this.id.value!);
  }

  private openCurrent() {
    if (this.id.value !== null) this.study.selection.open(this.id.value);
  }

  private visitHomePage() {
    const address = this.rowOf(this.study.selection.ids.value[0] ?? null)?.home_page;
    if (address && isWebAddress(address)) open(address, "_blank", "noreferrer");
  }

  private commandFor(key: string, event: KeyboardEvent): (() => unknown) | undefined {
    const page = this.drawn.rowsInView - 1;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, j: 1, k: -1 }[key];
    if (step) return () => this.moveBy(step, event);
    if (Object.hasOwn(DECISIONS, key)) {
      return async () => {
        // A key that is held down must not decide on entities that nobody has seen.
        if (!event.repeat) await this.decide(DECISIONS[key]);
      };
    }
    switch (key) {
      case "Home":
        return async () => this.goTo(await this.idAt(0));
      case "End":
        return async () => this.goTo(await this.lastId());
      case "Escape":
        return () => this.study.selection.open(null);
      case " ":
        return () => this.toggleCurrent();
      case "Enter":
        return () => this.openCurrent();
      case "t":
        return () => this.study.startTagging();
      case "v":
        return () => this.visitHomePage();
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
      // The command may have to wait, but the next letters already belong to the tag.
      if (key === "t") this.study.typedAhead = "";
      this.run(command);
    }
    event.preventDefault();
  }
}
