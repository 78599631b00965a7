// The search dialog: a combobox, two filters and a list of results that grows as it is scrolled.

import { Index } from "./index.js";
import { rank } from "./rank.js";
import { Results } from "./results.js";

export class SearchDialog {
  #dialog;
  #form;
  #words;
  #results;
  #index;
  #turn = 0; // Only the latest query may show its answer.
  #searching;

  constructor(dialog) {
    this.#dialog = dialog;
    this.#words = JSON.parse(dialog.dataset.words);
    this.#form = this.#dialog.querySelector("form");
    this.#results = new Results(this.#dialog, this.#form.query, this.#words);
    this.#form.addEventListener("input", (event) => event.isComposing || this.refresh());
    this.#form.addEventListener("compositionend", () => this.refresh());
    this.#form.query.addEventListener("keydown", (event) => this.#onKey(event));
  }

  async #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !step) return;
    event.preventDefault();
    await this.#searching;
    this.#results.move(step);
  }

  /** Opens the selected result, once there is one for what has been typed. */
  async follow() {
    await this.#searching;
    this.#results.follow();
  }

  refresh() {
    const turn = ++this.#turn;
    const isCurrent = () => turn === this.#turn;
    this.#dialog.dataset.state = "searching";
    this.#searching = this.#search(isCurrent).catch(() => {
      this.#index = undefined;
      if (!isCurrent()) return;
      this.#results.clear();
      this.#report("failed", this.#words.search_failed);
    });
  }

  async #search(isCurrent) {
    const index = await (this.#index ??= this.#openIndex());
    const [query, layer, tag] = ["query", "layer", "tag"].map((name) => this.#form[name].value);
    const filters = [layer, tag].filter(Boolean);
    const { pages, isPartial } = await rank(index, query, filters);
    if (!isCurrent()) return;
    await this.#results.show(index, pages, query, isCurrent);
    if (!isCurrent()) return;
    if (pages.length) {
      const count = pages.length === 1 ? this.#words.search_one : this.#words.search_many;
      const text = count.replace("{count}", pages.length.toLocaleString("en"));
      this.#report("results", isPartial ? `${text} · ${this.#words.search_partial}` : text);
    } else if (query.trim() || filters.length) this.#report("none", this.#words.search_none);
    else this.#report("idle", this.#words.search_hint);
  }

  async #openIndex() {
    const index = await Index.open(new URL("./", import.meta.url));
    const { layers, tags } = index.manifest;
    for (const choice of this.#form.layer) {
      choice.parentElement.hidden =
        Boolean(choice.value) && !layers.includes(choice.value.slice(1));
    }
    this.#form.tag.length = 1;
    for (const tag of tags) this.#form.tag.add(new Option(tag, `#${tag}`));
    this.#form.tag.hidden = !tags.length;
    return index;
  }

  #report(state, text) {
    this.#dialog.dataset.state = state;
    this.#dialog.querySelector("[role=status]").textContent = text;
  }
}
