// Answers what the search dialog is asked, and reports how that went.

import { Index, OtherBuildError } from "./index.js";
import { Marks } from "./marks.js";
import { fetchBlocks, forgetPages, passagesOf } from "./pages.js";
import { readQuery } from "./query.js";
import { needsCloseReading, rank, readClosely } from "./rank.js";
import { PAUSE, Results } from "./results.js";

export class SearchDialog {
  #dialog;
  #form;
  #words;
  #root;
  #results;
  #index;
  #question;
  #turn = 0; // Only the latest question may show its answer.
  #searching;

  constructor(dialog, words) {
    this.#dialog = dialog;
    this.#words = words;
    this.#form = dialog.querySelector("form");
    this.#root = new URL(dialog.dataset.root, import.meta.url);
    this.#results = new Results(dialog, words, () => {
      this.forget();
      this.ask(this.#question);
    });
  }

  /** The site may have been built again since the index was opened. */
  forget() {
    this.#index = undefined;
    forgetPages();
  }

  /** Returns at once, so that the next question need not wait for an answer that nobody wants. */
  ask(question) {
    const turn = ++this.#turn;
    const isCurrent = () => turn === this.#turn;
    this.#question = question;
    this.#dialog.dataset.state = "searching";
    const searchAgain = (error) => {
      if (!(error instanceof OtherBuildError)) throw error;
      this.forget();
      return this.#search(question, isCurrent);
    };
    const giveUp = () => {
      this.forget();
      if (!isCurrent()) return;
      this.#results.clear();
      this.#report("failed", this.#words.search_failed);
    };
    this.#searching = this.#search(question, isCurrent).catch(searchAgain).catch(giveUp);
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

  async #search({ query: text, layer, tag }, isCurrent) {
    const index = await (this.#index ??= this.#openIndex());
    if (!isCurrent()) return;
    const filters = [layer, tag].filter(Boolean);
    const query = await readQuery(index, text);
    let { hits, isPartial } = await rank(index, query, text, filters);
    if (needsCloseReading(query, hits)) {
      await new Promise((resume) => setTimeout(resume, PAUSE));
      if (!isCurrent()) return;
      hits = await readClosely(query, hits, (page) => this.#read(index, page));
    }
    if (!isCurrent()) return;

    const pages = hits.map((hit) => hit.page);
    const urlOf = (card) => this.#urlOf(card);
    await this.#results.show({ index, pages, marks: Marks.of(query), urlOf }, isCurrent);
    if (!isCurrent()) return;
    if (pages.length) this.#report("results", this.#summary(pages.length, query, isPartial));
    else if (text.trim() || filters.length) this.#report("none", this.#words.search_none);
    else this.#report("idle", this.#words.search_hint);
  }

  #urlOf(card) {
    return new URL(`./${card.url}`, this.#root).href;
  }

  async #read(index, page) {
    const card = await index.card(page);
    const blocks = await fetchBlocks(this.#urlOf(card)).catch(() => []);
    return { card, passages: passagesOf(blocks) };
  }

  #summary(count, query, isPartial) {
    const words = this.#words;
    const counted = count === 1 ? words.search_one : words.search_many;
    const facts = [counted.replace("{count}", count.toLocaleString("en"))];
    for (const [typo, word] of query.corrected) {
      facts.push(words.search_corrected.replace("{typo}", typo).replace("{word}", word));
    }
    if (query.isAbridged) facts.push(words.search_abridged);
    if (isPartial) facts.push(words.search_partial);
    return facts.join(" · ");
  }

  async #openIndex() {
    const index = await Index.open();
    const { layers, tags } = index.manifest;
    for (const choice of this.#form.layer) {
      const isAll = !choice.value;
      choice.parentElement.hidden = !isAll && !layers.includes(choice.value.slice(1));
    }
    const menu = this.#form.tag;
    const chosen = menu.value;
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
