// Runs on every page, and takes all of the reader's input. What searches is loaded on first use.
{
  const dialog = document.querySelector(".pv-search");
  const form = dialog.querySelector("form");
  const status = dialog.querySelector("[role=status]");
  const list = dialog.querySelector("[role=listbox]");
  const words = JSON.parse(dialog.dataset.words);
  const STEPS = { ArrowDown: 1, ArrowUp: -1 };
  let loading, queue;

  /** Input acts in the order given, however late the module or an answer arrives. */
  const inTurn = (act) => {
    loading ??= import("./dialog.js").then(({ SearchDialog }) => new SearchDialog(dialog, words));
    queue = Promise.all([loading, queue])
      .then(([search]) => act(search))
      .catch(() => {
        dialog.dataset.state = "failed";
        status.textContent = words.search_failed;
      });
  };

  const ask = () => {
    const question = Object.fromEntries(new FormData(form));
    dialog.dataset.state = "searching";
    if (list.hidden && question.query) status.textContent = words.search_loading;
    inTurn((search) => search.ask(question));
  };

  const open = () => {
    if (!dialog.open) dialog.showModal();
    form.query.select();
    inTurn((search) => search.forget());
    ask();
  };

  /** Keeps the search in this page's entry of the history, for when the reader comes back. */
  const remember = (row) => {
    const question = Object.fromEntries(new FormData(form));
    const pensieveSearch = { ...question, place: [...list.children].indexOf(row) };
    history.replaceState({ ...history.state, pensieveSearch }, "");
  };

  const resume = () => {
    const { pensieveSearch, ...others } = history.state ?? {};
    if (!pensieveSearch) return false;
    history.replaceState(others, "");
    const { query, layer, tag, place } = pensieveSearch;
    form.query.value = query;
    form.layer.value = layer;
    if (tag) form.tag.add(new Option(tag.slice(1), tag, false, true));
    open();
    inTurn((search) => search.move(place));
    return true;
  };

  /** A result's address says which words to mark. They are no part of the page's own address. */
  const showWhatMatched = () => {
    const address = new URL(location);
    const spelled = address.searchParams.get("mark");
    if (!spelled) return;
    address.searchParams.delete("mark");
    history.replaceState(history.state, "", address);
    import("./landing.js").then(({ land }) => land(spelled));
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
  // Wherever the focus is. Left and right still choose a layer, and Space or Alt+Down opens the tags.
  dialog.addEventListener("keydown", (event) => {
    if (event.isComposing || event.altKey) return;
    if (event.key in STEPS) {
      event.preventDefault();
      inTurn((search) => search.move(STEPS[event.key]));
    } else if (event.key === "Enter" && !event.target.matches("a, button, [name=query]")) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    inTurn((search) => search.follow());
  });
  dialog.addEventListener("click", ({ target, ctrlKey, metaKey }) => {
    const isLeaving = target.closest("a") && !ctrlKey && !metaKey;
    if (isLeaving) remember(target.closest("a"));
    if (isLeaving || target === dialog || target.closest("[data-close]")) dialog.close();
  });
  // Material's own shortcuts would turn the page behind the dialog.
  dialog.addEventListener("keydown", (event) => isShortcut(event) || event.stopPropagation());

  addEventListener("pageshow", ({ persisted }) => persisted && resume());

  showWhatMatched();
  form.query.value = new URLSearchParams(location.search).get("q") ?? "";
  // A button that has the focus without its ring was clicked before this script arrived.
  const wasClicked = document.querySelector("[data-pensieve-search]:focus:not(:focus-visible)");
  if (!resume() && (form.query.value || wasClicked)) open();
}
