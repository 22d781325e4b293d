// Search and filters.

/** With more entries than this, keys that are typed faster than the page can follow share one search. */
const MAX_SEARCHED_AT_ONCE = 500;
/** Of the entries that an address names, this many are put first. */
const MAX_SHELVED = 50;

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

/**
 * Lends entries to a place above all others.
 * @param {Element} before
 */
function createShelf(before) {
  const element = Object.assign(document.createElement("div"), { className: "best" });
  before.before(element);
  /** @type {[Element, Comment][]} */
  const lent = [];
  /** @param {Element[]} entries */
  function hold(entries) {
    // Moving an entry loses its marks and its focus.
    if (entries.length === lent.length && entries.every((entry, at) => lent[at][0] === entry)) return;
    lent.splice(0).forEach(([entry, place]) => place.replaceWith(entry));
    for (const entry of entries) {
      const place = new Comment();
      entry.replaceWith(place);
      element.append(entry);
      lent.push([entry, place]);
      unpack(entry);
    }
  }
  return { element, hold };
}

/**
 * @typedef {object} Filter
 * @property {string} search
 * @property {string[]} categories
 * @property {string} plan
 * @property {string[]} linked the ids of the entries, groups and plans that are shown because a link led to them
 */

/** @type {Filter} */
const NO_FILTER = { search: "", categories: [], plan: "", linked: [] };

/**
 * @param {HTMLElement} section
 * @param {Bookmark} bookmark
 */
function setUpFilters(section, bookmark) {
  const [search] = all(".search", HTMLInputElement);
  const [status, nothing, chips, scope] = [".status", ".nothing", ".filters", ".scope"].map((it) => all(it, HTMLElement)[0]);
  const [scopeBox] = all("input", HTMLInputElement, scope);
  const boxes = all(".filters input", HTMLInputElement).filter((box) => box !== scopeBox);
  const links = all("nav a:not(.whole)", HTMLElement);
  const plans = all(".plan", HTMLElement);
  const groups = all(".group", HTMLElement).map((element) => ({
    element,
    plan: element.parentElement?.id ?? "",
    batches: all(".batch", Element, element).map((batch) => ({ batch, entries: [...batch.children] })),
  }));
  const entries = groups.flatMap((group) => group.batches.flatMap((batch) => batch.entries));
  const [mark, opener, shelf, named] = [createMarker(), createOpener(), createShelf(nothing), createAddressBook(entries)];
  /** @type {string[]} */
  let linked = [];
  readAhead(entries);

  /** @returns {Filter} */
  const get = () => ({
    search: search.value,
    categories: boxes.filter((box) => box.checked).map((box) => box.value),
    plan: scopeBox.checked ? scopeBox.value : "",
    linked,
  });

  function apply() {
    const { categories, plan } = get();
    const text = search.value.trim().toLowerCase();
    const terms = text.split(/\s+/).filter(Boolean);
    const exact = new Map(text === "" ? [] : named(text).map(({ entry, attribute }) => [entry, namesIn(attribute)]));
    const isFound = (/** @type {Element} */ entry) => exact.has(entry) || terms.every((it) => textOf(entry).includes(it));
    const isOfKind = (/** @type {Element} */ entry) =>
      categories.length === 0 || categories.some((category) => entry.classList.contains(category));
    /** @type {Element[]} */
    const found = [];
    let onlyLinked = 0;
    const matching = groups.map((group, index) => {
      const isLinked = linked.includes(group.element.id) || linked.includes(group.plan);
      const own = group.batches.flatMap(({ batch, entries }) => {
        const some = plan === "" || plan === group.plan ? entries.filter(isFound) : [];
        found.push(...some);
        const passing = some.filter(isOfKind);
        const shown = entries.filter((entry) => isLinked || passing.includes(entry) || linked.includes(entry.id));
        onlyLinked += shown.length - passing.length;
        entries.forEach((entry) => entry.toggleAttribute("hidden", !shown.includes(entry)));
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
    const best = shown.filter((entry) => exact.has(entry)).slice(0, MAX_SHELVED);
    shelf.hold(best.every((entry, at) => entry === shown[at]) ? [] : best);
    opener.undo();
    groups.forEach((group, index) => isNarrowed && matching[index].length > 0 && opener.open(group.element));
    best.forEach(opener.open);
    recount(chips, found);
    scope.hidden = plan === "";
    const remark = onlyLinked > 0 ? ` (${onlyLinked} through a link)` : "";
    status.textContent = isNarrowed ? `${shown.length} of ${entries.length} shown${remark}` : "";
    nothing.hidden = shown.length > 0;
    const batches = groups.flatMap((group) => group.batches.map(({ batch }) => batch));
    const termsOf = (/** @type {Element} */ entry) => (exact.get(entry)?.length ? exact.get(entry) : undefined) ?? terms;
    mark(text, [shelf.element, ...batches.filter((batch) => !batch.hasAttribute("hidden"))], termsOf);
    // What is shown of a batch near the window may have been hidden when that was unpacked.
    isDrawn.forEach(unpackShown);
  }

  /** @param {Filter} filter */
  function set(filter) {
    if (JSON.stringify(filter) === JSON.stringify(get())) return;
    search.value = filter.search;
    linked = filter.linked;
    for (const box of boxes) box.checked = filter.categories.includes(box.value);
    Object.assign(scopeBox, { value: filter.plan, checked: filter.plan !== "" });
    scope.lastElementChild?.replaceChildren(`only ${document.getElementById(filter.plan)?.firstChild?.textContent}`);
    apply();
  }

  /**
   * Shows what holds an element, though the filters would hide it.
   * @param {Element} element
   */
  function admit(element) {
    const holder = element.closest(".entry, .group, .plan");
    if (holder?.hasAttribute("hidden")) set({ ...get(), linked: [...linked, holder.id] });
  }

  let pending = 0;
  function searchNow() {
    clearTimeout(pending);
    bookmark.note();
    linked = [];
    apply();
    if (search.value.trim() === "") bookmark.restore();
    else bookmark.goToStart();
  }
  search.addEventListener("input", () => {
    if (entries.length < MAX_SEARCHED_AT_ONCE) return searchNow();
    clearTimeout(pending);
    pending = setTimeout(searchNow, 80);
  });
  chips.addEventListener("input", () => {
    linked = [];
    bookmark.keep(apply);
  });
  nothing.querySelector("button")?.addEventListener("click", () => {
    bookmark.note();
    set(NO_FILTER);
    bookmark.restore();
  });

  /** @type {Element | null} what had the focus before the search */
  let focused = null;
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target === search) {
      event.preventDefault();
      const [place] = bookmark.note().slice(-1);
      search.value = "";
      searchNow();
      const isNear = focused && focused !== document.body && (place.element.contains(focused) || focused.closest(".toolbar"));
      moveFocus(isNear && focused ? focused : place.element);
      focused = null;
    } else if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      focused = document.activeElement;
      const places = bookmark.note();
      const { top, bottom } = search.getBoundingClientRect();
      if (top < 0 || bottom > innerHeight) bookmark.goToStart();
      else bookmark.restore(places);
      search.focus({ preventScroll: true });
    }
  });
  return { get, set, admit, named };
}

/** @typedef {ReturnType<typeof setUpFilters>} Filters */
