// Light or dark: as the notebook is, or else as the system is.

import { signal } from "@preact/signals";
import { lab } from "d3-color";

export const isDark = signal(false);

/** Keeps `isDark` up to date, until the function that it returns is called. */
export function followTheme(): () => void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const read = () => {
    const { jpThemeLight, vscodeThemeKind } = document.body.dataset;
    if (jpThemeLight) {
      isDark.value = jpThemeLight === "false";
    } else if (vscodeThemeKind) {
      isDark.value = !vscodeThemeKind.includes("light");
    } else {
      isDark.value = system.matches;
    }
  };
  read();
  const observer = new MutationObserver(read);
  observer.observe(document.body, { attributes: true });
  system.addEventListener("change", read);
  return () => {
    observer.disconnect();
    system.removeEventListener("change", read);
  };
}

/** Our palettes are made for paper. On a dark background, their colours are made lighter, in the same order. */
export function visible(color: string): string {
  if (!isDark.value) return color;
  const lifted = lab(color);
  lifted.l = 30 + 0.65 * lifted.l;
  return lifted.formatHex();
}
