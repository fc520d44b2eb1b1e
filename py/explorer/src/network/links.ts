// Painting links. There may be so many that they are painted over several frames, into an image that is then reused.

import type { Drawing } from "./data.ts";
import type { Projection } from "./projection.ts";

export const LINKS_PER_FRAME = 4000;
/** More arrows than this only blur the nodes. */
const MAX_ARROWS = 500;
const ARROW_LENGTH = 7;

/** Many arrows into one node would merge at their ends. */
export type Arrow = "none" | "at the end" | "halfway";

export function paintLink(
  pen: CanvasRenderingContext2D,
  view: Projection,
  source: number,
  target: number,
  arrow: Arrow,
) {
  if (source === target) return;
  pen.beginPath();
  pen.moveTo(view.x[source], view.y[source]);
  pen.lineTo(view.x[target], view.y[target]);
  pen.stroke();
  if (arrow === "none") return;
  const angle = Math.atan2(view.y[source] - view.y[target], view.x[source] - view.x[target]);
  const length = Math.hypot(view.x[source] - view.x[target], view.y[source] - view.y[target]);
  const distance = Math.max(view.radii[target] + 1, arrow === "halfway" ? length / 2 : 0);
  const tipX = view.x[target] + Math.cos(angle) * distance;
  const tipY = view.y[target] + Math.sin(angle) * distance;
  pen.beginPath();
  pen.moveTo(tipX, tipY);
  for (const side of [angle - 0.38, angle + 0.38]) {
    pen.lineTo(tipX + Math.cos(side) * ARROW_LENGTH, tipY + Math.sin(side) * ARROW_LENGTH);
  }
  pen.fill();
}

/** All the links, as they are in one view. */
export class LinkImage {
  private readonly canvas = document.createElement("canvas");
  private readonly pen: CanvasRenderingContext2D;
  private readonly links: number[] = [];
  private readonly opacity: number;
  private painted = 0;

  constructor(private readonly drawing: Drawing, readonly view: Projection, color: string) {
    this.canvas.width = view.width * devicePixelRatio;
    this.canvas.height = view.height * devicePixelRatio;
    for (let link = 0; link < drawing.sources.length; link++) {
      if (view.maySee(drawing.sources[link], drawing.targets[link])) this.links.push(link);
    }
    // The more links there are, the fainter each is, and the paler is the darkest that they can make together.
    const crowding = Math.sqrt(this.links.length || 1);
    this.opacity = Math.max(0.22, Math.min(0.5, 14 / crowding));
    this.pen = this.canvas.getContext("2d")!;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.globalAlpha = Math.max(0.04, Math.min(0.7, 12 / crowding));
    this.pen.strokeStyle = color;
    this.pen.fillStyle = color;
    // A line of one device pixel is by far the quickest to paint.
    this.pen.lineWidth = this.links.length > LINKS_PER_FRAME ? 1 / devicePixelRatio : 1;
  }

  get isDone(): boolean {
    return this.painted === this.links.length;
  }

  paintSome() {
    const { sources, targets, directed } = this.drawing;
    const arrow = directed && this.links.length <= MAX_ARROWS ? "at the end" : "none";
    for (const link of this.links.slice(this.painted, this.painted + LINKS_PER_FRAME)) {
      paintLink(this.pen, this.view, sources[link], targets[link], arrow);
      this.painted++;
    }
  }

  /** Copies it to where it belongs in a view that may have been zoomed or moved since. */
  copyTo(pen: CanvasRenderingContext2D, view: Projection, opacity: number) {
    const { width, height, zoom } = this.view;
    if (width !== view.width || height !== view.height) return;
    const ratio = view.zoom.k / zoom.k;
    pen.globalAlpha = opacity * this.opacity;
    pen.drawImage(
      this.canvas,
      view.zoom.x - zoom.x * ratio,
      view.zoom.y - zoom.y * ratio,
      width * ratio,
      height * ratio,
    );
    pen.globalAlpha = 1;
  }
}
