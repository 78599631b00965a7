// Shows the start of a note while its link is under the pointer or has the keyboard's focus.
(() => {
  const OPEN_AFTER = 300;
  const CLOSE_AFTER = 150;
  const BLOCKS = 8;
  const pages = new Map();
  let link, card, timer;

  function load(href) {
    const url = href.split("#")[0];
    if (!pages.has(url)) {
      const parse = (text) => new DOMParser().parseFromString(text, "text/html");
      // Without a preview the link still works, so a failure is not worth a message.
      pages.set(url, fetch(url).then((response) => response.text()).then(parse, () => null));
    }
    return pages.get(url);
  }

  function firstBlocks(page, hash) {
    const body = page.querySelector("[data-pensieve-body]");
    const named = hash && page.getElementById(decodeURIComponent(hash.slice(1)));
    const blocks = [];
    let block = named && body.contains(named) ? named : body.firstElementChild;
    for (; block && blocks.length < BLOCKS; block = block.nextElementSibling) blocks.push(block);
    return blocks;
  }

  function build(page, target) {
    const head = page.querySelector(".pv-note-head");
    const preview = page.createElement("div");
    const title = page.createElement("strong");
    const text = page.createElement("div");
    title.textContent = head.querySelector("h1").textContent;
    text.className = "pv-body";
    text.dataset.layer = head.dataset.layer;
    text.append(...firstBlocks(page, target.hash).map((block) => block.cloneNode(true)));
    preview.append(head.querySelector(".pv-kicker").cloneNode(true), title, text);

    // The copy is for reading only, and its addresses are relative to the other page.
    for (const each of preview.querySelectorAll("audio, video, template")) each.remove();
    for (const each of preview.querySelectorAll("a")) each.removeAttribute("href");
    for (const each of preview.querySelectorAll("[id]")) each.removeAttribute("id");
    for (const each of preview.querySelectorAll("img[src]")) {
      each.src = new URL(each.getAttribute("src"), target.href);
    }
    preview.id = "pv-preview";
    preview.className = "pv-preview md-typeset";
    preview.setAttribute("role", "tooltip");
    return preview;
  }

  function place() {
    const anchor = link.getBoundingClientRect();
    const { width, height } = card.getBoundingClientRect();
    const fitsBelow = anchor.bottom + height + 12 < innerHeight;
    card.style.top = `${fitsBelow ? anchor.bottom + 6 : Math.max(anchor.top - height - 6, 6)}px`;
    card.style.left = `${Math.max(Math.min(anchor.left, innerWidth - width - 20), 8)}px`;
  }

  async function open(target) {
    const page = await load(target.href);
    if (target !== link || card || !page?.querySelector(".pv-note-head")) return;
    card = document.body.appendChild(build(page, target));
    link.setAttribute("aria-describedby", card.id);
    place();
  }

  function close() {
    clearTimeout(timer);
    card?.remove();
    link?.removeAttribute("aria-describedby");
    link = card = undefined;
  }

  function arrive(event) {
    if (event.pointerType === "touch" || location.protocol === "file:") return;
    const target = event.target.closest("a.pv-link[href]");
    if (card && (target === link || card.contains(event.target))) {
      clearTimeout(timer);
    } else if (target instanceof HTMLAnchorElement) {
      close();
      link = target;
      timer = setTimeout(() => open(target), OPEN_AFTER);
    }
  }

  function leave(event) {
    if (!link?.contains(event.target) && !card?.contains(event.target)) return;
    clearTimeout(timer);
    timer = setTimeout(close, CLOSE_AFTER);
  }

  document.addEventListener("pointerover", arrive);
  document.addEventListener("focusin", arrive);
  document.addEventListener("pointerout", leave);
  document.addEventListener("focusout", leave);
  document.addEventListener("click", (event) => card?.contains(event.target) || close());
  document.addEventListener("keydown", (event) => event.key === "Escape" && close());
  document.addEventListener("scroll", () => card && place(), { passive: true });

  const reachedEarly = document.querySelector("a.pv-link:focus-visible");
  if (reachedEarly) arrive({ target: reachedEarly });
})();
