// Draws Mermaid diagrams. Only a page that has one loads the library; without it the source shows.
(() => {
  let library;
  let drawn = 0;

  function load({ mermaid: address, root }) {
    return new Promise((resolve) => {
      const script = document.createElement("script");
      script.src = new URL(address, new URL(root, location.href));
      script.onload = () => resolve(window.mermaid);
      // Without the library, `window.mermaid` may be a heading of that name.
      script.onerror = () => resolve(undefined);
      document.head.append(script);
    });
  }

  async function draw() {
    const body = document.querySelector("[data-mermaid]");
    const mermaid = body && (await (library ??= load(body.dataset)));
    if (!mermaid) return;
    mermaid.initialize({
      startOnLoad: false,
      securityLevel: "strict",
      suppressErrorRendering: true,
      // A diagram's labels are a note's text, and must no more fetch a picture than the rest of it.
      htmlLabels: false,
      flowchart: { htmlLabels: false },
      secure: [...mermaid.mermaidAPI.defaultConfig.secure, "htmlLabels", "themeCSS"],
      theme: document.body.dataset.mdColorScheme === "slate" ? "dark" : "neutral",
    });
    for (const holder of body.querySelectorAll(".pv-mermaid")) {
      const source = holder.querySelector("pre");
      const code = source.querySelector("code").textContent;
      if (!(await mermaid.parse(code, { suppressErrors: true }))) continue;
      const diagram = document.createElement("div");
      diagram.className = "pv-diagram";
      diagram.innerHTML = (await mermaid.render(`pv-diagram-${drawn++}`, code)).svg;
      source.style.display = "none";
      holder.replaceChildren(source, diagram);
    }
  }

  new MutationObserver(draw).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
  window.document$ ? document$.subscribe(draw) : draw();
})();
