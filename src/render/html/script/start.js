// Starts all that the other files define.

/**
 * The toolbar grows as its controls wrap, and must cover neither the index nor what a link leads to.
 * @param {HTMLElement} section
 */
function trackToolbar(section) {
  const [toolbar] = all(".toolbar", HTMLElement);
  const track = () => section.style.setProperty("--toolbar", `${toolbar.offsetHeight}px`);
  new ResizeObserver(track).observe(toolbar);
  track();
}

document.documentElement.classList.add("live");
setUpPictures();
const [changes] = all(".changes", HTMLElement);
if (changes) {
  all(".scripted", HTMLElement).forEach((control) => (control.hidden = false));
  const bookmark = createBookmark(changes);
  setUpUnpacking();
  trackToolbar(changes);
  setUpFolds(changes, bookmark);
  setUpRoutes();
  const filters = setUpFilters(changes, bookmark);
  setUpLinks(filters, setUpReload(changes, filters, bookmark));
} else {
  setUpLinks(undefined, false);
}
