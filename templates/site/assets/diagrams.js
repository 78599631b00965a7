// Draws Mermaid diagrams. Only a page that has one loads the library; without it the source shows.
// A diagram can name outside pictures and styles, so it is made and shown in frames that fetch none.
(() => {
  const POLICY = "default-src data: 'unsafe-inline'; script-src * file: 'unsafe-eval'";
  const HEAD = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <base target="_top"><style>body { margin: 0 } body > svg { display: block }</style>`;
  let library;
  let drawn = 0;

  function frame(className, html) {
    return Object.assign(document.createElement("iframe"), { className, srcdoc: HEAD + html });
  }

  /** Resolves to nothing if the library cannot be had. */
  function load({ mermaid: address, root }) {
    const src = new URL(address, new URL(root, location.href));
    const script = Object.assign(document.createElement("script"), { src });
    const workshop = document.body.appendChild(frame("pv-diagram-workshop", script.outerHTML));
    return new Promise((resolve) => (workshop.onload = () => resolve(workshop.contentWindow.mermaid)));
  }

  function diagramOf(svg, source) {
    const [, width, height] = svg.match(/viewBox="\S+ \S+ (\S+) ([^"]+)"/);
    const diagram = frame("pv-diagram", svg);
    diagram.sandbox = "allow-top-navigation-by-user-activation";
    diagram.title = source.split("\n")[0];
    Object.assign(diagram.style, { width: `${width}px`, aspectRatio: width / height });
    return diagram;
  }

  async function draw() {
    const body = document.querySelector("[data-mermaid]");
    const mermaid = body && (await (library ??= load(body.dataset)));
    if (!mermaid) return;
    mermaid.initialize({
      startOnLoad: false,
      securityLevel: "strict",
      suppressErrorRendering: true,
      theme: document.body.dataset.mdColorScheme === "slate" ? "dark" : "neutral",
    });
    for (const holder of body.querySelectorAll(".pv-mermaid")) {
      const block = holder.querySelector("pre");
      const source = block.querySelector("code").textContent;
      try {
        const { svg } = await mermaid.render(`pv-diagram-${drawn++}`, source);
        holder.replaceChildren(block, diagramOf(svg, source));
      } catch {
        // One that cannot be drawn shows its source.
      }
    }
  }

  new MutationObserver(draw).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
  window.document$ ? document$.subscribe(draw) : draw();
})();
