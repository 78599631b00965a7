// Filters and sorts an index. A page holds only its own rows; its other pages are fetched on first use.
(() => {
  const BATCH = 100;
  const NOT_ACTIVE = ["unreviewed", "superseded", "archived"];
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const fold = (text) => text.normalize("NFC").toLowerCase();

  /** The rows of one page of the index, whose links start from `address`. */
  function readRows(page, address) {
    return [...page.querySelectorAll(".pv-unfiltered .pv-row")].map((original) => {
      const element = document.importNode(original, true);
      for (const link of element.querySelectorAll("a")) link.href = new URL(link.getAttribute("href"), address);
      const texts = (selector) => [...element.querySelectorAll(selector)].map((each) => each.textContent);
      return {
        element,
        title: texts(".pv-row-head > a")[0],
        text: fold(texts(".pv-row-head > a, p").join(" ")),
        tags: texts(".pv-row-foot span").map((tag) => fold(tag.slice(1))),
        marks: [...element.querySelectorAll("[data-mark]")].map((each) => each.dataset.mark),
        isDated: Boolean(element.querySelector("time")),
        linked: Number(element.dataset.linked ?? 0),
      };
    });
  }

  /** The rows of every page, in order. listings.py gives the pages these addresses. */
  async function fetchRows({ top, path, pages, page }) {
    async function read(number) {
      if (number === page) return readRows(document, location.href);
      const response = await fetch(number === 1 ? top + path : `${top}pages/${number}/${path}`);
      if (!response.ok) throw new Error(response.statusText);
      return readRows(new DOMParser().parseFromString(await response.text(), "text/html"), response.url);
    }
    return (await Promise.all(Array.from({ length: pages }, (_, index) => read(index + 1)))).flat();
  }

  /** A word may be any part of a title or summary, but a tag has to be named in full. */
  function matches(row, { filter, tag, status }) {
    const hasWord = (word) => {
      if (word.startsWith("#") && row.tags.includes(word.slice(1))) return true;
      return row.text.includes(word) || row.tags.includes(word);
    };
    if (tag && !row.tags.some((each) => `${each}/`.startsWith(`${tag}/`))) return false;
    if (status === "active" && NOT_ACTIVE.some((mark) => row.marks.includes(mark))) return false;
    if (status && status !== "active" && !row.marks.includes(status)) return false;
    const typed = fold(filter).trim();
    return hasWord(typed) || typed.split(/\s+/).every(hasWord); // A tag may hold spaces.
  }

  function sorted(rows, order, givenOrder) {
    if (order === givenOrder) return rows;
    if (order === "title") return rows.sort((a, b) => collator.compare(a.title, b.title));
    if (order === "links") return rows.sort((a, b) => b.linked - a.linked);
    return rows.reverse().sort((a, b) => b.isDated - a.isDated);
  }

  /** Adds the tags that the control lacks, and leaves its choice alone. */
  function offerTags(control, tags) {
    const chosen = control.value;
    const [any, ...offered] = control.options;
    const known = new Set(offered.map((option) => option.value));
    const added = [...new Set(tags)].filter((tag) => !known.has(tag)).map((tag) => new Option(`#${tag}`, tag));
    if (!added.length) return;
    control.replaceChildren(any, ...[...offered, ...added].sort((a, b) => collator.compare(a.value, b.value)));
    control.value = chosen;
  }

  function setInAddress(values) {
    const query = new URLSearchParams(values).toString();
    history.replaceState(history.state, "", query ? `?${query}` : location.pathname);
  }

  /** Keeps the form's choices in the address, and calls `show` with them, typed early or late. */
  function watch(form, show) {
    const initial = { filter: "", tag: "", status: "", sort: form.elements.sort.options[0].value };
    const choices = () => Object.fromEntries(new FormData(form));
    const changed = () => Object.entries(choices()).filter(([name, value]) => value !== initial[name]);

    for (const [name, value] of new URLSearchParams(location.search)) {
      const field = Object.hasOwn(initial, name) && form.elements[name];
      if (!field || field.value !== initial[name]) continue;
      if (!field.options || [...field.options].some((each) => each.value === value)) field.value = value;
    }
    form.addEventListener("input", () => {
      setInAddress(changed());
      show(choices(), changed().length > 0);
    });
    form.addEventListener("submit", (event) => event.preventDefault());
    return changed().length ? show(choices(), true) : undefined;
  }

  async function setUpListing(form) {
    const listing = JSON.parse(form.dataset.listing);
    const [filtered, unfiltered] = form.parentElement.querySelectorAll(".pv-filtered, .pv-unfiltered");
    const [list, more] = filtered.children;
    const count = form.querySelector("output");
    const address = () => new URLSearchParams(location.search);
    const tagsOf = (rows) => rows.flatMap((row) => row.tags);
    let loading, chosen, latest;

    async function load() {
      const rows = await (loading ??= fetchRows(listing).catch(() => undefined));
      if (rows) offerTags(form.elements.tag, tagsOf(rows));
      else loading = undefined;
      return rows;
    }

    function showUpTo(total) {
      list.append(...chosen.slice(list.children.length, total).map((row) => row.element));
      more.hidden = list.children.length === chosen.length;
    }

    async function show(choices, isFiltered) {
      latest = choices;
      const rows = await load();
      if (choices !== latest) return;
      if (!rows) {
        count.value = listing.failed;
        return;
      }
      const matching = rows.filter((row) => matches(row, choices));
      chosen = sorted(matching, choices.sort, form.elements.sort.options[0].value);
      list.replaceChildren();
      showUpTo(Number(address().get("shown")) || BATCH);
      [filtered.hidden, unfiltered.hidden] = [!isFiltered, isFiltered];
      const tally = listing.matches.replace("{count}", chosen.length).replace("{total}", rows.length);
      count.value = isFiltered ? tally : "";
    }

    // Back must find the list as long as it was, and at the same place.
    more.addEventListener("click", () => {
      showUpTo(list.children.length + BATCH);
      setInAddress({ ...Object.fromEntries(address()), shown: list.children.length });
    });
    list.addEventListener("click", () => history.replaceState({ ...history.state, listTop: scrollY }, ""));
    for (const event of ["pointerenter", "focusin"]) form.addEventListener(event, load, { once: true });

    const asked = fold(address().get("tag") ?? "");
    offerTags(form.elements.tag, [...tagsOf(readRows(document, location.href)), asked].filter(Boolean));
    form.elements.tag.value = asked;
    await watch(form, show);
    if (!filtered.hidden && history.state?.listTop) scrollTo(0, history.state.listTop);
  }

  function setUpTags(form) {
    const list = form.parentElement.querySelector(".pv-tags");
    const byName = [...list.children];
    const uses = (item) => Number(item.querySelector("small").textContent);
    const byUse = [...byName].sort((a, b) => uses(b) - uses(a));
    watch(form, ({ filter, sort }) => {
      const isMatch = (item) => fold(item.firstChild.firstChild.data).includes(fold(filter.trim()));
      list.replaceChildren(...(sort === "count" ? byUse : byName).filter(isMatch));
    });
  }

  function setUp() {
    document.querySelectorAll(".pv-toolbar[data-listing]").forEach(setUpListing);
    document.querySelectorAll(".pv-toolbar[data-tags]").forEach(setUpTags);
  }

  // With Material's instant navigation, pages change without a reload.
  window.document$ ? document$.subscribe(setUp) : setUp();
})();
