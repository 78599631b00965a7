// Colours and line styles. They come from CSS variables, so the canvas follows the site's theme.

const DASHES = { related: [6, 4], mentions: [1.5, 4] };

export class Look {
  #style;
  #values = new Map();

  /** With `showsChanges`, what did not change is grey. */
  constructor(element, showsChanges) {
    this.#style = getComputedStyle(element);
    this.showsChanges = showsChanges;
    this.font = this.#style.fontFamily;
  }

  colour(name) {
    if (!this.#values.has(name)) {
      this.#values.set(name, this.#style.getPropertyValue(`--pv-${name}`).trim());
    }
    return this.#values.get(name);
  }

  ofNode(node) {
    return this.colour(this.showsChanges ? (node.change ?? "unchanged") : node.layer);
  }

  ofEdge(edge) {
    return this.colour(this.showsChanges ? (edge.change ?? "unchanged") : edge.relation);
  }

  dashesOf(edge) {
    return DASHES[edge.relation] ?? [];
  }

  hasArrow(edge) {
    return edge.relation !== "related";
  }
}
