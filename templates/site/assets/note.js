// A note's text: its contents, a link on each heading, and pictures and diagrams that enlarge on a tap.
(() => {
  const SMALLEST_PICTURE = 100; // Pixels of width. Anything narrower is an icon or a badge.
  const MOST_GROWTH = 2; // Beyond this, enlarging only blurs a picture.
  const MARGIN = 32;
  const FEWEST_IN_CONTENTS = 3;

  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  // Only a page with a picture or a diagram has these words.
  const words = () => document.querySelector("[data-pensieve-body] > [data-enlarge]")?.dataset;

  function linkHeadings(body) {
    for (const heading of body.querySelectorAll(":is(h1, h2, h3, h4, h5, h6)[id]")) {
      if (heading.querySelector(".headerlink")) continue;
      const link = create("a", { className: "headerlink", title: heading.textContent });
      link.href = `#${encodeURIComponent(heading.id)}`;
      heading.append(link);
    }
  }

  /** On a narrow screen, Material shows the contents only of the pages in its navigation. */
  function addContents(body) {
    const beside = document.querySelector(".md-sidebar--secondary .md-nav--secondary");
    if (!beside || document.querySelector(".pv-contents")) return;
    if (beside.querySelectorAll("a").length < FEWEST_IN_CONTENTS) return;
    const copyOf = (nav) => {
      const list = create("ul");
      for (const item of nav.querySelectorAll(":scope > ul > li")) {
        const [{ hash, textContent }, below] = item.children;
        const copy = list.appendChild(create("li"));
        copy.append(create("a", { href: hash, textContent: textContent.trim() }));
        if (below) copy.append(copyOf(below));
      }
      return list;
    };
    const contents = create("details", { className: "pv-contents" });
    contents.append(create("summary", { textContent: beside.ariaLabel }), copyOf(beside));
    body.before(contents);
  }

  function offerPicture(image) {
    if (image.naturalWidth < SMALLEST_PICTURE) return;
    image.classList.add("pv-enlarges");
    image.tabIndex = 0;
    image.title ||= words().enlarge;
  }

  /** At its own size, or as large as the window allows if that is more. The rest scrolls. */
  function enlarge(copy, width, height) {
    const fitting = Math.min((innerWidth - MARGIN) / width, (innerHeight - MARGIN) / height);
    const scale = Math.min(Math.max(fitting, 1), MOST_GROWTH);
    copy.style.cssText = `width: ${width * scale}px; height: ${height * scale}px`;
    const close = create("button", { type: "button", textContent: words().close });
    const view = create("div", { tabIndex: 0 });
    const dialog = create("dialog", { className: "pv-enlarged", ariaLabel: words().enlarge });
    view.append(copy);
    dialog.append(close, view);
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.appendChild(dialog).showModal();
  }

  function activate({ target }) {
    if (target.matches("img.pv-enlarges")) {
      const copy = create("img", { src: target.src, alt: target.alt });
      enlarge(copy, target.naturalWidth, target.naturalHeight);
    }
    const diagram = target.closest(".pv-mermaid")?.querySelector(".pv-diagram");
    if (diagram && words()) enlarge(diagram.cloneNode(), diagram.dataset.width, diagram.dataset.height);
  }

  function start() {
    const body = document.querySelector("[data-pensieve-body]");
    if (!body) return;
    addContents(body);
    linkHeadings(body);
    if (!words()) return;
    for (const image of body.querySelectorAll("img:not(a img, .pv-icon)")) {
      if (image.complete) offerPicture(image);
      else image.addEventListener("load", () => offerPicture(image));
    }
  }

  /** A link may lead to a place inside a folded callout. */
  function unfoldTarget() {
    const target = document.querySelector("[data-pensieve-body] :target");
    for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
      fold.open = true;
    }
  }

  document.addEventListener("click", activate);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("img.pv-enlarges")) return;
    event.preventDefault(); // Or the key would go on to press the dialog's button.
    activate(event);
  });
  addEventListener("load", unfoldTarget);
  addEventListener("hashchange", unfoldTarget);
  window.document$ ? document$.subscribe(start) : start();
})();
