// The one selection that the table, the network and the panel show.
//
// The selection is either some ticked rows or one open entity, and never both. So an action changes only the entities
// that the panel names.

import { batch, computed, signal } from "@preact/signals";

export class Selection {
  readonly ticked = signal<ReadonlySet<number>>(new Set());
  readonly opened = signal<number | null>(null);
  readonly ids = computed(() => this.opened.value === null ? [...this.ticked.value] : [this.opened.value]);

  open(id: number | null) {
    batch(() => {
      this.untickAll();
      this.opened.value = id;
    });
  }

  tick(ids: number[]) {
    batch(() => {
      this.opened.value = null;
      this.ticked.value = new Set([...this.ticked.value, ...ids]);
    });
  }

  untick(ids: number[]) {
    if (!ids.length) return;
    const left = new Set(this.ticked.value);
    for (const id of ids) left.delete(id);
    this.ticked.value = left;
  }

  untickAll() {
    if (this.ticked.peek().size) this.ticked.value = new Set();
  }
}
