// A network as `linkweave/explorer/maps.py` gives it. Nodes are known by their positions.

import type { Direction } from "../api.ts";

export interface Coloring {
  attribute: string;
  legend: { name: string; color: string }[];
  /** Each node's place in the legend. */
  group_of: number[];
  /** Each node's colour, if there is no legend. */
  colors: string[];
  gradient: { low: string; high: string; steps: string[] } | null;
}

export interface Drawing {
  directed: boolean;
  labels: string[];
  x: number[];
  y: number[];
  radii: number[];
  sources: number[];
  targets: number[];
  coloring: Coloring;
  size_by: string | null;
  /** What was left out. */
  note: string;
}

export interface NetworkMap extends Drawing {
  weights: (number | null)[];
  other_colorings: Coloring[];
  /** The table of nodes: `id`, `indegree`, `outdegree`, then the attributes. */
  columns: { name: string; cells: string[] }[];
  centre: number | null;
}

/** The links into a node or out of it, each with the node at its other end. An undirected network gives both. */
export function linksOf(drawing: Drawing, node: number, direction: Direction): { link: number; other: number }[] {
  const takesInbound = !drawing.directed || direction === "inbound";
  const takesOutbound = !drawing.directed || direction === "outbound";
  const found = [];
  for (let link = 0; link < drawing.sources.length; link++) {
    if (takesInbound && drawing.targets[link] === node) {
      found.push({ link, other: drawing.sources[link] });
    } else if (takesOutbound && drawing.sources[link] === node) {
      found.push({ link, other: drawing.targets[link] });
    }
  }
  return found;
}

export function colorOf(coloring: Coloring, node: number): string {
  return coloring.legend.length ? coloring.legend[coloring.group_of[node]].color : coloring.colors[node];
}

/** The nodes, the largest first. */
export function bySize(drawing: Drawing): number[] {
  return [...drawing.radii.keys()].sort((a, b) => drawing.radii[b] - drawing.radii[a]);
}
