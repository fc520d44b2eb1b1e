// Naming as many nodes as have room, the most important first.

import { isolated } from "../ui/words.ts";
import type { Projection } from "./projection.ts";

const FONT = "12px system-ui, sans-serif";
const HEIGHT = 15;
const MAX_LETTERS = 36;
/** In square pixels. More names than one for each such area would hide the network. */
const AREA_PER_LABEL = 14_000;
/** Only this many of the nodes in view are considered for a name. */
const MAX_TRIES = 600;
/** With more nodes in view than this, nearly every name would cover a node, so that is allowed. */
const MAX_SPARSE = 150;
/** The caption and the buttons stand on the canvas, in strips of these sizes. */
const CAPTION_HEIGHT = 24;
const BUTTONS = { width: 270, height: 38 };

/** The least space between two names, in pixels. */
const GAP = { across: 8, down: 2 };

interface Box {
  left: number;
  top: number;
  width: number;
}

export interface LabelColors {
  background: string;
  text: string;
}

/** The `important` nodes come first, in bold, and their names may be three times as long. */
export function paintLabels(
  context: CanvasRenderingContext2D,
  view: Projection,
  labels: string[],
  important: number[],
  others: number[],
  theme: LabelColors,
) {
  context.textBaseline = "middle";
  context.lineJoin = "round";
  context.lineWidth = 3;
  context.strokeStyle = theme.background;
  context.fillStyle = theme.text;
  const room = view.width * view.height / AREA_PER_LABEL;
  const taken: Box[] = [];
  const obstacles = others.filter((node) => view.isInView(node)).slice(0, MAX_TRIES);
  for (const node of new Set([...important, ...obstacles])) {
    if (taken.length >= room) break;
    if (!view.isInView(node)) continue;
    const isImportant = important.includes(node);
    const text = isolated(shortened(labels[node], isImportant ? 3 * MAX_LETTERS : MAX_LETTERS));
    context.font = isImportant ? `600 ${FONT}` : FONT;
    const width = context.measureText(text).width;
    const free = placesAround(view, node, width).filter((box) => !taken.some((other) => overlap(box, other)));
    // A name that lies on another node could be taken for that node's.
    const clear = free.find((place) => !obstacles.some((other) => other !== node && covers(place, view, other)));
    const box = clear ?? (isImportant || obstacles.length > MAX_SPARSE ? free[0] : undefined);
    if (!box) continue;
    taken.push(box);
    context.strokeText(text, box.left, box.top + HEIGHT / 2);
    context.fillText(text, box.left, box.top + HEIGHT / 2);
  }
}

/** Below the node, above it, and on each side, as far as these are in view. */
function placesAround(view: Projection, node: number, width: number): Box[] {
  const x = view.x[node];
  const y = view.y[node];
  const gap = view.radii[node] + 2;
  const centred = Math.max(2, Math.min(x - width / 2, view.width - width - 2));
  const places = [
    { left: centred, top: y + gap, width },
    { left: centred, top: y - gap - HEIGHT, width },
    { left: x + gap, top: y - HEIGHT / 2, width },
    { left: x - gap - width, top: y - HEIGHT / 2, width },
  ];
  return places.filter(({ left, top }) => {
    const bottom = view.height - (left + width > view.width - BUTTONS.width ? BUTTONS.height : 0);
    return left > 0 && left + width < view.width && top > CAPTION_HEIGHT && top + HEIGHT < bottom;
  });
}

function covers(box: Box, view: Projection, node: number): boolean {
  const reach = view.radii[node] - 2;
  return view.x[node] > box.left - reach && view.x[node] < box.left + box.width + reach &&
    view.y[node] > box.top - reach && view.y[node] < box.top + HEIGHT + reach;
}

function overlap(a: Box, b: Box): boolean {
  return Math.abs(a.top - b.top) < HEIGHT + GAP.down && a.left < b.left + b.width + GAP.across &&
    b.left < a.left + a.width + GAP.across;
}

/** Cuts a long text in the middle, because addresses and identifiers differ most at their ends. */
function shortened(text: string, limit: number): string {
  const letters = [...text];
  if (letters.length <= limit) return text;
  return `${letters.slice(0, limit / 2).join("")}…${letters.slice(1 - limit / 2).join("")}`;
}
