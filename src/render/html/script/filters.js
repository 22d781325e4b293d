// Search and filters.

/**
 * @param {Element} entry
 * @param {string[]} terms
 * @returns {Range[]}
 */
function findTerms(entry, terms) {
  const pattern = new RegExp(terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "gi");
  const ranges = [];
  for (const part of searched(entry)) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      for (const match of (node.textContent ?? "").matchAll(pattern)) {
        const range = new Range();
        range.setStart(node, match.index);
        range.setEnd(node, match.index + match[0].length);
        ranges.push(range);
      }
    }
  }
  return ranges;
}

/** Watching more entries than this would make typing lag. */
const MAX_MARKED = 500;

/**
 * Marks what a search finds, in the entries that come near the window.
 * @returns {(entries: Element[], terms: string[]) => void}
 */
function createMarker() {
  /** @type {string[]} */
  let wanted = [];
  /** @type {Element[]} */
  const unfolded = [];
  const found = "highlights" in CSS ? new Highlight() : new Set();
  if ("highlights" in CSS) CSS.highlights.set("found", /** @type {Highlight} */ (found));

  /** @param {Element} entry */
  function mark(entry) {
    observer.unobserve(entry);
    unpack(entry);
    const ranges = findTerms(entry, wanted);
    ranges.forEach((range) => found.add(range));
    // An entry must show why it matches.
    const isFolded = (/** @type {Range} */ range) => range.startContainer.parentElement?.closest(".full");
    const isOnlyFolded = (/** @type {string} */ term) => {
      const own = ranges.filter((range) => range.toString().toLowerCase() === term);
      return own.length > 0 && own.every(isFolded);
    };
    if (wanted.some(isOnlyFolded) && !entry.classList.contains("unfolded")) {
      unfold(entry, true);
      unfolded.push(entry);
    }
  }
  const observer = new IntersectionObserver(
    (seen) => seen.filter((one) => one.isIntersecting).forEach((one) => mark(one.target)),
    { rootMargin: "100%" },
  );
  return (entries, terms) => {
    wanted = terms;
    observer.disconnect();
    observer.takeRecords();
    found.clear();
    unfolded.splice(0).forEach((entry) => unfold(entry, false));
    if (terms.length > 0) entries.slice(0, MAX_MARKED).forEach((entry) => observer.observe(entry));
  };
}

/**
 * Sets each count in `holder` to that of the entries of its kind.
 * @param {Element | undefined} holder
 * @param {Element[]} entries
 */
function recount(holder, entries) {
  for (const number of holder?.getElementsByTagName("data") ?? []) {
    const label = number.closest("small, label");
    const count = String(entries.filter((entry) => entry.classList.contains(label?.classList[0] ?? "")).length);
    if (number.textContent !== count) number.textContent = count;
    if (label?.localName === "small") label.toggleAttribute("hidden", count === "0");
  }
}

/** Opens what hides a match, and closes it again after the search. */
function createOpener() {
  /** @type {HTMLDetailsElement[]} */
  const opened = [];
  return (/** @type {Element[]} */ holders) => {
    opened.splice(0).forEach((holder) => (holder.open = false));
    for (const holder of holders) {
      if (holder instanceof HTMLDetailsElement && !holder.open) opened.push(Object.assign(holder, { open: true }));
    }
  };
}

/**
 * Lends entries to a place above all others.
 * @param {Element} before
 */
function createShelf(before) {
  const shelf = Object.assign(document.createElement("div"), { className: "best" });
  before.before(shelf);
  /** @type {[Element, Comment][]} */
  const lent = [];
  return (/** @type {Element[]} */ entries) => {
    lent.splice(0).forEach(([entry, place]) => place.replaceWith(entry));
    for (const entry of entries) {
      const place = new Comment();
      entry.replaceWith(place);
      shelf.append(entry);
      lent.push([entry, place]);
    }
  };
}

/** @typedef {{ search: string, categories: string[], plan: string }} Filter */

/**
 * @param {HTMLElement} section
 * @returns {{ get: () => Filter, set: (filter: Filter) => void }}
 */
function setUpFilters(section) {
  const [search] = all(".search", HTMLInputElement);
  const [status, nothing, chips, scope] = [".status", ".nothing", ".filters", ".scope"].map((it) => all(it, HTMLElement)[0]);
  const [scopeBox] = all("input", HTMLInputElement, scope);
  const boxes = all(".filters input", HTMLInputElement).filter((box) => box !== scopeBox);
  const links = all("nav a:not(.whole)", HTMLElement);
  const plans = all(".plan", HTMLElement);
  const groups = all(".group", HTMLElement).map((element) => ({
    element,
    plan: element.parentElement?.id,
    batches: all(".batch", Element, element).map((batch) => ({ batch, entries: [...batch.children] })),
  }));
  const entries = groups.flatMap((group) => group.batches.flatMap((batch) => batch.entries));
  const [mark, open, shelve] = [createMarker(), createOpener(), createShelf(nothing)];
  const headingOf = (/** @type {Element} */ entry) => entry.querySelector("summary b")?.textContent?.toLowerCase();
  readAhead(entries);

  /** @returns {Filter} */
  const get = () => ({
    search: search.value,
    categories: boxes.filter((box) => box.checked).map((box) => box.value),
    plan: scopeBox.checked ? scopeBox.value : "",
  });

  function apply() {
    const { categories, plan } = get();
    const text = search.value.trim().toLowerCase();
    const terms = text.split(/\s+/).filter(Boolean);
    const isFound = (/** @type {Element} */ entry) => terms.every((term) => textOf(entry).includes(term));
    const isOfKind = (/** @type {Element} */ entry) =>
      categories.length === 0 || categories.some((category) => entry.classList.contains(category));
    /** @type {Element[]} */
    const found = [];
    const matching = groups.map((group, index) => {
      const own = group.batches.flatMap(({ batch, entries }) => {
        const some = plan === "" || plan === group.plan ? entries.filter(isFound) : [];
        found.push(...some);
        const shown = entries.filter((entry) => !entry.toggleAttribute("hidden", !(some.includes(entry) && isOfKind(entry))));
        batch.toggleAttribute("hidden", shown.length === 0);
        return shown;
      });
      for (const element of [group.element, links[index]]) element.toggleAttribute("hidden", own.length === 0);
      if (own.length > 0) [group.element.firstElementChild ?? undefined, links[index]].forEach((it) => recount(it, own));
      return own;
    });
    for (const one of plans) {
      one.hidden = !groups.some((group, index) => group.plan === one.id && matching[index].length > 0);
      document.querySelector(`nav a[href="#${one.id}"]`)?.toggleAttribute("hidden", one.hidden);
    }
    const shown = matching.flat();
    const isNarrowed = terms.length + categories.length + plan.length > 0;
    const first = terms.length > 0 ? shown.slice(0, MAX_MARKED) : [];
    const exact = terms.length > 0 ? shown.filter((it) => textOf(it).includes(`${text} `) && headingOf(it) === text) : [];
    shelve(exact[0] === shown[0] ? [] : exact);
    const holders = groups.filter((_, index) => isNarrowed && matching[index].length > 0).map((group) => group.element);
    open([...holders, ...exact, ...first.filter((entry) => !terms.every((term) => headingOf(entry)?.includes(term)))]);
    recount(chips, found);
    scope.hidden = plan === "";
    status.textContent = isNarrowed ? `${shown.length} of ${entries.length} shown` : "";
    nothing.hidden = shown.length > 0;
    mark([...exact, ...first], terms);
    // What is shown of a batch near the window may have been hidden when that was unpacked.
    isDrawn.forEach(unpackShown);
  }

  /** @param {Filter} filter */
  function set(filter) {
    if (JSON.stringify(filter) === JSON.stringify(get())) return;
    search.value = filter.search;
    for (const box of boxes) box.checked = filter.categories.includes(box.value);
    Object.assign(scopeBox, { value: filter.plan, checked: filter.plan !== "" });
    scope.lastElementChild?.replaceChildren(`only ${document.getElementById(filter.plan)?.firstChild?.textContent}`);
    apply();
  }

  // Keys that are typed faster than the page can follow share one search.
  let pending = 0;
  search.addEventListener("input", () => {
    section.scrollIntoView();
    if (entries.length < MAX_MARKED) return apply();
    clearTimeout(pending);
    pending = setTimeout(apply, 80);
  });
  // Ticking keeps the toolbar where it is, since the next box would move away from the pointer.
  chips.addEventListener("input", () => {
    if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
    apply();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const { top, bottom } = search.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) section.scrollIntoView();
    search.focus({ preventScroll: true });
  });
  return { get, set };
}
