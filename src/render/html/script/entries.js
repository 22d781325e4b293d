// The entries of the diff: unpacking, folding and reading them. The page is readable without any of this.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T[]}
 */
function all(selector, type, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

/**
 * @param {Event} event
 * @param {string} selector
 */
function closest(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * @param {Element | null} entry
 * @param {boolean} unfolded
 */
function unfold(entry, unfolded) {
  entry?.classList.toggle("unfolded", unfolded);
  entry?.querySelector(".tools button")?.setAttribute("aria-pressed", String(unfolded));
}

/**
 * @param {HTMLElement} section
 * @param {Bookmark} bookmark
 */
function setUpFolds(section, bookmark) {
  document.addEventListener("click", (event) => {
    const entry = closest(event, ".entry");
    if (closest(event, ".tools button")) unfold(entry, !entry?.classList.contains("unfolded"));
    else if (closest(event, ".brief") && !closest(event, "a") && getSelection()?.isCollapsed) unfold(entry, true);
  });
  const [unfoldAll] = all(".unfold-all", HTMLInputElement);
  // The style sheet follows this class and not the switch, so that the place can be noted before anything moves.
  const followSwitch = () => {
    section.classList.toggle("all-unfolded", unfoldAll.checked);
    all(".unfolded", Element).forEach((entry) => unfold(entry, false));
  };
  followSwitch();
  unfoldAll.addEventListener("change", () => bookmark.keep(followSwitch));
  const [headings] = all(".headings", HTMLInputElement);
  const showHeadings = () => all(".entry", HTMLDetailsElement).forEach((entry) => (entry.open = !headings.checked));
  headings.addEventListener("change", () => bookmark.keep(showHeadings));
}

/**
 * In a large page, an entry's body is the source of a <noscript>. That is the page's own markup, in which all text from
 * the plan is escaped, and it is the only text that is ever made into markup.
 * @param {Element} entry
 */
function packedBody(entry) {
  return entry.lastElementChild?.localName === "noscript" ? entry.lastElementChild : null;
}

/** @param {Element} entry */
function unpack(entry) {
  const body = packedBody(entry);
  if (!body) return;
  entry.insertAdjacentHTML("beforeend", body.textContent ?? "");
  body.remove();
  entry.classList.remove("packed");
}

/** @type {Set<Element>} */
const isDrawn = new Set();

/** @param {Element} batch */
function unpackShown(batch) {
  [...batch.children].filter((entry) => !entry.hasAttribute("hidden")).forEach(unpack);
}

/** Unpacks entries as they come near the window. */
function setUpUnpacking() {
  const packed = all(".entry > noscript", Element).flatMap((body) => body.parentElement ?? []);
  packed.forEach((entry) => entry.classList.add("packed"));
  // The browser draws a batch only near the window, and says when.
  for (const batch of new Set(packed.flatMap((entry) => entry.parentElement ?? []))) {
    batch.addEventListener("contentvisibilityautostatechange", (event) => {
      if (/** @type {ContentVisibilityAutoStateChangeEvent} */ (event).skipped) return void isDrawn.delete(batch);
      isDrawn.add(batch);
      unpackShown(batch);
    });
  }
  if (!("ContentVisibilityAutoStateChangeEvent" in window)) packed.forEach(unpack);
  addEventListener("beforeprint", () => packed.forEach(unpack));
}

/**
 * The element with this id, even in an entry that is still packed.
 * @param {string} id
 */
function byId(id) {
  const holdsIt = (/** @type {Element} */ body) => body.textContent?.includes(` id="${id}"`);
  const holder = document.getElementById(id) ? null : all(".entry > noscript", Element).find(holdsIt)?.parentElement;
  if (holder) unpack(holder);
  return document.getElementById(id);
}

/**
 * The heading and the diff of an entry, without the parts that only name its causes and users.
 * @param {Element} entry
 */
function searched(entry) {
  return [...entry.children].filter((part) => part.matches("summary, pre"));
}

/** @type {Map<Element, string>} */
const texts = new Map();

const ENTITIES = new Map([["&amp;", "&"], ["&lt;", "<"], ["&gt;", ">"], ["&quot;", '"'], ["&#91;", "["]]);

/** @param {Element} entry */
function textOf(entry) {
  const read = () => {
    const markup = packedBody(entry)?.textContent ?? "";
    const diff = markup.slice(markup.indexOf("<pre>"), markup.indexOf("</pre>") + 6).replace(/<[^>]*>/g, "");
    const packed = diff.replace(/&[#\w]+;/g, (entity) => ENTITIES.get(entity) ?? entity);
    return [...searched(entry).map((part) => part.textContent), packed].join("\n").toLowerCase();
  };
  const text = texts.get(entry) ?? read();
  texts.set(entry, text);
  return text;
}

/**
 * Reads the entries a few at a time, so that the first search need not.
 * @param {Element[]} entries
 */
function readAhead(entries, next = 0) {
  const end = performance.now() + 12;
  while (next < entries.length && performance.now() < end) textOf(entries[next++]);
  if (next < entries.length) setTimeout(() => readAhead(entries, next));
}
