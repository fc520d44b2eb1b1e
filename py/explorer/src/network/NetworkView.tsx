// A network with its zoom, its caption and its legend.

import type { ZoomTransform } from "d3-zoom";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Direction } from "../api.ts";
import { Button } from "../ui/controls.tsx";
import { saveBlob } from "../ui/files.ts";
import { isDark, visible } from "../ui/theme.ts";
import { counted, isolated, number } from "../ui/words.ts";
import { type Coloring, colorOf, type Drawing, linksOf } from "./data.ts";
import { Legend } from "./Legend.tsx";
import { Painter } from "./painter.ts";
import { type Bounds, boundsOf } from "./projection.ts";

const ZOOM_STEP = 1.5;
/** How far each arrow key moves the network, in pixels. */
const MOVES: Record<string, [number, number]> = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};

/** What keeps the view still from one drawing to the next, and while the network is not on screen. */
export interface ViewMemory {
  zoom?: ZoomTransform;
  /** The box that was fitted to the screen, and the layout for which it was. */
  frame?: { layout: number; bounds: Bounds };
}

interface Props {
  drawing: Drawing;
  /** The number of the layout. While it stays the same, nodes keep their positions from one drawing to the next. */
  layout?: number;
  coloring: Coloring;
  selected: number[];
  /** Which links of one selected node to show. */
  direction: Direction;
  /** The nodes that pass a search or a filter, if there is one. */
  matching: number[] | null;
  /** If `addsToSelection` is false, the node replaces the selection. */
  onSelect: (node: number | null, addsToSelection: boolean) => void;
  /** If it is given, the nodes of a group of the legend can be ticked. */
  onTick?: (nodes: number[]) => void;
  memory?: ViewMemory;
}

export function NetworkView(
  { drawing, layout = 0, coloring, selected, direction, matching, onSelect, onTick, memory }: Props,
) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const painter = useRef<Painter>(null);
  const [scale, setScale] = useState(1);
  const [picked, setPicked] = useState<string | null>(null);
  const [nodeScale, setNodeScale] = useState(1);
  const only = selected.length === 1 ? selected[0] : null;
  const dark = isDark.value;

  const colors = useMemo(() => nodeColors(drawing, coloring), [coloring, dark]);
  const neighbours = useMemo(
    () => only === null ? [] : linksOf(drawing, only, direction).map(({ other }) => other),
    [drawing, only, direction],
  );
  const group = coloring.legend.findIndex(({ name }) => name === picked);
  const inGroup = (nodes: number[]) => nodes.filter((node) => coloring.group_of[node] === group);
  const highlighted = useMemo(() => {
    let nodes = selected.length ? neighbours : matching;
    if (group >= 0) nodes = inGroup(nodes ?? [...drawing.labels.keys()]);
    return nodes && new Set([...selected, ...nodes]);
  }, [selected, neighbours, matching, coloring, picked]);

  useLayoutEffect(() => {
    const made = new Painter(canvas.current!, setScale);
    painter.current = made;
    made.zoomTo(memory?.zoom);
    return () => {
      if (memory) memory.zoom = made.zoom;
      made.close();
    };
  }, [memory]);
  const drawIn = (bounds: Bounds) => {
    if (memory) memory.frame = { layout, bounds };
    painter.current?.setDrawing(drawing, bounds);
  };
  useLayoutEffect(() => {
    const kept = memory?.frame;
    drawIn(kept?.layout === layout ? kept.bounds : boundsOf(drawing));
  }, [drawing, memory]);
  useLayoutEffect(() => {
    const shown = neighbours.filter((node) => highlighted?.has(node));
    painter.current?.setAppearance({ isDark: dark, colors, selected, neighbours: shown, direction, highlighted });
  }, [colors, highlighted, memory]);
  useLayoutEffect(() => painter.current?.setNodeScale(nodeScale), [nodeScale, memory]);
  // The effect depends on the node's name, because its position changes when other nodes come or go.
  const openedName = drawing.labels[only ?? -1];
  useLayoutEffect(() => {
    if (only !== null) painter.current?.bringIntoView(only);
  }, [openedName]);

  // The bounds are computed again, because new nodes may lie outside the frame that was kept.
  const fit = () => {
    drawIn(boundsOf(drawing));
    painter.current?.zoomTo();
  };
  const onKey = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in MOVES) painter.current?.moveBy(...MOVES[event.key]);
    else if (event.key === "+" || event.key === "=") painter.current?.zoomBy(ZOOM_STEP);
    else if (event.key === "-") painter.current?.zoomBy(1 / ZOOM_STEP);
    else if (event.key === "0") fit();
    else if (event.key === "Escape") onSelect(null, false);
    else return;
    event.preventDefault();
  };
  const onClick = (event: MouseEvent) => {
    canvas.current?.focus({ preventScroll: true });
    onSelect(painter.current?.nodeAt(event) ?? null, event.shiftKey || event.ctrlKey || event.metaKey);
  };
  const savePicture = () => {
    canvas.current?.toBlob((blob) => {
      if (blob) saveBlob("network.png", blob);
    });
  };

  return (
    <div class="network">
      <div class="stage">
        <canvas
          ref={canvas}
          tabIndex={0}
          role="img"
          aria-label="The network. The arrow keys move it, plus and minus zoom, and 0 fits it."
          onKeyDown={onKey}
          onClick={onClick}
          onMouseMove={(event) => painter.current?.hover(painter.current.nodeAt(event))}
          onMouseLeave={() => painter.current?.hover(null)}
        />
        <p class="caption">{captionOf(drawing, only, direction, neighbours.length)}</p>
        <div class="zoom">
          <input
            type="range"
            aria-label="Size of the nodes"
            title="Size of the nodes"
            min={-2}
            max={2}
            step={0.25}
            defaultValue="0"
            onInput={(event) => setNodeScale(2 ** event.currentTarget.valueAsNumber)}
          />
          <Button label="Zoom out" repeats onClick={() => painter.current?.zoomBy(1 / ZOOM_STEP)}>−</Button>
          <Button title="Fit the network" onClick={fit}>{Math.round(100 * scale)}%</Button>
          <Button label="Zoom in" repeats onClick={() => painter.current?.zoomBy(ZOOM_STEP)}>+</Button>
          <Button title="Download this view as a picture" onClick={savePicture}>PNG</Button>
        </div>
      </div>
      <Legend coloring={coloring} sizeBy={drawing.size_by} picked={picked} onPick={setPicked}>
        {onTick && group >= 0 && (
          <Button onClick={() => onTick(inGroup(matching ?? [...drawing.labels.keys()]))}>Tick this group</Button>
        )}
      </Legend>
    </div>
  );
}

/** Each node's colour in the present theme. Each distinct colour is converted only once. */
function nodeColors(drawing: Drawing, coloring: Coloring): string[] {
  const converted = new Map<string, string>();
  const colors = [];
  for (const node of drawing.labels.keys()) {
    const color = colorOf(coloring, node);
    if (!converted.has(color)) converted.set(color, visible(color));
    colors.push(converted.get(color)!);
  }
  return colors;
}

function captionOf(drawing: Drawing, node: number | null, direction: Direction, neighbours: number): string {
  if (node === null) {
    const size = `${counted(drawing.labels.length, "node")}, ${counted(drawing.sources.length, "link")}`;
    return drawing.note ? `${size}. ${drawing.note}.` : size;
  }
  let verb = "is linked to";
  if (drawing.directed) verb = direction === "inbound" ? "is cited by" : "cites";
  return `${isolated(drawing.labels[node])} ${verb} ${number(neighbours)} of the nodes drawn`;
}
