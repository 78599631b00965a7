// Filters the tree of files. A path that has no page of its own leaves the folders that hold it.
(() => {
  const fold = (text) => text.normalize("NFC").toLowerCase();

  function setUpTree(form) {
    const { filter } = form.elements;
    const notice = form.querySelector("output");
    const items = [...form.nextElementSibling.querySelectorAll("li")].reverse(); // Files first.

    function show() {
      const typed = fold(filter.value).trim().replaceAll("\\", "/").replace(/^\.\/|:\d+$/g, "");
      for (const item of items) {
        const path = fold(item.dataset.path);
        const holdsMatch = Boolean(item.querySelector("li:not([hidden])"));
        item.hidden = !(holdsMatch || path.includes(typed) || typed.startsWith(`${path}/`));
        if (typed && holdsMatch) item.querySelector("details").open = true;
      }
      notice.value = items.every((item) => item.hidden) ? notice.dataset.none : "";
    }

    form.addEventListener("input", show);
    form.addEventListener("submit", (event) => event.preventDefault());
    if (filter.value) show();
  }

  const setUp = () => document.querySelectorAll(".pv-toolbar[data-tree]").forEach(setUpTree);
  window.document$ ? document$.subscribe(setUp) : setUp();
})();
