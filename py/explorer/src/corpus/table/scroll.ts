// Which rows of a long list are in view.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** As in table.css. The header is as high as a row. */
export const ROW_HEIGHT = 30;
/** Browsers cannot make an element much higher. In a longer list, the rows move faster than the scroll position. */
const MAX_HEIGHT = 15_000_000;

export function useScroll(rowCount: number) {
  const element = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, height: 600 });
  const measure = () => {
    const box = element.current;
    if (box) setView({ top: box.scrollTop, height: Math.max(box.clientHeight - ROW_HEIGHT, ROW_HEIGHT) });
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);

  const fullHeight = rowCount * ROW_HEIGHT;
  const height = Math.min(fullHeight, MAX_HEIGHT);
  const speed = fullHeight > height ? (fullHeight - view.height) / (height - view.height) : 1;
  return {
    element,
    measure,
    height,
    first: Math.floor(view.top * speed / ROW_HEIGHT),
    count: Math.ceil(view.height / ROW_HEIGHT),
    topOf: (row: number) => row * ROW_HEIGHT - view.top * (speed - 1),
    reveal(row: number) {
      const box = element.current;
      if (!box) return;
      const highest = row * ROW_HEIGHT / speed;
      const lowest = ((row + 1) * ROW_HEIGHT - view.height) / speed;
      box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), highest);
    },
  };
}
