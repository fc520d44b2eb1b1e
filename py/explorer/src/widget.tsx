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
const PATIENCE_MILLISECONDS = 1500;

function connect(model: AnyModel<Traits>): Connection {
  // Each view of a widget gets the replies to all of them.
  const view = Math.random();
  let count = 0;
  // deno-lint-ignore no-explicit-any -- each request has its own type of result
  const waiting = new Map<string, (reply: Reply<any>) => void>();
  const isSilent = signal(false);
  let silence: ReturnType<typeof setTimeout> | undefined;

  // Python acknowledges a request at once, however long its reply will take.
  model.on("msg:custom", ({ id, reply }) => {
    clearTimeout(silence);
    silence = undefined;
    isSilent.value = false;
    if (!reply) return;
    waiting.get(id)?.(reply);
    waiting.delete(id);
  });
  return {
    // Base64 adds a third.
    maxUpload: 7_000_000,
    isSilent,
    request: (name, args) =>
      new Promise((resolve) => {
        const message = { id: `${view} ${count++}`, name, arguments: args };
        if (new Blob([JSON.stringify(message)]).size > MAX_MESSAGE) {
          return resolve({
            error: "This is more than Jupyter passes on at a time. Use the command linkweave explore.",
          });
        }
        try {
          model.send(message);
        } catch {
          return resolve({ error: "This screen has lost its kernel, and does nothing. Run its cell again." });
        }
        waiting.set(message.id, resolve);
        silence ??= setTimeout(() => isSilent.value = true, PATIENCE_MILLISECONDS);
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
  model.on("change:_revision", () => study.revision.value = model.get("_revision"));
  model.on("change:_refreshes", () => study.refresh());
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
