// What appears under the pointer or the focus.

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
    // Where only a part of the picture would fit, its list stands in for it.
    const [list] = all(".list", HTMLDetailsElement, picture.parentElement ?? picture);
    if (list && picture.scrollWidth > picture.clientWidth) list.open = picture.classList.toggle("too-wide", true);
  }
}
