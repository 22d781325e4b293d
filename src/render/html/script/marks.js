// Marks what a search finds, and opens what hides it.

/**
 * A term may run across elements, as from a string into one of its holes.
 * @param {Element} part
 * @param {string} term
 * @returns {Range[]}
 */
function findTerm(part, term) {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const nodes = [];
  let text = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: text.length, end: (text += node.textContent).length });
  }
  const ranges = [];
  let at = 0;
  for (const match of text.matchAll(new RegExp(literal(term), "gi"))) {
    const [range, end] = [new Range(), match.index + match[0].length];
    while (nodes[at].end <= match.index) at++;
    range.setStart(nodes[at].node, match.index - nodes[at].start);
    while (nodes[at].end < end) at++;
    range.setEnd(nodes[at].node, end - nodes[at].start);
    ranges.push(range);
  }
  return ranges;
}

/** Opens what hides a match, and closes it again after the search. */
function createOpener() {
  /** @type {HTMLDetailsElement[]} */
  const opened = [];
  return {
    /** @param {Element} holder */
    open(holder) {
      if (holder instanceof HTMLDetailsElement && !holder.open) opened.push(Object.assign(holder, { open: true }));
    },
    undo: () => opened.splice(0).forEach((holder) => (holder.open = false)),
  };
}

/**
 * Marks the entries of each batch as it comes near the window, so that typing does not lag however many match.
 * @returns {(search: string, batches: Element[], termsOf: (entry: Element) => string[]) => void}
 */
function createMarker() {
  let current = { search: "", termsOf: (/** @type {Element} */ _) => /** @type {string[]} */ ([]) };
  /** @type {[Set<Element>, Element[]]} */
  const [marked, unfolded] = [new Set(), []];
  const opener = createOpener();
  const found = "highlights" in CSS ? new Highlight() : new Set();
  if ("highlights" in CSS) CSS.highlights.set("found", /** @type {Highlight} */ (found));

  /** @param {Element} entry */
  function mark(entry) {
    if (entry.hasAttribute("hidden") || marked.has(entry)) return;
    marked.add(entry);
    unpack(entry);
    const isFolded = (/** @type {Range} */ range) =>
      [range.startContainer, range.endContainer].some((node) => node.parentElement?.closest(".full"));
    for (const term of current.termsOf(entry)) {
      const [inHeading, inDiff = []] = searched(entry).map((part) => findTerm(part, term));
      [...inHeading, ...inDiff].forEach((range) => found.add(range));
      // An entry must show why it matches.
      if (inHeading.length > 0 || inDiff.length === 0) continue;
      opener.open(entry);
      if (inDiff.every(isFolded) && !entry.classList.contains("unfolded")) {
        unfold(entry, true);
        unfolded.push(entry);
      }
    }
  }
  const observer = new IntersectionObserver(
    (seen) => seen.filter((one) => one.isIntersecting).forEach((one) => [...one.target.children].forEach(mark)),
    { rootMargin: "100%" },
  );
  return (search, batches, termsOf) => {
    observer.disconnect();
    observer.takeRecords();
    if (search !== current.search) {
      marked.clear();
      found.clear();
      opener.undo();
      unfolded.splice(0).forEach((entry) => unfold(entry, false));
    }
    current = { search, termsOf };
    if (search !== "") batches.forEach((batch) => observer.observe(batch));
  };
}
