// Keeps the reader's place while the page changes around it.

/** @typedef {{ element: Element, top: number }} Place An element, and where in the window it stands. */

/** @param {Element} element */
function topOf(element) {
  return element.getBoundingClientRect().top;
}

/** Where the part of the window starts that the toolbar does not cover. */
function belowToolbar() {
  const toolbar = document.querySelector(".toolbar");
  return toolbar instanceof HTMLElement && getComputedStyle(toolbar).position === "sticky" ? toolbar.offsetHeight : 0;
}

/**
 * Gives the focus to any element, so that Tab goes on from there.
 * @param {Element} element
 */
function moveFocus(element) {
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return;
  if (!element.matches("a[href], input, button, summary")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

let nextScroll = 0;

/**
 * Scrolls now, and again for a few frames. The browser may restore a position of its own, and what comes into view
 * only then gets its true height, which moves the element away.
 * @param {Element} element
 * @param {number | undefined} top where in the window it is to stand, if not where a link would put it
 */
function scrollToStay(element, top, frames = 8) {
  cancelAnimationFrame(nextScroll);
  if (top === undefined) element.scrollIntoView({ inline: "nearest" });
  else scrollBy(0, topOf(element) - top);
  if (frames > 0) nextScroll = requestAnimationFrame(() => scrollToStay(element, top, frames - 1));
}

/**
 * The first of these elements that is not scrolled out above.
 * @param {Iterable<Element>} elements
 */
function firstInWindow(elements) {
  // A sliver of an entry is not what is being read.
  const edge = belowToolbar() + 24;
  return [...elements].find((element) => element.getBoundingClientRect().bottom > edge);
}

/**
 * The entry that is being read: the one with the focus or the one that a link led to, or else the first in the window.
 * @param {Element} section
 */
function entryBeingRead(section) {
  // Until the toolbar sticks, it is what must stay: its next box would move away from the pointer.
  if (topOf(section) > -1) return undefined;
  const chosen = [document.activeElement, document.querySelector(":target")].flatMap((it) => it?.closest(".entry") ?? []);
  const inWindow = chosen.find((entry) => firstInWindow([entry]) && topOf(entry) < innerHeight);
  if (inWindow) return inWindow;
  // Asking for the position of every entry would make the browser lay out them all.
  const group = firstInWindow(all(".best, .group", Element, section));
  const batch = group?.matches(".best") ? group : firstInWindow(group?.querySelectorAll("[open] > .batch") ?? []);
  return firstInWindow(batch?.children ?? []) ?? group;
}

/**
 * @param {HTMLElement} section the toolbar and the diff
 */
function createBookmark(section) {
  /** @type {Place[]} the line that is being read, if its entry starts above the window, and then the entry */
  let wanted = [];
  /** @type {Place | undefined} where the page was put last */
  let left;

  const isUnmoved = () => left !== undefined && Math.abs(topOf(left.element) - left.top) < 2;

  /** Notes the place. If the reader has not moved since the last change, the place from before that still holds. */
  function note() {
    if (isUnmoved()) return wanted;
    const entry = entryBeingRead(section) ?? section;
    const lines = entry.matches(".entry[open]") && topOf(entry) < belowToolbar() ? entry.querySelector("pre")?.children : [];
    const line = firstInWindow([...(lines ?? [])].filter((it) => !it.matches(".full, .brief")));
    return (wanted = [line ?? [], entry].flat().map((element) => ({ element, top: topOf(element) })));
  }

  /** @param {Place} place */
  function go(place) {
    scrollToStay(place.element, place.top);
    left = place;
    // Near an end of the page, it cannot stand where it should.
    const settle = (/** @type {number} */ frames) => {
      if (left?.element !== place.element) return;
      left = { element: place.element, top: topOf(place.element) };
      if (frames > 0) requestAnimationFrame(() => settle(frames - 1));
    };
    settle(8);
  }

  /** Goes to the noted place, or to the nearest entry that is shown. */
  function restore(places = wanted) {
    const [line, last] = [places.length > 1 ? places[0] : undefined, places.at(-1)];
    if (!last) return;
    wanted = places;
    const isShown = (/** @type {Element} */ it) => !it.closest("[hidden]") && !it.parentElement?.closest("details:not([open])");
    if (line && isShown(line.element)) return go(line);
    if (last.element === section) return go(last);
    const heading = belowToolbar() + 12;
    if (isShown(last.element)) {
      const isWhole = last.element.matches(".entry[open]") && !line;
      return go({ element: last.element, top: isWhole ? last.top : Math.max(last.top, heading) });
    }
    const shown = all(".group[open] .entry:not([hidden])", Element, section);
    const follows = (/** @type {Element} */ it) => last.element.compareDocumentPosition(it) & Node.DOCUMENT_POSITION_FOLLOWING;
    const nearest = shown.find(follows) ?? shown.at(-1);
    go(nearest ? { element: nearest, top: heading } : { element: section, top: 0 });
  }

  addEventListener("click", (event) => closest(event, "a[href]") && (left = undefined));
  // The reader has the last word.
  for (const type of ["wheel", "touchstart", "pointerdown", "keydown"]) {
    addEventListener(type, () => cancelAnimationFrame(nextScroll), { capture: true, passive: true });
  }
  return {
    note,
    restore,
    /** Shows the top of the list, and keeps the place for later. */
    goToStart: () => go({ element: section, top: 0 }),
    /** @param {() => void} change */
    keep(change) {
      // The top of a search's results stays, and the place from before the search is kept for its end.
      const start = left?.element === section && isUnmoved() ? left : undefined;
      note();
      change();
      if (start) go(start);
      else restore();
    },
  };
}

/** @typedef {ReturnType<typeof createBookmark>} Bookmark */
