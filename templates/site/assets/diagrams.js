// Draws Mermaid diagrams. Only a page that has one loads the library; without it the source shows.
// A diagram can name outside pictures and styles, so it is made and shown in frames that fetch none.
(() => {
  const POLICY = "default-src data: 'unsafe-inline'; script-src * file: 'unsafe-eval'";
  const HEAD = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <base target="_top"><style>body { margin: 0 } body > svg { display: block; max-width: none !important }</style>`;
  const SMALLEST_SCALE = 0.7; // Keeps labels above 11 pixels. A wider diagram scrolls.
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
    Object.assign(diagram.dataset, { width, height });
    diagram.style.width = `${width}px`;
    diagram.style.minWidth = `${width * SMALLEST_SCALE}px`;
    diagram.style.aspectRatio = width / height;
    // A frame keeps taps to itself, which only a diagram with links needs.
    diagram.toggleAttribute("data-links", /<a\s/.test(svg));
    return diagram;
  }

  /** The diagram in a strip that scrolls, and the button on which note.js enlarges it. */
  function viewOf(diagram) {
    const strip = Object.assign(document.createElement("div"), { tabIndex: 0 });
    strip.append(diagram);
    const textContent = document.querySelector("[data-enlarge]")?.dataset.enlarge;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent });
    return textContent ? [strip, button] : [strip];
  }

  async function draw() {
    const body = document.querySelector("[data-mermaid]");
    const mermaid = body && (await (library ??= load(body.dataset)));
    if (!mermaid) return;
    mermaid.initialize({
      startOnLoad: false,
      securityLevel: "strict",
      suppressErrorRendering: true,
      // Authors pick their colours for a light page, so the dark theme puts one behind the diagram.
      theme: "neutral",
    });
    for (const holder of body.querySelectorAll(".pv-mermaid")) {
      const block = holder.querySelector("pre");
      const source = block.querySelector("code").textContent;
      try {
        const { svg } = await mermaid.render(`pv-diagram-${drawn++}`, source);
        holder.replaceChildren(block, ...viewOf(diagramOf(svg, source)));
      } catch {
        // One that cannot be drawn shows its source.
      }
    }
  }

  window.document$ ? document$.subscribe(draw) : draw();
})();
