// Finds the entries that an address names, as Terraform spells it or as a link does.

/**
 * One form for both spellings: `Node["a b"]` and `node/a~20b` become `node/a b`.
 * @param {string} address
 */
function plain(address) {
  const unescaped = address.replace(/(~[0-9a-f]{2})+/g, (bytes) => decoded(bytes.replaceAll("~", "%")));
  return unescaped.replaceAll("[", "/").replace(/["\]]/g, "").toLowerCase();
}

/** @param {string} text which may be percent-encoded, or merely have a `%` in it */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @typedef {{ entry: Element, attribute: string }} Named The attribute is empty where the entry is meant. */

/** @param {Element[]} entries */
function createAddressBook(entries) {
  /** @type {Map<string, Element[]>[] | undefined} by their own address, and by any other that leads to them */
  let indexes;

  function index() {
    const [own, others] = [new Map(), new Map()];
    const add = (/** @type {Map<string, Element[]>} */ map, /** @type {string} */ name, /** @type {Element} */ entry) => {
      const known = map.get(name) ?? [];
      if (known.at(-1) !== entry) known.push(entry);
      map.set(name, known);
    };
    for (const entry of entries) {
      const plan = entry.closest(".plan")?.id ?? "";
      const label = plan.slice(0, plan.lastIndexOf(":") + 1);
      // The heading has the old address of what moves, and that of drift without a prefix.
      const headed = all(":scope > summary b", Element, entry).map((name) => name.textContent ?? "");
      const keyless = headed.map((name) => name.replace(/\[("([^"\\]|\\.)*"|\d+)\]/g, ""));
      const resources = headed.map((name) => name.replace(/\[("([^"\\]|\\.)*"|\d+)\]$/, ""));
      for (const prefix of new Set(["", plain(label)])) {
        add(own, prefix + plain(entry.id.slice(label.length).replace(/~~\d+$/, "")), entry);
        for (const name of new Set([...headed, ...keyless, ...resources])) add(others, prefix + plain(name), entry);
      }
    }
    return [own, others];
  }

  /** @param {string} address */
  function entriesAt(address) {
    indexes ??= index();
    return indexes[0].get(plain(address)) ?? indexes[1].get(plain(address)) ?? [];
  }

  /**
   * @param {string} address which may go on with the path of an attribute
   * @returns {Named[]}
   */
  return (address) => {
    const ends = [...address.matchAll(/[.:]/g)].map((match) => match.index).reverse();
    for (const end of [address.length, ...ends]) {
      const attribute = address.slice(end + 1);
      const [name] = namesIn(attribute);
      const found = entriesAt(address.slice(0, end)).filter((entry) => !name || hasAttribute(entry, name));
      if (found.length > 0) return found.map((entry) => ({ entry, attribute }));
    }
    return [];
  };
}

/**
 * The names in the path of an attribute, without its indexes.
 * @param {string} path
 */
function namesIn(path) {
  return plain(path).split(/[./]/).filter((name) => /\D/.test(name));
}

/**
 * @param {Element} entry
 * @param {string} name
 */
function hasAttribute(entry, name) {
  return new RegExp(`^[ ~+-]*${literal(name)} +[={]`, "m").test(textOf(entry));
}

/** @param {string} text */
function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
