// Runs on every page, and takes all of the reader's input. What searches is loaded on first use.
{
  const dialog = document.querySelector(".pv-search");
  const form = dialog.querySelector("form");
  const STEPS = { ArrowDown: 1, ArrowUp: -1 };
  let loading, queue;

  /** Input acts in the order given, however late the module or an answer arrives. */
  const inTurn = (act) => {
    loading ??= import("./dialog.js").then(({ SearchDialog }) => new SearchDialog(dialog));
    queue = Promise.all([loading, queue])
      .then(([search]) => act(search))
      .catch(() => {
        dialog.dataset.state = "failed";
        dialog.querySelector("[role=status]").textContent = dialog.dataset.failure;
      });
  };

  const ask = () => {
    const question = Object.fromEntries(new FormData(form));
    inTurn((search) => search.ask(question));
  };

  const open = () => {
    if (!dialog.open) dialog.showModal();
    form.query.select();
    ask();
  };

  const isShortcut = (event) => {
    if (event.ctrlKey || event.metaKey) return event.key === "k";
    const [target] = event.composedPath();
    const isField = target.isContentEditable || target.matches?.("input, textarea, select");
    // A dialog that has just closed keeps the focus until the next frame.
    const isTyping = isField && (dialog.open || !dialog.contains(target));
    return !isTyping && !event.altKey && ["/", "s"].includes(event.key);
  };

  addEventListener("click", ({ target }) => target.closest?.("[data-pensieve-search]") && open());
  addEventListener("keydown", (event) => {
    if (!isShortcut(event)) return;
    event.preventDefault();
    open();
  });
  form.addEventListener("input", (event) => event.isComposing || ask());
  form.addEventListener("compositionend", ask);
  form.query.addEventListener("keydown", (event) => {
    if (event.isComposing || !(event.key in STEPS)) return;
    event.preventDefault();
    inTurn((search) => search.move(STEPS[event.key]));
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    inTurn((search) => search.follow());
  });
  dialog.addEventListener("click", ({ target, ctrlKey, metaKey }) => {
    const isLeaving = target.closest("a") && !ctrlKey && !metaKey;
    if (isLeaving || target === dialog || target.closest("[data-close]")) dialog.close();
  });
  // Material's own shortcuts would turn the page behind the dialog.
  dialog.addEventListener("keydown", (event) => isShortcut(event) || event.stopPropagation());

  form.query.value = new URLSearchParams(location.search).get("q") ?? "";
  // A button that has the focus without its ring was clicked before this script arrived.
  const wasClicked = document.querySelector("[data-pensieve-search]:focus:not(:focus-visible)");
  if (form.query.value || wasClicked) open();
}
