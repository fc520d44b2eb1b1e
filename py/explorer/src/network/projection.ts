// From a layout's units to pixels.

import type { ZoomTransform } from "d3-zoom";
import type { Drawing } from "./data.ts";

/** A click this many pixels from a node still hits it. */
const CLICK_TOLERANCE = 4;
const MARGIN = 34;
/** In a network of a few nodes, no node is larger than this before zooming. */
const MAX_RADIUS = 26;

/** The box that holds all the nodes. */
export interface Bounds {
  left: number;
  right: number;
  bottom: number;
  top: number;
  largestRadius: number;
}

export function boundsOf({ x, y, radii }: Drawing): Bounds {
  const bounds = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity, largestRadius: 0 };
  for (let node = 0; node < x.length; node++) {
    bounds.left = Math.min(bounds.left, x[node] - radii[node]);
    bounds.right = Math.max(bounds.right, x[node] + radii[node]);
    bounds.bottom = Math.min(bounds.bottom, y[node] - radii[node]);
    bounds.top = Math.max(bounds.top, y[node] + radii[node]);
    bounds.largestRadius = Math.max(bounds.largestRadius, radii[node]);
  }
  return bounds;
}

/** Each node's place and radius on the screen. */
export class Projection {
  readonly x: Float32Array;
  readonly y: Float32Array;
  readonly radii: Float32Array;

  constructor(
    drawing: Drawing,
    bounds: Bounds,
    readonly width: number,
    readonly height: number,
    readonly zoom: ZoomTransform,
    nodeScale: number,
  ) {
    const scale = Math.min(
      Math.max(width - 2 * MARGIN, 1) / (bounds.right - bounds.left || 1),
      Math.max(height - 2 * MARGIN, 1) / (bounds.top - bounds.bottom || 1),
    );
    const middleX = (bounds.left + bounds.right) / 2;
    const middleY = (bounds.bottom + bounds.top) / 2;
    // Nodes grow more slowly than the gaps between them, so zooming in makes room for names.
    const growth = Math.min(scale, MAX_RADIUS / (bounds.largestRadius || 1)) * Math.min(zoom.k, Math.sqrt(zoom.k));
    // The fewer nodes there are, the larger the smallest may be.
    const least = Math.max(1.2, Math.min(4, 30 / Math.sqrt(drawing.x.length)));
    this.x = Float32Array.from(drawing.x, (x) => zoom.applyX(width / 2 + (x - middleX) * scale));
    this.y = Float32Array.from(drawing.y, (y) => zoom.applyY(height / 2 - (y - middleY) * scale));
    this.radii = Float32Array.from(drawing.radii, (radius) => nodeScale * Math.max(radius * growth, least));
  }

  isInView(node: number): boolean {
    const radius = this.radii[node];
    return this.x[node] > -radius && this.x[node] < this.width + radius &&
      this.y[node] > -radius && this.y[node] < this.height + radius;
  }

  /** Whether a link may cross the view. It cannot if both its ends are beyond the same edge. */
  maySee(source: number, target: number): boolean {
    return Math.max(this.x[source], this.x[target]) >= 0 && Math.min(this.x[source], this.x[target]) <= this.width &&
      Math.max(this.y[source], this.y[target]) >= 0 && Math.min(this.y[source], this.y[target]) <= this.height;
  }

  /** The node at a point, or a few pixels from it. */
  nodeAt(x: number, y: number): number | null {
    let nearest = null;
    let least = CLICK_TOLERANCE;
    for (let node = 0; node < this.x.length; node++) {
      const distance = Math.hypot(this.x[node] - x, this.y[node] - y) - this.radii[node];
      if (distance < least) {
        nearest = node;
        least = distance;
      }
    }
    return nearest;
  }
}
