// The front end as an anywidget: `corpus.explore()` and `graph.show()`.

import type { AnyModel, RenderProps } from "@anywidget/types";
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

function connect(model: AnyModel<Traits>): Connection {
  // Each view of a widget gets the replies to all of them.
  const view = Math.random();
  let count = 0;
  // deno-lint-ignore no-explicit-any -- each request has its own type of result
  const waiting = new Map<string, (reply: Reply<any>) => void>();
  model.on("msg:custom", ({ id, reply }) => {
    waiting.get(id)?.(reply);
    waiting.delete(id);
  });
  return {
    // Jupyter closes the connection at a message of 10 MiB, and Base64 adds a third.
    maxUpload: 7_000_000,
    request(name, args) {
      const id = `${view} ${count++}`;
      return new Promise((resolve) => {
        waiting.set(id, resolve);
        model.send({ id, name, arguments: args });
      });
    },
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
  const stopTelling = study.selection.ids.subscribe(tellSelection);
  const unmount = mount(host, <Explorer study={study} />);
  return () => {
    stopTelling();
    unmount();
  };
}

export default { render };
