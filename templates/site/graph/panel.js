// The controls beside the canvas, and a list of notes that serves the keyboard as the canvas
// serves the pointer.

import { depthAsText, readDepth } from "./choices.js";

const ROWS_AT_A_TIME = 40;

const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

export class Panel {
  #form;
  #model;
  #urlOf;
  #nodeOfRow = new WeakMap();
  #inView = [];

  /** `actions` has `choose(changes)`, `spotlight(node)` and `urlOf(node)`. */
  constructor(form, model, { choose, spotlight, urlOf }) {
    [this.#form, this.#model, this.#urlOf] = [form, model, urlOf];
    const tags = [...new Set(model.nodes.flatMap((node) => node.tags ?? []))].sort();
    for (const tag of tags) form.tag.add(new Option(tag, tag));
    form.tag.hidden = !tags.length;

    const nodeAt = ({ target }) => this.#nodeOfRow.get(target.closest("li"));
    const focusOn = (node) => {
      form.find.value = "";
      choose({ focus: node.key });
    };
    form.addEventListener("change", ({ target }) => {
      if (target !== form.find) choose(this.#read());
    });
    form.find.addEventListener("input", () => {
      this.#list();
      spotlight(form.find.value.trim() ? this.#found()[0] : undefined);
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const [first] = form.find.value.trim() ? this.#found() : [];
      if (first) focusOn(first);
    });
    form.unfocus.addEventListener("click", () => {
      choose({ focus: "" });
      form.find.focus({ preventScroll: true });
    });
    const list = form.querySelector("ul");
    form.more.addEventListener("click", () => {
      const count = list.children.length;
      this.#list(count + ROWS_AT_A_TIME);
      list.children[count].querySelector("a[href], button").focus();
    });
    list.addEventListener("click", (event) => {
      if (!event.target.closest("button")) return;
      focusOn(nodeAt(event));
      form.unfocus.focus({ preventScroll: true });
    });
    for (const type of ["pointerover", "focusin"])
      list.addEventListener(type, (e) => spotlight(nodeAt(e)));
    for (const type of ["pointerleave", "focusout"]) list.addEventListener(type, () => spotlight());
  }

  show(choices, scene) {
    const form = this.#form;
    for (const box of form.layer) box.checked = !choices.hiddenLayers.has(box.value);
    for (const box of form.relation) box.checked = !choices.hiddenRelations.has(box.value);
    form.tag.value = choices.tag;
    form.depth.value = depthAsText(choices.depth);
    form.direction.value = choices.direction;
    form.focused.hidden = !scene.focus;
    if (scene.focus) this.#link(form.focused.querySelector("a"), scene.focus);
    const status = form.querySelector("[role=status]");
    status.textContent = status.dataset.text
      .replace("{notes}", scene.nodes.length.toLocaleString("en"))
      .replace("{links}", scene.edges.length.toLocaleString("en"));
  }

  showInView(nodes) {
    this.#inView = nodes;
    this.#list();
  }

  #read() {
    const unchecked = (boxes) => new Set([...boxes].filter((b) => !b.checked).map((b) => b.value));
    return {
      hiddenLayers: unchecked(this.#form.layer),
      hiddenRelations: unchecked(this.#form.relation),
      tag: this.#form.tag.value,
      depth: readDepth(this.#form.depth.value),
      direction: this.#form.direction.value,
    };
  }

  /** Notes whose title or key has every word, those whose title starts with the first word first. */
  #found() {
    const query = fold(this.#form.find.value).trim();
    const words = query.split(/\s+/);
    const found = this.#model.ranked.filter((node) => {
      node.folded ??= fold(`${node.title}\n${node.key}`);
      return words.every((word) => node.folded.includes(word));
    });
    const closeness = ({ folded }) => folded.startsWith(query) + folded.startsWith(`${query}\n`);
    return found.sort((one, other) => closeness(other) - closeness(one));
  }

  #list(limit = ROWS_AT_A_TIME) {
    const nodes = this.#form.find.value.trim() ? this.#found() : this.#inView;
    const template = this.#form.querySelector("template").content.firstElementChild;
    const rows = nodes.slice(0, limit).map((node) => {
      const row = template.cloneNode(true);
      row.dataset.layer = node.layer;
      if (node.change) row.dataset.change = node.change;
      this.#link(row.querySelector("a"), node);
      const button = row.querySelector("button");
      button.setAttribute("aria-label", `${button.title}: ${node.title}`);
      this.#nodeOfRow.set(row, node);
      return row;
    });
    this.#form.querySelector("ul").replaceChildren(...rows);
    this.#form.querySelector("[data-nothing]").hidden = rows.length > 0;
    const { more } = this.#form;
    more.hidden = rows.length === nodes.length;
    more.textContent = more.dataset.text
      .replace("{listed}", rows.length.toLocaleString("en"))
      .replace("{count}", nodes.length.toLocaleString("en"));
  }

  #link(anchor, node) {
    anchor.textContent = anchor.title = node.title;
    if (node.url) anchor.href = this.#urlOf(node);
    else anchor.removeAttribute("href");
  }
}
