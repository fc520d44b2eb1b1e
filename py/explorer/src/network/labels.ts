// Naming as many nodes as have room, the most important first.

import type { Projection } from "./projection.ts";

const FONT = "12px system-ui, sans-serif";
const HEIGHT = 15;
const MAX_LETTERS = 34;
/** In square pixels. More names than one for each such area would hide the network. */
const AREA_PER_LABEL = 9000;
const MAX_TRIES = 600;

interface Box {
  left: number;
  top: number;
  width: number;
}

export interface Inks {
  ground: string;
  text: string;
}

/** The `important` nodes come first, in bold and uncut. */
export function paintLabels(
  pen: CanvasRenderingContext2D,
  view: Projection,
  labels: string[],
  important: number[],
  others: number[],
  inks: Inks,
) {
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  pen.lineWidth = 3;
  pen.strokeStyle = inks.ground;
  pen.fillStyle = inks.text;
  const room = view.width * view.height / AREA_PER_LABEL;
  const taken: Box[] = [];
  const candidates = new Set([...important, ...others.filter((node) => view.isInView(node)).slice(0, MAX_TRIES)]);
  for (const node of candidates) {
    if (taken.length >= room) break;
    if (!view.isInView(node)) continue;
    const isImportant = important.includes(node);
    const text = shortened(labels[node], isImportant ? 3 * MAX_LETTERS : MAX_LETTERS);
    pen.font = isImportant ? `600 ${FONT}` : FONT;
    const width = pen.measureText(text).width;
    const left = Math.max(2, Math.min(view.x[node] - width / 2, view.width - width - 2));
    const box = { left, top: view.y[node] + view.radii[node] + 1, width };
    if (taken.some((other) => overlap(box, other))) continue;
    taken.push(box);
    pen.strokeText(text, box.left, box.top + HEIGHT / 2);
    pen.fillText(text, box.left, box.top + HEIGHT / 2);
  }
}

function overlap(a: Box, b: Box): boolean {
  return Math.abs(a.top - b.top) < HEIGHT + 2 && a.left < b.left + b.width + 8 && b.left < a.left + a.width + 8;
}

/** Cut in the middle, since addresses and identifiers differ most at their ends. */
function shortened(text: string, limit: number): string {
  const letters = [...text];
  if (letters.length <= limit) return text;
  return `${letters.slice(0, limit / 2).join("")}…${letters.slice(1 - limit / 2).join("")}`;
}
