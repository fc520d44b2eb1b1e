// A network on a canvas, which can be zoomed and moved.
//
// It is a 2D canvas. A browser gives a page only some 16 WebGL contexts, and a notebook may show more networks than
// that. Many remote desktops have no WebGL at all.

import { select } from "d3-selection";
import { zoom, zoomIdentity, type ZoomTransform, zoomTransform } from "d3-zoom";
import type { Direction } from "../api.ts";
import { bySize, type Drawing } from "./data.ts";
import { paintLabels } from "./labels.ts";
import { type Arrow, LinkImage, LINKS_PER_FRAME, paintLink } from "./links.ts";
import { type Bounds, Projection } from "./projection.ts";

// Links are black or white, as any other colour is tinted by rounding when it is very faint.
const LIGHT = { background: "#ffffff", text: "#1d2127", link: "#000000", inbound: "#1565c0", outbound: "#c75400" };
const DARK = { background: "#16191d", text: "#e6e9ed", link: "#ffffff", inbound: "#6db3ff", outbound: "#ffa35c" };
/** Many links are painted again only once the view has been still for this long. */
const REST_MILLISECONDS = 120;
/** The opacities of the links and of the other nodes, while some nodes are highlighted. */
const FADED_LINKS = 0.25;
const FADED_NODES = 0.13;

/** How the nodes look at present. */
export interface Appearance {
  isDark: boolean;
  colors: string[];
  selected: number[];
  /** With one node selected, those that cite it or those that it cites. */
  neighbours: number[];
  direction: Direction;
  /** The nodes that stand out while the others fade. It is null if no node fades. */
  highlighted: Set<number> | null;
}

export class Painter {
  private readonly zoomer = zoom<HTMLCanvasElement, unknown>().scaleExtent([0.5, 200]).clickDistance(4);
  private readonly observer = new ResizeObserver(() => this.onMove());
  private largestFirst: number[] = [];
  private bounds?: Bounds;
  private drawing?: Drawing;
  private appearance?: Appearance;
  private view?: Projection;
  private hovered: number | null = null;
  /** The last image of the links that was finished, and the one that is being painted. */
  private links?: LinkImage;
  private nextLinks?: LinkImage;
  private nodeScale = 1;
  private frame = 0;
  private needsPaint = false;
  private rest?: ReturnType<typeof setTimeout>;

  constructor(private readonly canvas: HTMLCanvasElement, onZoom: (scale: number) => void) {
    this.zoomer.filter((event) => !event.button && (event.type !== "wheel" || this.takesWheel(event)));
    this.zoomer.on("zoom", ({ transform }: { transform: ZoomTransform }) => {
      this.onMove();
      onZoom(transform.k);
    });
    select(canvas).call(this.zoomer);
    this.observer.observe(canvas);
  }

  /** In a notebook, the wheel scrolls the page until the network has been clicked. */
  private takesWheel(event: WheelEvent): boolean {
    const { host } = this.canvas.getRootNode() as ShadowRoot;
    return event.ctrlKey || host.parentNode === document.body || host.matches(":focus-within");
  }

  close() {
    this.observer.disconnect();
    cancelAnimationFrame(this.frame);
    clearTimeout(this.rest);
  }

  /** With the same `bounds` as before, the nodes that were there stay where they are on the screen. */
  setDrawing(drawing: Drawing, bounds: Bounds) {
    if (bounds !== this.bounds) this.links = undefined;
    this.bounds = bounds;
    this.drawing = drawing;
    this.largestFirst = bySize(drawing);
    this.hovered = null;
    this.project();
    this.repaintLinks();
  }

  setAppearance(appearance: Appearance) {
    const hasNewTheme = appearance.isDark !== this.appearance?.isDark;
    this.appearance = appearance;
    if (hasNewTheme) this.repaintLinks();
    this.requestPaint();
  }

  setNodeScale(scale: number) {
    if (scale === this.nodeScale) return;
    this.nodeScale = scale;
    this.onMove();
  }

  nodeAt(event: MouseEvent): number | null {
    return this.view?.nodeAt(event.offsetX, event.offsetY) ?? null;
  }

  hover(node: number | null) {
    if (node === this.hovered) return;
    this.hovered = node;
    this.canvas.style.cursor = node === null ? "" : "pointer";
    this.requestPaint();
  }

  get zoom(): ZoomTransform {
    return zoomTransform(this.canvas);
  }

  zoomTo(transform: ZoomTransform = zoomIdentity) {
    select(this.canvas).call(this.zoomer.transform, transform);
  }

  zoomBy(factor: number) {
    select(this.canvas).call(this.zoomer.scaleBy, factor);
  }

  moveBy(x: number, y: number) {
    select(this.canvas).call(this.zoomer.translateBy, x / this.zoom.k, y / this.zoom.k);
  }

  bringIntoView(node: number) {
    const view = this.view;
    if (view && !view.isInView(node)) this.moveBy(view.width / 2 - view.x[node], view.height / 2 - view.y[node]);
  }

  private project() {
    const { clientWidth, clientHeight } = this.canvas;
    if (!this.drawing || !this.bounds) return;
    const isShown = clientWidth > 0 && clientHeight > 0;
    this.view = isShown
      ? new Projection(this.drawing, this.bounds, clientWidth, clientHeight, this.zoom, this.nodeScale)
      : undefined;
  }

  private onMove() {
    this.project();
    clearTimeout(this.rest);
    if (this.drawing && this.drawing.sources.length > LINKS_PER_FRAME) {
      this.nextLinks = undefined;
      this.rest = setTimeout(() => this.repaintLinks(), REST_MILLISECONDS);
      this.canvas.ariaBusy = "true";
      this.requestPaint();
    } else {
      this.repaintLinks();
    }
  }

  private repaintLinks() {
    const theme = this.appearance?.isDark ? DARK : LIGHT;
    this.nextLinks = this.drawing && this.view && new LinkImage(this.drawing, this.view, theme.link);
    this.canvas.ariaBusy = "true";
    this.requestPaint();
  }

  private requestPaint() {
    this.needsPaint = true;
    this.requestFrame();
  }

  private requestFrame() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.onFrame());
  }

  private onFrame() {
    this.nextLinks?.paintSome();
    if (this.nextLinks?.isDone) {
      this.links = this.nextLinks;
      this.nextLinks = undefined;
      this.needsPaint = true;
      this.canvas.ariaBusy = "false";
    }
    if (this.needsPaint && this.drawing && this.view && this.appearance) {
      this.paint(this.drawing, this.view, this.appearance);
    }
    this.needsPaint = false;
    if (this.nextLinks) this.requestFrame();
  }

  private paint(drawing: Drawing, view: Projection, appearance: Appearance) {
    const { selected, highlighted } = appearance;
    const theme = appearance.isDark ? DARK : LIGHT;
    // Setting its size also clears it.
    this.canvas.width = view.width * devicePixelRatio;
    this.canvas.height = view.height * devicePixelRatio;
    const context = this.canvas.getContext("2d")!;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.fillStyle = theme.background;
    context.fillRect(0, 0, view.width, view.height);

    this.links?.copyTo(context, view, highlighted ? FADED_LINKS : 1);
    const front = highlighted ? this.largestFirst.filter((node) => highlighted.has(node)) : this.largestFirst;
    if (highlighted) {
      context.globalAlpha = FADED_NODES;
      paintNodes(context, view, this.largestFirst.filter((node) => !highlighted.has(node)), appearance.colors);
    }
    paintTies(context, view, drawing.directed ? "halfway" : "none", appearance, theme[appearance.direction]);
    context.globalAlpha = 1;
    paintNodes(context, view, front, appearance.colors);

    const hovered = this.hovered === null ? [] : [this.hovered];
    context.strokeStyle = theme.text;
    context.lineWidth = 1.5;
    for (const node of [...hovered, ...selected]) {
      context.beginPath();
      context.arc(view.x[node], view.y[node], view.radii[node] + 1, 0, 2 * Math.PI);
      context.stroke();
    }
    paintLabels(
      context,
      view,
      drawing.labels,
      selected.length === 1 ? [...hovered, ...selected] : hovered,
      front,
      theme,
    );
  }
}

function paintNodes(context: CanvasRenderingContext2D, view: Projection, nodes: number[], colors: string[]) {
  let color = "";
  for (const node of nodes) {
    if (!view.isInView(node)) continue;
    if (colors[node] !== color) {
      color = colors[node];
      context.fillStyle = color;
    }
    context.beginPath();
    context.arc(view.x[node], view.y[node], view.radii[node], 0, 2 * Math.PI);
    context.fill();
  }
}

/** The links of the one node that is selected. */
function paintTies(
  context: CanvasRenderingContext2D,
  view: Projection,
  arrow: Arrow,
  { selected: [node], neighbours, direction }: Appearance,
  color: string,
) {
  context.globalAlpha = Math.max(0.15, Math.min(0.8, 5 / Math.sqrt(neighbours.length || 1)));
  context.strokeStyle = color;
  context.fillStyle = color;
  for (const other of neighbours) {
    if (direction === "inbound") {
      paintLink(context, view, other, node, arrow);
    } else {
      paintLink(context, view, node, other, arrow);
    }
  }
}
