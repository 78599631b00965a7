// The canvas. vis-network moves the camera and draws the foreground: the most linked nodes in
// view, with their typed arrows. It slows down past a few hundred, so the rest is a backdrop.

import { watchGestures } from "./gestures.js";
import { paintLabels } from "./labels.js";
import { contains, paintBackdrop, paintSpotlight } from "./paint.js";

const MAX_NODES = 160;
const MAX_EDGES = 260;
const MAX_FIT_SCALE = 1.3;
const SETTLE = 120; // Milliseconds without movement, after which the foreground is chosen again.

export class Stage extends EventTarget {
  #element;
  #model;
  #network;
  #data = { nodes: new vis.DataSet(), edges: new vis.DataSet() };
  #foreground = { nodes: new Set(), edges: new Set() };
  #labels = [];
  #scene;
  #look;
  #spotlit;
  #timer;

  /** Dispatches "moved", and "point", "pick" and "hold", whose detail has a `node` or none. */
  constructor(element, model, options) {
    super();
    this.#element = element;
    this.#model = model;
    const network = new vis.Network(element, this.#data, { ...options, autoResize: false });
    this.#network = network;
    network.on("beforeDrawing", (context) => this.#paintBelow(context));
    network.on("afterDrawing", (context) => this.#paintAbove(context));
    network.on("zoom", () => this.#moved());
    network.on("dragEnd", () => this.#moved());
    watchGestures(element, network, (...gesture) => this.#emit(...gesture));
    element.querySelector(".vis-network").removeAttribute("tabindex");
  }

  get camera() {
    return { ...this.#network.getViewPosition(), scale: this.#network.getScale() };
  }

  get nodesInView() {
    const bounds = this.#bounds();
    return this.#scene.nodes.filter((node) => contains(bounds, this.#scene.places.get(node.id)));
  }

  /** Without a camera, all of the scene is in view. */
  show(scene, look, camera) {
    clearTimeout(this.#timer);
    [this.#scene, this.#look, this.#spotlit] = [undefined, look, undefined];
    this.#network.setSize(`${this.#element.clientWidth}px`, `${this.#element.clientHeight}px`);
    const { x, y, scale } = camera ?? this.#fitting(scene);
    this.#network.moveTo({ position: { x, y }, scale });
    this.#scene = scene;
    this.#chooseForeground();
  }

  /** Pans by a share of the view, and zooms by a factor. */
  nudge(right, down, zoom) {
    const { x, y, scale } = this.camera;
    const step = this.#element.clientHeight / scale;
    const position = { x: x + right * step, y: y + down * step };
    this.#network.moveTo({ position, scale: Math.min(Math.max(scale * zoom, 0.005), 10) });
    this.#moved();
  }

  spotlight(node) {
    const shown = this.#scene.places.has(node?.id) ? node : undefined;
    if (shown === this.#spotlit) return;
    this.#spotlit = shown;
    this.#network.redraw();
  }

  pointOf(node) {
    const { x, y } = this.#network.canvasToDOM(this.#scene.places.get(node.id));
    const { left, top } = this.#element.getBoundingClientRect();
    return { x: left + x, y: top + y };
  }

  destroy() {
    clearTimeout(this.#timer);
    this.#network.destroy();
  }

  #fitting({ places, discs }) {
    const shapes = discs.length ? discs : [...places.values()];
    const span = (axis) => {
      const ends = shapes.flatMap(({ [axis]: at, radius = 0 }) => [at - radius, at + radius]);
      const [low, high] = ends.length ? [Math.min(...ends), Math.max(...ends)] : [0, 0];
      return { middle: (low + high) / 2, length: high - low + 60 };
    };
    const [across, down] = [span("x"), span("y")];
    const { clientWidth: width, clientHeight: height } = this.#element;
    const scale = Math.min(width / across.length, height / down.length) * 0.96;
    return { x: across.middle, y: down.middle, scale: Math.min(scale, MAX_FIT_SCALE) || 1 };
  }

  #moved() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#chooseForeground();
      this.dispatchEvent(new Event("moved"));
    }, SETTLE);
  }

  #chooseForeground() {
    const { nodes: all, edges: links, places } = this.#scene;
    const nodes = all.length <= MAX_NODES ? all : this.nodesInView.slice(0, MAX_NODES);
    const ids = new Set(nodes.map((node) => node.id));
    const isLocal = (edge) => places.get(edge.from).cluster === places.get(edge.to).cluster;
    const between = links.filter((edge) => ids.has(edge.from) && ids.has(edge.to));
    const rank = (edge) => (edge.change ? 2 : Number(isLocal(edge)));
    const edges = between.sort((one, other) => rank(other) - rank(one)).slice(0, MAX_EDGES);
    this.#foreground = { nodes: new Set(nodes), edges: new Set(edges) };
    this.#data.edges.clear();
    this.#data.nodes.clear();
    this.#data.nodes.add(nodes.map((node) => this.#visNode(node)));
    this.#data.edges.add(edges.map((edge) => this.#visEdge(edge, rank(edge))));
    this.#network.redraw();
  }

  #visNode(node) {
    const { x, y } = this.#scene.places.get(node.id);
    const [colour, size] = [this.#look.ofNode(node), this.#radiusOf(node, this.camera.scale)];
    const background = node.state ? this.#look.colour("canvas") : colour;
    const borderWidth = node.state ? size / 2.5 : 0;
    return {
      id: node.id,
      x,
      y,
      size: size - borderWidth / 2,
      borderWidth,
      color: { background, border: colour },
    };
  }

  #visEdge(edge, rank) {
    const { scale } = this.camera;
    const dashes = this.#look.dashesOf(edge).map((length) => length / scale);
    const unit = scale > 1 ? 1 / scale : scale ** -0.6;
    return {
      id: edge.id,
      from: edge.from,
      to: edge.to,
      width: [1, 1.3, 2.4][rank] * unit,
      color: { color: this.#look.ofEdge(edge), opacity: [0.25, 0.85, 1][rank] },
      dashes: dashes.length ? dashes : false,
      arrows: {
        to: { enabled: this.#look.hasArrow(edge), scaleFactor: 0.55 * Math.min(unit, 1.4) },
      },
    };
  }

  /** Nodes grow and shrink more slowly than the distances between them, and never vanish. */
  #radiusOf(node, scale) {
    return node.radius * (scale > 1 ? scale ** -0.7 : Math.max(scale ** -0.3, 0.085 / scale));
  }

  #bounds() {
    const { clientWidth: x, clientHeight: y } = this.#element;
    const [start, end] = [
      { x: 0, y: 0 },
      { x, y },
    ].map((at) => this.#network.DOMtoCanvas(at));
    return { left: start.x, top: start.y, right: end.x, bottom: end.y };
  }

  #frame(context) {
    const { scale } = this.camera;
    const radiusOf = (node) => this.#radiusOf(node, scale);
    return {
      context,
      scene: this.#scene,
      look: this.#look,
      scale,
      bounds: this.#bounds(),
      radiusOf,
    };
  }

  #paintBelow(context) {
    if (this.#scene) paintBackdrop(this.#frame(context), this.#foreground);
  }

  #paintAbove(context) {
    if (!this.#scene) return;
    const frame = this.#frame(context);
    if (this.#spotlit) paintLabels(frame, paintSpotlight(frame, this.#spotlit, this.#model));
    else this.#labels = paintLabels(frame, this.#scene.nodes);
  }

  #emit(type, point, source) {
    this.dispatchEvent(
      new CustomEvent(type, { detail: { node: this.#nodeAt(point), point, source } }),
    );
  }

  #nodeAt(point) {
    const { x, y } = this.#network.DOMtoCanvas(point);
    const { scale } = this.camera;
    let [nearest, least] = [undefined, 6 / scale];
    for (const node of this.#scene.nodes) {
      const place = this.#scene.places.get(node.id);
      const gap = Math.hypot(place.x - x, place.y - y) - this.#radiusOf(node, scale);
      if (gap < least) [nearest, least] = [node, gap];
    }
    return nearest ?? this.#labels.find(({ box }) => contains(box, point))?.node;
  }
}
