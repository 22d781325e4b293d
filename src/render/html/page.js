// Adds search, filters and routes to a page that is readable without them. Links stay plain anchors:
// this only uncovers where they lead. It never makes markup from text.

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

function setUpFolds() {
  document.addEventListener("click", (event) => {
    const entry = closest(event, ".entry");
    if (closest(event, ".tools button")) unfold(entry, !entry?.classList.contains("unfolded"));
    else if (closest(event, ".brief") && !closest(event, "a") && getSelection()?.isCollapsed) unfold(entry, true);
  });
  const [unfoldAll] = all(".unfold-all", HTMLInputElement);
  unfoldAll.addEventListener("change", () => all(".unfolded", Element).forEach((entry) => unfold(entry, false)));
  const [headings] = all(".headings", HTMLInputElement);
  headings.addEventListener("change", () => {
    for (const entry of all(".entry", HTMLDetailsElement)) entry.open = !headings.checked;
  });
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

/** @param {Element} entry */
function textOf(entry) {
  const read = () => searched(entry).map((part) => part.textContent).join("\n").toLowerCase();
  const text = texts.get(entry) ?? read();
  texts.set(entry, text);
  return text;
}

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
    const ranges = findTerms(entry, wanted);
    ranges.forEach((range) => found.add(range));
    // An entry must show why it matches.
    const isFolded = (/** @type {Range} */ range) => range.startContainer.parentElement?.closest(".full");
    if (ranges.length > 0 && ranges.every(isFolded) && !entry.classList.contains("unfolded")) {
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
    if (terms.length > 0) entries.forEach((entry) => observer.observe(entry));
  };
}

/**
 * Hides the entries of a batch that do not match, and returns the others.
 * @param {Element} batch
 * @param {(entry: Element) => boolean} matches
 */
function narrow(batch, matches) {
  const matching = [...batch.children].filter((entry) => !entry.toggleAttribute("hidden", !matches(entry)));
  batch.toggleAttribute("hidden", matching.length === 0);
  return matching;
}

/** @param {HTMLElement} section */
function setUpFilters(section) {
  const [search] = all(".search", HTMLInputElement);
  const [status] = all(".status", HTMLElement);
  const [nothing] = all(".nothing", HTMLElement);
  const boxes = all(".filters input", HTMLInputElement);
  const links = all("nav a", HTMLElement);
  const groups = all(".group", HTMLElement);
  const total = document.querySelectorAll(".entry").length;
  const mark = createMarker();

  function apply() {
    const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const categories = boxes.filter((box) => box.checked).map((box) => box.value);
    const matches = (/** @type {Element} */ entry) =>
      (categories.length === 0 || categories.some((category) => entry.classList.contains(category))) &&
      terms.every((term) => textOf(entry).includes(term));
    if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
    const shown = groups.flatMap((group, index) => {
      const matching = [...group.children].slice(1).flatMap((batch) => narrow(batch, matches));
      for (const element of [group, links[index]]) element.toggleAttribute("hidden", matching.length === 0);
      return matching;
    });
    status.textContent = terms.length + categories.length > 0 ? `${shown.length} of ${total} shown` : "";
    nothing.hidden = shown.length > 0;
    mark(shown, terms);
  }

  // Typing brings the results into view. Ticking does not, since the next box would move away from the pointer.
  search.addEventListener("input", () => section.scrollIntoView());
  for (const input of [search, ...boxes]) input.addEventListener("input", apply);
  document.addEventListener("click", (event) => {
    const control = closest(event, "[data-filter], .clear");
    if (!control) return;
    search.value = "";
    for (const box of boxes) box.checked = box.value === control.getAttribute("data-filter");
    apply();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (section.getBoundingClientRect().top > 0) section.scrollIntoView();
    search.focus();
  });
}

/**
 * Shows an element, whatever hides it. The filters stay as they are for everything else.
 * @param {Element} element
 */
function reveal(element) {
  for (let holder = /** @type {Element | null} */ (element); holder; holder = holder.parentElement) {
    if (holder instanceof HTMLDetailsElement) holder.open = true;
    holder.removeAttribute("hidden");
  }
  if (element.matches(".group") && !element.querySelector(".entry:not([hidden])")) {
    for (const batch of all(".batch", Element, element)) narrow(batch, () => true);
  }
  // A folded attribute can show alone, but anything deeper needs the lines around it.
  if (element.closest(".full") && !element.closest(".d1")) unfold(element.closest(".entry"), true);
  else element.closest("pre > .full")?.classList.add("kept");
}

/** Back returns to the very link that was followed, though what was uncovered since may have moved it. */
function setUpLinks() {
  /** @type {{ link: HTMLElement | SVGElement, top: number }[]} */
  const departures = [];
  const visit = performance.timeOrigin;
  const targetOf = (/** @type {string | null} */ hash) => document.getElementById(hash?.slice(1) ?? "");

  document.addEventListener("click", (event) => {
    const link = closest(event, "a[href]");
    if (!(link instanceof HTMLElement || link instanceof SVGElement)) return;
    const departure = departures.push({ link, top: link.getBoundingClientRect().top }) - 1;
    history.replaceState({ visit, departure }, "");
    const target = targetOf(link.getAttribute("href"));
    if (target) reveal(target);
  });

  function arrive() {
    const departure = history.state?.visit === visit ? departures[history.state.departure] : undefined;
    const element = departure?.link ?? targetOf(location.hash);
    if (!element) return;
    reveal(element);
    // The browser restores a position of its own first.
    requestAnimationFrame(() => {
      element.scrollIntoView({ inline: "nearest" });
      if (!departure) return;
      scrollBy(0, element.getBoundingClientRect().top - departure.top);
      departure.link.focus({ preventScroll: true });
    });
  }
  addEventListener("popstate", arrive);
  arrive();
}

/** Shows the route of the source that has the pointer or the focus. */
function setUpRoutes() {
  const card = document.body.appendChild(document.createElement("div"));
  Object.assign(card, { id: "!route", className: "route", role: "tooltip", hidden: true });
  /** @type {Element | null} */
  let current = null;

  function place() {
    if (!current) return;
    const { left, top, bottom } = current.getBoundingClientRect();
    card.style.left = "0";
    card.style.left = `${Math.max(8, Math.min(left, innerWidth - card.offsetWidth - 24))}px`;
    const fitsBelow = bottom + card.offsetHeight + 12 < innerHeight;
    card.style.top = `${fitsBelow ? bottom + 6 : top - card.offsetHeight - 6}px`;
  }

  /** @param {Element | null} source */
  function show(source) {
    current?.removeAttribute("aria-describedby");
    current = source;
    card.hidden = !source;
    if (!(source instanceof HTMLElement)) return;
    // The title is for a page without scripts, and would now be shown twice.
    source.dataset.route ??= source.title;
    source.removeAttribute("title");
    source.setAttribute("aria-describedby", card.id);
    card.textContent = `${source.dataset.route}\nfrom ${source.textContent}`;
    place();
  }

  for (const type of ["pointermove", "focusin"]) {
    document.addEventListener(type, (event) => {
      const source = closest(event, "pre [title], pre [data-route]");
      if (source !== current) show(source);
    });
  }
  for (const type of ["click", "focusout"]) document.addEventListener(type, () => show(null));
  document.addEventListener("keydown", (event) => event.key === "Escape" && show(null));
  document.addEventListener("scroll", place);
}

/** Brings out the arrows of the box that has the pointer or the focus. */
function setUpPictures() {
  for (const picture of all(".picture", HTMLElement)) {
    const edges = all(".edge", SVGElement, picture);
    for (const type of ["pointerover", "pointerleave", "focusin", "focusout"]) {
      picture.addEventListener(type, (event) => {
        const node = type === "focusout" ? null : closest(event, ".node")?.getAttribute("data-node");
        for (const edge of edges) edge.classList.toggle("lit", [edge.dataset.from, edge.dataset.to].includes(node ?? ""));
      });
    }
  }
  if (matchMedia("(max-width: 699px)").matches) all(".list", HTMLDetailsElement).forEach((list) => (list.open = true));
}

/** The toolbar grows as its controls wrap. */
function keepIndexBelowToolbar() {
  const [toolbar, index] = all(".toolbar, nav", HTMLElement);
  new ResizeObserver(() => {
    index.style.top = `${toolbar.offsetHeight}px`;
    index.style.maxHeight = `calc(100vh - ${toolbar.offsetHeight}px)`;
  }).observe(toolbar);
}

document.documentElement.classList.add("live");
setUpPictures();
for (const section of all(".changes", HTMLElement)) {
  all(".scripted", HTMLElement).forEach((control) => (control.hidden = false));
  keepIndexBelowToolbar();
  setUpFolds();
  setUpFilters(section);
  setUpLinks();
  setUpRoutes();
}
