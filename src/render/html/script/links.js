// Links stay plain anchors: this only uncovers where they lead, and where Back returns to.

/**
 * Shows an element, whatever hides it. The filters stay as they are for everything else.
 * @param {Element} element
 * @param {Filters | undefined} filters
 */
function reveal(element, filters) {
  filters?.admit(element);
  for (let holder = /** @type {Element | null} */ (element); holder; holder = holder.parentElement) {
    if (holder instanceof HTMLDetailsElement) holder.open = true;
  }
  // Its neighbours must have their height before the page scrolls to it.
  const batch = element.closest(".batch");
  if (batch) unpackShown(batch);
  // A folded attribute can show alone, but anything deeper needs the lines around it.
  if (element.closest(".full") && !element.closest(".d1")) unfold(element.closest(".entry"), true);
  else element.closest("pre > .full")?.classList.add("kept");
}

/**
 * What the part of a URL after `#` leads to: an id, or else an address. Where that names several entries, they are
 * searched for.
 * @param {string} fragment
 * @param {Filters | undefined} filters
 */
function targetOf(fragment, filters) {
  const address = decoded(fragment);
  const module = () => all(".group", Element).find((group) => plain(group.id) === plain(address));
  const direct = byId(fragment) ?? byId(address) ?? module();
  const named = direct ? [] : (filters?.named(address) ?? []);
  if (direct || named.length === 0) return direct;
  if (named.length > 1) filters?.set({ ...NO_FILTER, search: address });
  const [{ entry, attribute }] = named;
  const line = attribute && byId(`${entry.id}:${attribute.replaceAll("[", "/").replace(/["\]]/g, "")}`);
  return line || entry;
}

/**
 * The browser looks for the target of the old address once more when it has loaded the page, or after `popstate`.
 * @param {() => void} action
 */
function afterNavigation(action) {
  if (document.readyState === "complete") setTimeout(action);
  else addEventListener("load", () => setTimeout(action));
}

/**
 * Back returns to the very link that was followed, with the filters as they were then.
 * @param {Filters | undefined} filters
 * @param {boolean} isPlaced whether a reload has put the page where it was
 */
function setUpLinks(filters, isPlaced) {
  /** @type {{ link: HTMLElement | SVGElement, top: number, filter: Filter | undefined }[]} */
  const departures = [];
  const visit = performance.timeOrigin;
  const [lost] = all(".lost", HTMLElement);

  document.addEventListener("click", (event) => {
    lost.hidden = true;
    const link = closest(event, "a[href^='#']");
    if (!(link instanceof HTMLElement || link instanceof SVGElement)) return;
    // These open the link elsewhere, and this page stays as it is.
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    const [href, kind] = [link.getAttribute("href") ?? "", link.dataset.filter];
    const departure = departures.push({ link, top: topOf(link), filter: filters?.get() }) - 1;
    history.replaceState({ visit, departure }, "");
    if (kind) filters?.set({ ...NO_FILTER, categories: [kind], plan: link.dataset.plan ?? "" });
    const target = byId(href.slice(1));
    if (target) reveal(target, filters);
    // A browser adds no step to its history for the address that it is at, and would take this one for a return.
    if (href !== location.hash) return;
    event.preventDefault();
    history.pushState(null, "", href);
    arrive();
  });

  function arrive() {
    const departure = history.state?.visit === visit ? departures[history.state.departure] : undefined;
    if (departure?.filter) filters?.set(departure.filter);
    const fragment = location.hash.slice(1);
    const wasThere = document.getElementById(fragment);
    const element = departure?.link ?? (fragment === "" ? null : targetOf(fragment, filters));
    lost.hidden = fragment === "" || Boolean(element);
    lost.textContent = `This page has no entry for ${decoded(fragment)}. Check the address, or search for a part of it.`;
    if (!element) return;
    reveal(element, filters);
    // Only an id that was there when the address changed is its target.
    if (!wasThere && !departure) afterNavigation(() => location.replace(`#${element.id}`));
    moveFocus(element);
    scrollToStay(element, departure?.top);
  }
  addEventListener("popstate", arrive);
  if (!isPlaced) arrive();
}
