// The front end as an anywidget: `corpus.explore()` and `graph.show()`.

import type { AnyModel, RenderProps } from "@anywidget/types";
import { signal } from "@preact/signals";
import type { Connection, Reply } from "./api.ts";
import { Explorer } from "./corpus/Explorer.tsx";
import { Study } from "./corpus/study.ts";
import { MapView } from "./map/MapView.tsx";
import { mount } from "./mount.tsx";
import type { NetworkMap } from "./network/data.ts";

interface Traits {
  height: number;
  _map?: NetworkMap;
  _selected: number[];
  _revision: number | null;
  _refreshes: number;
}

/** Jupyter closes the connection at a message of 10 MiB. */
const MAX_MESSAGE = 10_000_000;
/** Python counts as busy if it has not acknowledged a request after this long. */
const PATIENCE_MILLISECONDS = 1500;

function connect(model: AnyModel<Traits>): Connection {
  // Each view of a widget gets the replies to all of them.
  const view = Math.random();
  let count = 0;
  // deno-lint-ignore no-explicit-any -- each request has its own type of result
  const waiting = new Map<string, (reply: Reply<any>) => void>();
  const isBusy = signal(false);
  let silence: ReturnType<typeof setTimeout> | undefined;

  // Python acknowledges a request at once, however long its reply will take.
  model.on("msg:custom", ({ id, reply }) => {
    clearTimeout(silence);
    silence = undefined;
    isBusy.value = false;
    if (!reply) return;
    waiting.get(id)?.(reply);
    waiting.delete(id);
  });
  return {
    // Base64 adds a third.
    maxUpload: 7_000_000,
    isBusy,
    request: (name, args) =>
      new Promise((resolve) => {
        const message = { id: `${view} ${count++}`, name, arguments: args };
        if (new Blob([JSON.stringify(message)]).size > MAX_MESSAGE) {
          return resolve({
            error: "This is too much data to send through Jupyter. Use the command linkweave explore instead.",
          });
        }
        try {
          model.send(message);
        } catch {
          return resolve({ error: "This screen is no longer connected to Python. Run its cell again." });
        }
        waiting.set(message.id, resolve);
        silence ??= setTimeout(() => isBusy.value = true, PATIENCE_MILLISECONDS);
      }),
  };
}

function render({ model, el }: RenderProps<Traits>) {
  const host = el.appendChild(document.createElement("div"));
  host.className = "linkweave";
  const resize = () => host.style.height = `${model.get("height")}px`;
  resize();
  model.on("change:height", resize);

  const tellSelection = (selected: number[]) => {
    model.set("_selected", selected);
    model.save_changes();
  };
  const map = model.get("_map");
  if (map) return mount(host, <MapView map={map} onSelect={tellSelection} />);

  const study = new Study(connect(model));
  model.on("change:_revision", () => study.client.revision.value = model.get("_revision"));
  model.on("change:_refreshes", () => study.client.refresh());
  // Another view of the widget may have a selection already.
  const selected = model.get("_selected");
  if (selected.length === 1) study.selection.open(selected[0]);
  else study.tick(selected);
  const stopTelling = study.selection.ids.subscribe(tellSelection);
  model.send({ views: 1 });
  const unmount = mount(host, <Explorer study={study} />);
  return () => {
    stopTelling();
    unmount();
    model.send({ views: -1 });
  };
}

export default { render };
