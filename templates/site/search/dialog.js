// Answers what the search dialog is asked, and reports how that went.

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
  }

  /** Returns at once, so that the next question need not wait for an answer that nobody wants. */
  ask(question) {
    const turn = ++this.#turn;
    const isCurrent = () => turn === this.#turn;
    this.#dialog.dataset.state = "searching";
    this.#searching = this.#search(question, isCurrent).catch(() => {
      this.#index = undefined;
      if (!isCurrent()) return;
      this.#results.clear();
      this.#report("failed", this.#words.search_failed);
    });
  }

  async move(step) {
    await this.#searching;
    await this.#results.move(step);
  }

  /** Opens the selected result, unless the reader has given up waiting for it. */
  async follow() {
    await this.#searching;
    if (this.#dialog.open) this.#results.follow();
  }

  async #search({ query, layer, tag }, isCurrent) {
    const index = await (this.#index ??= this.#openIndex());
    if (!isCurrent()) return;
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
    const menu = this.#form.tag;
    const chosen = menu.value; // After a failure, the index is opened again.
    menu.length = 1;
    for (const tag of tags) menu.add(new Option(tag, `#${tag}`, false, `#${tag}` === chosen));
    menu.hidden = !tags.length;
    return index;
  }

  #report(state, text) {
    this.#dialog.dataset.state = state;
    this.#dialog.querySelector("[role=status]").textContent = text;
  }
}
