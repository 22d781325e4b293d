// Links stay plain anchors: this only uncovers where they lead, and where Back returns to.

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
    all(".batch, .entry", Element, element).forEach((part) => part.removeAttribute("hidden"));
  }
  // Its neighbours must have their height before the page scrolls to it.
  const batch = element.closest(".batch");
  if (batch) unpackShown(batch);
  // A folded attribute can show alone, but anything deeper needs the lines around it.
  if (element.closest(".full") && !element.closest(".d1")) unfold(element.closest(".entry"), true);
  else element.closest("pre > .full")?.classList.add("kept");
}

let nextScroll = 0;

/**
 * Scrolls for a few frames. The browser first restores a position of its own, and what comes into view then gets its
 * true height, which in Firefox moves the element away.
 * @param {Element} element
 * @param {number | undefined} top where in the window it is to stand
 */
function scrollToStay(element, top, frames = 6) {
  cancelAnimationFrame(nextScroll);
  nextScroll = requestAnimationFrame(() => {
    element.scrollIntoView({ inline: "nearest" });
    if (top !== undefined) scrollBy(0, element.getBoundingClientRect().top - top);
    if (frames > 1) scrollToStay(element, top, frames - 1);
  });
}

/**
 * Back returns to the very link that was followed, with the filters as they were then.
 * @param {ReturnType<typeof setUpFilters> | undefined} filters
 */
function setUpLinks(filters) {
  /** @type {{ link: HTMLElement | SVGElement, top: number, filter: Filter | undefined }[]} */
  const departures = [];
  const visit = performance.timeOrigin;
  const [lost] = all(".lost", HTMLElement);

  document.addEventListener("click", (event) => {
    lost.hidden = true;
    if (closest(event, ".clear")) filters?.set({ search: "", categories: [], plan: "" });
    const link = closest(event, "a[href]");
    if (!(link instanceof HTMLElement || link instanceof SVGElement)) return;
    const [href, kind] = [link.getAttribute("href") ?? "", link.dataset.filter];
    const departure = departures.push({ link, top: link.getBoundingClientRect().top, filter: filters?.get() }) - 1;
    history.replaceState({ visit, departure }, "");
    if (kind) filters?.set({ search: "", categories: [kind], plan: link.dataset.plan ?? "" });
    const target = byId(href.slice(1));
    if (target) reveal(target);
    // A browser adds no step to its history for the address that it is at, and would take this one for a return.
    if (href !== location.hash) return;
    event.preventDefault();
    history.pushState(null, "", href);
    arrive();
  });

  function arrive() {
    const departure = history.state?.visit === visit ? departures[history.state.departure] : undefined;
    if (departure?.filter) filters?.set(departure.filter);
    const id = location.hash.slice(1);
    const wasPacked = !document.getElementById(id);
    const element = departure?.link ?? (id === "" ? null : byId(id));
    lost.hidden = id === "" || element !== null;
    lost.textContent = `This page has no entry for ${id}. It may not change in this plan.`;
    if (!element) return;
    reveal(element);
    // Only what was there when the address changed is its target.
    if (wasPacked && !departure) location.replace(location.hash);
    departure?.link.focus({ preventScroll: true });
    scrollToStay(element, departure?.top);
  }
  addEventListener("popstate", arrive);
  arrive();
}
