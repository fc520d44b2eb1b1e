// Puts a screen in an element, and shields it from the styles and the shortcuts of the page around it.

import { type ComponentChild, render } from "preact";
import { followTheme, isDark } from "./ui/theme.ts";

/** The build puts all the CSS here. */
declare const STYLES: string;

/** When the control that has the keyboard is removed or disabled, the keyboard stays in the screen. */
function keepFocus(root: ShadowRoot): () => void {
  let focused: Element | null = null;
  root.addEventListener("focusin", (event) => focused = event.target as Element);
  const observer = new MutationObserver(() => {
    if (!focused || (focused.isConnected && !focused.matches(":disabled"))) return;
    const isLost = document.activeElement === document.body || root.activeElement === focused;
    focused = null;
    if (isLost) root.querySelector<HTMLElement>(".app")?.focus({ preventScroll: true });
  });
  observer.observe(root, { subtree: true, childList: true, attributeFilter: ["disabled"] });
  return () => observer.disconnect();
}

/** Shows a screen in `host`. Returns a function that removes it. */
export function mount(host: HTMLElement, screen: ComponentChild): () => void {
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];

  // Jupyter would take our keys for its own shortcuts, one of which deletes the cell.
  host.dataset.lmSuppressShortcuts = "true";
  host.addEventListener("keydown", (event) => event.stopPropagation());

  const stopFollowing = followTheme();
  const stopPainting = isDark.subscribe((dark) => {
    host.style.colorScheme = dark ? "dark" : "light";
  });
  render(screen, root);
  const stopKeeping = keepFocus(root);
  return () => {
    stopKeeping();
    render(null, root);
    stopPainting();
    stopFollowing();
  };
}
