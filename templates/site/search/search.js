// Runs on every page, and only opens the dialog. What searches is loaded on first use.
{
  const dialog = document.querySelector(".pv-search");
  const form = dialog.querySelector("form");

  let loading;
  const load = () => (loading ??= import("./dialog.js").then((m) => new m.SearchDialog(dialog)));

  const open = () => {
    if (!dialog.open) dialog.showModal();
    form.query.select();
    load().then(
      (search) => search.refresh(),
      () => {
        dialog.dataset.state = "failed";
        dialog.querySelector("[role=status]").textContent = dialog.dataset.failure;
      },
    );
  };

  const isShortcut = (event) => {
    if (event.ctrlKey || event.metaKey) return event.key === "k";
    const [target] = event.composedPath();
    const isTyping = target.isContentEditable || target.matches?.("input, textarea, select");
    return !isTyping && !event.altKey && ["/", "s"].includes(event.key);
  };

  addEventListener("click", ({ target }) => target.closest?.("[data-pensieve-search]") && open());
  addEventListener("keydown", (event) => {
    if (!isShortcut(event)) return;
    event.preventDefault();
    open();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    (await load()).follow();
  });
  dialog.addEventListener("click", ({ target, ctrlKey, metaKey }) => {
    const isLeaving = target.closest("a") && !ctrlKey && !metaKey;
    if (isLeaving || target === dialog || target.closest("[data-close]")) dialog.close();
  });
  // Material's own shortcuts would turn the page behind the dialog.
  dialog.addEventListener("keydown", (event) => event.key === "k" || event.stopPropagation());

  form.query.value = new URLSearchParams(location.search).get("q") ?? "";
  if (form.query.value) open();
}
