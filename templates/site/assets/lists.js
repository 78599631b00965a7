// Filters and sorts an index. The page holds only its own rows; the rest is fetched on first use.
(() => {
  const BATCH = 100;
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const fold = (text) => text.normalize("NFC").toLowerCase();

  function element(name, attributes, ...children) {
    const made = document.createElement(name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  }

  // The same markup as the macro `rows` in parts.html.
  function row(entry, { root, day, words }) {
    const link = (note, classes) =>
      element("a", { class: classes, href: root + note.url, "data-layer": note.layer }, note.title);
    const mark = (name) => element("span", { class: "pv-badge", "data-mark": name }, words[name]);
    const successor = (note) => element("p", {}, `${words.superseded_by} `, link(note, "pv-link pv-dot"));
    const date = entry[day] && (day === "due" ? `${words.due} ` : "") + entry[day];
    const head = [link(entry, "pv-link"), ...entry.marks.map(mark), element("time", {}, date)];
    const tags = entry.tags.flatMap((tag) => [" ", element("span", {}, `#${tag}`)]);
    const foot = [element("b", {}, words[entry.layer]), ...tags];
    return element(
      "li",
      { class: "pv-row", "data-layer": entry.layer },
      element("div", { class: "pv-row-head" }, ...head),
      element("p", {}, entry.summary),
      ...entry.successors.map(successor),
      element("div", { class: "pv-row-foot" }, ...foot),
    );
  }

  async function fetchEntries({ lists, layers, tag, queue }) {
    const read = async (layer) => (await fetch(`${lists}${layer}.json`)).json();
    const all = (await Promise.all(layers.map(read))).flat();
    return all
      .filter((entry) => !queue || entry.queued)
      .filter((entry) => !tag || entry.tags.some((each) => fold(each) === fold(tag)))
      .map((entry) => ({ ...entry, text: fold(`${entry.title} ${entry.summary} #${entry.tags.join(" #")}`) }));
  }

  function choose(entries, { filter, status, sort }, day) {
    const terms = fold(filter).split(/\s+/);
    const hasStatus = ({ marks }) => (status === "active" ? !marks.length : marks.includes(status));
    const order = {
      newest: (a, b) => b[day].localeCompare(a[day]),
      oldest: (a, b) => a[day].localeCompare(b[day]),
      title: (a, b) => collator.compare(a.title, b.title),
      links: (a, b) => b.linked - a.linked,
    };
    return entries
      .filter((entry) => (!status || hasStatus(entry)) && terms.every((term) => entry.text.includes(term)))
      .sort(order[sort]);
  }

  /** Keeps the form's choices in the address, and calls `show` with them, typed early or late. */
  function watch(form, show) {
    const initial = { filter: "", status: "", sort: form.elements.sort.options[0].value };
    const choices = () => Object.fromEntries(new FormData(form));
    const changed = () => Object.entries(choices()).filter(([name, value]) => value !== initial[name]);

    function update() {
      const query = new URLSearchParams(changed()).toString();
      history.replaceState(history.state, "", query ? `?${query}` : location.pathname);
      show(choices(), Boolean(query));
    }

    for (const [name, value] of new URLSearchParams(location.search)) {
      const field = Object.hasOwn(initial, name) && form.elements[name];
      if (!field || field.value !== initial[name]) continue;
      if (!field.options || [...field.options].some((each) => each.value === value)) field.value = value;
    }
    form.addEventListener("input", update);
    form.addEventListener("submit", (event) => event.preventDefault());
    if (changed().length) update();
  }

  function setUpListing(form) {
    const listing = JSON.parse(form.dataset.listing);
    const [filtered, unfiltered] = form.parentElement.querySelectorAll(".pv-filtered, .pv-unfiltered");
    const [list, more] = filtered.children;
    const count = form.querySelector("output");
    let loading, chosen, latest;

    function showMore() {
      const shown = list.children.length;
      list.append(...chosen.slice(shown, shown + BATCH).map((entry) => row(entry, listing)));
      more.hidden = list.children.length === chosen.length;
    }

    more.addEventListener("click", showMore);
    watch(form, async (choices, isFiltered) => {
      latest = choices;
      const entries = await (loading ??= fetchEntries(listing).catch(() => undefined));
      if (choices !== latest) return;
      if (!entries) {
        loading = undefined;
        count.value = listing.words.load_failed;
        return;
      }
      chosen = choose(entries, choices, listing.day);
      list.replaceChildren();
      showMore();
      [filtered.hidden, unfiltered.hidden] = [!isFiltered, isFiltered];
      const matches = listing.words.matches.replace("{count}", chosen.length).replace("{total}", entries.length);
      count.value = isFiltered ? matches : "";
    });
  }

  function setUpTags(form) {
    const list = form.parentElement.querySelector(".pv-tags");
    const byName = [...list.children];
    const uses = (item) => Number(item.querySelector("small").textContent);
    const byUse = [...byName].sort((a, b) => uses(b) - uses(a));
    watch(form, ({ filter, sort }) => {
      const matches = (item) => fold(item.firstChild.firstChild.data).includes(fold(filter.trim()));
      list.replaceChildren(...(sort === "count" ? byUse : byName).filter(matches));
    });
  }

  function setUp() {
    document.querySelectorAll(".pv-toolbar[data-listing]").forEach(setUpListing);
    document.querySelectorAll(".pv-toolbar[data-tags]").forEach(setUpTags);
  }

  // With Material's instant navigation, pages change without a reload.
  window.document$ ? document$.subscribe(setUp) : setUp();
})();
