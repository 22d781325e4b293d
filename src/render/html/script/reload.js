// Brings the page back after a reload as it was left. The browser's own memory is of a distance from the top, which
// means another entry once the heights of those that are not drawn are forgotten.

/**
 * @typedef {object} Memory
 * @property {Filter} filter
 * @property {boolean[]} switches
 * @property {string[]} unfolded
 * @property {string} entry the id of what was being read
 * @property {number} top
 * @property {boolean} hadFocus
 */

/**
 * @param {HTMLElement} section
 * @param {Filters} filters
 * @param {Bookmark} bookmark
 * @returns {boolean} whether the page was put back
 */
function setUpReload(section, filters, bookmark) {
  const switches = all(".switches input", HTMLInputElement);
  const key = () => `tfplan-explain ${location.href}`;

  function save() {
    const element = entryBeingRead(section) ?? section;
    /** @type {Memory} */
    const memory = {
      filter: filters.get(),
      switches: switches.map((it) => it.checked),
      unfolded: all(".entry.unfolded", Element).map((entry) => entry.id),
      entry: element.id,
      top: topOf(element),
      hadFocus: element.contains(document.activeElement),
    };
    withStorage((storage) => storage.setItem(key(), JSON.stringify(memory)));
  }
  addEventListener("pagehide", save);

  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  /** @type {Memory | undefined} */
  const memory = navigation?.type === "navigate" ? undefined : withStorage((it) => JSON.parse(it.getItem(key()) ?? ""));
  // The file may be that of a later plan by now.
  const element = memory && document.getElementById(memory.entry);
  if (!element) return false;
  switches.filter((it, at) => it.checked !== memory.switches[at]).forEach((it) => it.click());
  filters.set(memory.filter);
  memory.unfolded.forEach((id) => unfold(document.getElementById(id), true));
  const wasOpen = element.hasAttribute("open");
  reveal(element, filters);
  if (element.matches(".entry") && !wasOpen && memory.top >= 0) element.removeAttribute("open");
  const goBack = () => {
    bookmark.restore([{ element, top: memory.top }]);
    if (memory.hadFocus) moveFocus(element);
  };
  goBack();
  // The browser scrolls to its own position, or to the link's, as late as this.
  addEventListener("pageshow", goBack, { once: true });
  return true;
}

/**
 * A page that is served in a sandbox, as some CI systems do, has no storage. It then reloads as any page does.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
