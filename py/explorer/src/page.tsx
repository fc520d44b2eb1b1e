// The front end as a whole page: a map in a file, or the explorer of `linkweave explore`.

import type { Connection } from "./api.ts";
import { Explorer } from "./corpus/Explorer.tsx";
import { Study } from "./corpus/study.ts";
import { MapView } from "./map/MapView.tsx";
import { mount } from "./mount.tsx";
import type { NetworkMap } from "./network/data.ts";

const POLL_MILLISECONDS = 600;

function connect(): Connection {
  const token = new URLSearchParams(location.search).get("token");
  return {
    maxUpload: 200_000_000,
    async request(name, args) {
      try {
        const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
        const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(args) });
        return response.ok ? await response.json() : { error: await response.text() };
      } catch {
        return { error: "linkweave explore is not running. Start it again, and open the address that it prints." };
      }
    },
  };
}

/** Keeps the screen up to date with the changes that crawls and other programs make. */
async function pollRevision(study: Study) {
  while (true) {
    if (!document.hidden) await study.client.readRevision();
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

const host = document.body.appendChild(document.createElement("div"));
Object.assign(host.style, { position: "fixed", inset: "0" });
const map: NetworkMap | null = JSON.parse(document.getElementById("map")?.textContent ?? "null");
if (map) {
  mount(host, <MapView map={map} title={document.title} />);
} else {
  const study = new Study(connect());
  await study.client.readRevision();
  mount(host, <Explorer study={study} />);
  pollRevision(study);
}
host.shadowRoot?.querySelector<HTMLElement>(".app")?.focus();
