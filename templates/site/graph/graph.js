// <pensieve-graph>: the interactive graph. `data-state` becomes "ready" once it is drawn.

import { addressOf, readAddress } from "./choices.js";
import { Look } from "./look.js";
import { Model } from "./model.js";
import { Panel } from "./panel.js";
import { Stage } from "./stage.js";

// Right, down and zoom, for `Stage.nudge`.
const MOVES = {
  ArrowLeft: [-0.15, 0, 1],
  ArrowRight: [0.15, 0, 1],
  ArrowUp: [0, -0.15, 1],
  ArrowDown: [0, 0.15, 1],
  "+": [0, 0, 1.5],
  "=": [0, 0, 1.5],
  "-": [0, 0, 1 / 1.5],
};

let library;
const loadLibrary = () =>
  (library ??= new Promise((onload, onerror) => {
    const src = new URL("vis-network.min.js", import.meta.url);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));

class GraphElement extends HTMLElement {
  #model;
  #stage;
  #panel;
  #choices;
  #leaving;

  async connectedCallback() {
    this.#leaving = new AbortController();
    this.dataset.state = "loading";
    let data;
    try {
      [data] = await Promise.all([fetch(this.dataset.src).then((r) => r.json()), loadLibrary()]);
    } catch {
      this.dataset.state = "failed";
      return;
    }
    if (!this.isConnected) return;
    const canvas = this.querySelector("[data-canvas]");
    this.#model = new Model(data);
    this.#stage = new Stage(canvas, this.#model, data.options);
    this.#panel = new Panel(this.querySelector("form"), this.#model, {
      choose: (changes) => this.#choose(changes),
      spotlight: (node) => this.#stage.spotlight(node),
      urlOf: (node) => this.#urlOf(node),
    });
    this.#show(readAddress());
    this.#listenToReader(canvas);
    this.#listenToPage(canvas);
    this.dataset.state = "ready";
  }

  disconnectedCallback() {
    this.#leaving.abort();
    this.#stage?.destroy();
  }

  /** Where a note is drawn, in the coordinates of pointer events. */
  pointOf(key) {
    return this.#stage.pointOf(this.#model.byKey.get(key));
  }

  #listenToReader(canvas) {
    const on = (type, handle) => this.#stage.addEventListener(type, ({ detail }) => handle(detail));
    const focusOn = (node) => node && this.#choose({ focus: node.key });
    on("point", ({ node, point }) => this.#pointAt(node, point));
    on("hold", ({ node }) => focusOn(node));
    on("pick", ({ node, source }) => {
      if (source.shiftKey || !node?.url) focusOn(node);
      else if (source.ctrlKey || source.metaKey) open(this.#urlOf(node));
      else location.assign(this.#urlOf(node));
    });
    on("moved", () => {
      this.#choices.camera = this.#stage.camera;
      history.replaceState(history.state, "", addressOf(this.#choices));
      this.#panel.showInView(this.#stage.nodesInView);
    });
    const press = (key) => (key === "0" ? this.#choose({}) : this.#stage.nudge(...MOVES[key]));
    canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (!(event.key in MOVES) && event.key !== "0") return;
      event.preventDefault();
      press(event.key);
    });
    for (const button of this.querySelectorAll("[data-key]")) {
      button.addEventListener("click", () => press(button.dataset.key));
    }
  }

  #listenToPage(canvas) {
    const { signal } = this.#leaving;
    addEventListener("popstate", () => this.#show(readAddress()), { signal });
    const theme = new MutationObserver(() => this.#show(this.#choices));
    theme.observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
    const sizeOf = () => `${canvas.clientWidth} ${canvas.clientHeight}`;
    let size = sizeOf();
    const resizing = new ResizeObserver(() => {
      if (size !== sizeOf()) this.#show(this.#choices);
      size = sizeOf();
    });
    resizing.observe(canvas);
    signal.addEventListener("abort", () => [theme, resizing].forEach((each) => each.disconnect()));
  }

  /** A new focus is a step that the Back button undoes. */
  #choose(changes) {
    const choices = { ...this.#choices, ...changes, camera: undefined };
    const record = choices.focus === this.#choices.focus ? "replaceState" : "pushState";
    history[record](history.state, "", addressOf(choices));
    this.#show(choices);
  }

  #show(choices) {
    this.#choices = choices;
    const scene = this.#model.scene(choices);
    this.#panel.show(choices, scene);
    this.#stage.show(scene, new Look(this, "changes" in this.dataset), choices.camera);
    this.#panel.showInView(this.#stage.nodesInView);
    this.#pointAt(undefined);
  }

  #pointAt(node, point) {
    this.#stage.spotlight(node);
    this.toggleAttribute("data-pointing", Boolean(node));
    if (!node) return;
    const tip = this.querySelector("[data-tip]");
    const words = JSON.parse(this.dataset.words);
    const facts = [node.layer, node.state, node.change].filter(Boolean).map((name) => words[name]);
    tip.querySelector("strong").textContent = node.title;
    tip.querySelector("small").textContent = [...facts, ...(node.tags ?? [])].join(" · ");
    tip.dataset.layer = node.layer;
    // It stays in a corner, away from the pointer and so from most of the node's neighbours.
    tip.dataset.tip = point.y < tip.parentElement.clientHeight / 4 ? "bottom" : "top";
  }

  #urlOf(node) {
    return new URL(`./${node.url}`, new URL(this.dataset.root, location));
  }
}

customElements.define("pensieve-graph", GraphElement);
