// Painting links. There may be so many that they are painted over several frames, into an image that is then reused.

import type { Drawing } from "./data.ts";
import type { Projection } from "./projection.ts";

export const LINKS_PER_FRAME = 4000;
/** More arrows than this only blur the nodes. */
const MAX_ARROWS = 500;
const ARROW_LENGTH = 7;
/** The angle between a link and each side of its arrow, in radians. */
const ARROW_ANGLE = 0.38;

/** Where a link has its arrow. Many arrows into one node would merge at the end, but not halfway. */
export type Arrow = "none" | "at the end" | "halfway";

export function paintLink(
  context: CanvasRenderingContext2D,
  view: Projection,
  source: number,
  target: number,
  arrow: Arrow,
) {
  if (source === target) return;
  context.beginPath();
  context.moveTo(view.x[source], view.y[source]);
  context.lineTo(view.x[target], view.y[target]);
  context.stroke();
  if (arrow === "none") return;
  const angle = Math.atan2(view.y[source] - view.y[target], view.x[source] - view.x[target]);
  const length = Math.hypot(view.x[source] - view.x[target], view.y[source] - view.y[target]);
  const distance = Math.max(view.radii[target] + 1, arrow === "halfway" ? length / 2 : 0);
  const tipX = view.x[target] + Math.cos(angle) * distance;
  const tipY = view.y[target] + Math.sin(angle) * distance;
  context.beginPath();
  context.moveTo(tipX, tipY);
  for (const side of [angle - ARROW_ANGLE, angle + ARROW_ANGLE]) {
    context.lineTo(tipX + Math.cos(side) * ARROW_LENGTH, tipY + Math.sin(side) * ARROW_LENGTH);
  }
  context.fill();
}

/** All the links, as they are in one view. */
export class LinkImage {
  private readonly canvas = document.createElement("canvas");
  private readonly context: CanvasRenderingContext2D;
  private readonly links: number[] = [];
  private readonly opacity: number;
  private painted = 0;

  constructor(private readonly drawing: Drawing, readonly view: Projection, color: string) {
    this.canvas.width = view.width * devicePixelRatio;
    this.canvas.height = view.height * devicePixelRatio;
    for (let link = 0; link < drawing.sources.length; link++) {
      if (view.maySee(drawing.sources[link], drawing.targets[link])) this.links.push(link);
    }
    // With more links, each link is fainter, and so is the image as a whole.
    const crowding = Math.sqrt(this.links.length || 1);
    this.opacity = Math.max(0.22, Math.min(0.5, 14 / crowding));
    this.context = this.canvas.getContext("2d")!;
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.globalAlpha = Math.max(0.04, Math.min(0.7, 12 / crowding));
    this.context.strokeStyle = color;
    this.context.fillStyle = color;
    // A line of one device pixel is by far the quickest to paint.
    this.context.lineWidth = this.links.length > LINKS_PER_FRAME ? 1 / devicePixelRatio : 1;
  }

  get isDone(): boolean {
    return this.painted === this.links.length;
  }

  paintSome() {
    const { sources, targets, directed } = this.drawing;
    const arrow = directed && this.links.length <= MAX_ARROWS ? "at the end" : "none";
    for (const link of this.links.slice(this.painted, this.painted + LINKS_PER_FRAME)) {
      paintLink(this.context, this.view, sources[link], targets[link], arrow);
      this.painted++;
    }
  }

  /** Copies the image to where it belongs in a view that may have been zoomed or moved since. */
  copyTo(context: CanvasRenderingContext2D, view: Projection, opacity: number) {
    const { width, height, zoom } = this.view;
    if (width !== view.width || height !== view.height) return;
    const ratio = view.zoom.k / zoom.k;
    context.globalAlpha = opacity * this.opacity;
    context.drawImage(
      this.canvas,
      view.zoom.x - zoom.x * ratio,
      view.zoom.y - zoom.y * ratio,
      width * ratio,
      height * ratio,
    );
    context.globalAlpha = 1;
  }
}
