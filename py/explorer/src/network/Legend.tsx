// What the colours and the sizes mean. Pressing a group highlights its nodes.

import type { ComponentChildren } from "preact";
import { Button, Dot } from "../ui/controls.tsx";
import { visible } from "../ui/theme.ts";
import { number } from "../ui/words.ts";
import type { Coloring } from "./data.ts";

interface Props {
  coloring: Coloring;
  sizeBy: string | null;
  picked: string | null;
  onPick: (group: string | null) => void;
  children: ComponentChildren;
}

export function Legend({ coloring, sizeBy, picked, onPick, children }: Props) {
  const sizes = coloring.legend.map(() => 0);
  for (const group of coloring.group_of) sizes[group]++;
  const { gradient, legend } = coloring;
  return (
    <div class="legend" role="group" aria-label="Legend">
      {(gradient || legend.length > 0) && <b>{coloring.attribute}</b>}
      {legend.map(({ name, color }, group) => (
        <Button
          key={group}
          class="plain"
          title={name}
          pressed={name === picked}
          onClick={() => onPick(name === picked ? null : name)}
        >
          <Dot color={color} />
          <span class="cut">{name}</span>
          <span class="faint">({number(sizes[group])})</span>
        </Button>
      ))}
      {gradient && (
        <span class="line">
          {gradient.low}
          <span class="gradient" style={{ background: `linear-gradient(90deg, ${gradient.steps.map(visible)})` }} />
          {gradient.high}
        </span>
      )}
      {children}
      {sizeBy && <span class="faint">Size: {sizeBy}</span>}
    </div>
  );
}
