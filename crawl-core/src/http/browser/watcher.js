// Runs before a page's own scripts. It watches for changes to the document, timers that are about to fire, and shadow
// roots, and leaves two functions for the crawler to call.
(() => {
  // A timer counts as unfinished work if it is this short, and is set before the page has been loaded for this long.
  const MAX_TIMER_MS = 3000;
  const MAX_MS_AFTER_LOAD = 2000;

  let changedAt = performance.now();
  let loadedAt = Infinity;
  addEventListener('load', () => {
    loadedAt = performance.now();
    changedAt = loadedAt;
  });

  const observer = new MutationObserver(() => {
    changedAt = performance.now();
  });
  const watch = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true });
  watch(document);

  // A closed shadow root can be reached only at the moment when it is made.
  const shadowRoots = new WeakMap();
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadowRoots.set(this, root);
    watch(root);
    return root;
  };

  const pendingTimers = new Set();
  const originalSetTimeout = window.setTimeout;
  const originalClearTimeout = window.clearTimeout;
  window.setTimeout = (action, delay, ...rest) => {
    const id = originalSetTimeout(action, delay, ...rest);
    if (delay <= MAX_TIMER_MS && performance.now() < loadedAt + MAX_MS_AFTER_LOAD) {
      pendingTimers.add(id);
      // What the timer starts, such as a request, needs a moment to show.
      originalSetTimeout(() => {
        if (pendingTimers.delete(id)) changedAt = performance.now();
      }, delay);
    }
    return id;
  };
  window.clearTimeout = (id) => {
    pendingTimers.delete(id);
    originalClearTimeout(id);
  };

  // For how many milliseconds the page has been loaded and unchanged, with no timer pending.
  window.__linkweaveQuietFor = () => {
    const isBusy = document.readyState != 'complete' || pendingTimers.size > 0;
    return isBusy ? 0 : performance.now() - changedAt;
  };

  // The page's HTML, with each shadow root as a `<template shadowrootmode>`.
  window.__linkweaveMarkup = () => {
    const trees = [document];
    for (const tree of trees) {
      for (const element of tree.querySelectorAll('*')) {
        const root = shadowRoots.get(element) ?? element.shadowRoot;
        if (root instanceof ShadowRoot) trees.push(root);
      }
    }

    const page = document.documentElement;
    // getHTML came with Chromium 125.
    if (trees.length == 1 || !page.getHTML) return page.outerHTML;
    const startTag = page.cloneNode(false).outerHTML.slice(0, -'</html>'.length);
    return startTag + page.getHTML({ shadowRoots: trees.slice(1) }) + '</html>';
  };
})();
