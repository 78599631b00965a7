// The list of results. Titles show at once; an excerpt is fetched when its result is in view.

import { excerptOf, highlight, patternFor } from "./excerpt.js";

const BATCH = 8;
const PAUSE = 150; // Milliseconds: a reader who is still typing needs no excerpts.

export class Results {
  #list;
  #row;
  #input;
  #words;
  #root;
  #observer;
  #answer;

  constructor(dialog, input, words) {
    this.#list = dialog.querySelector("[role=listbox]");
    this.#row = dialog.querySelector("template").content.firstElementChild;
    this.#input = input;
    this.#words = words;
    this.#root = new URL(dialog.dataset.root, import.meta.url);
    this.#observer = new IntersectionObserver((entries) => this.#onSeen(entries));
    this.#list.addEventListener("pointermove", ({ target }) => {
      const row = target.closest("[role=option]");
      if (row) this.#select(row);
    });
  }

  async show(index, pages, query, isCurrent) {
    const answer = { index, pages, pattern: patternFor(query) };
    const rows = await this.#rowsFrom(answer, 0);
    if (!isCurrent()) return;
    this.clear();
    this.#answer = answer;
    this.#append(rows);
    if (rows.length) this.#select(rows[0]);
  }

  clear() {
    this.#answer = undefined;
    this.#observer.disconnect();
    this.#list.replaceChildren();
    this.#list.hidden = true;
    this.#input.setAttribute("aria-expanded", false);
    this.#input.removeAttribute("aria-activedescendant");
  }

  async move(step) {
    if (step > 0 && this.#selected && !this.#selected.nextSibling) await this.#grow();
    const row = step > 0 ? this.#selected?.nextSibling : this.#selected?.previousSibling;
    if (!row) return;
    this.#select(row);
    row.scrollIntoView({ block: "nearest" });
  }

  follow() {
    this.#selected?.click();
  }

  get #selected() {
    return this.#list.querySelector("[aria-selected=true]");
  }

  #select(row) {
    this.#selected?.setAttribute("aria-selected", false);
    row.setAttribute("aria-selected", true);
    this.#input.setAttribute("aria-activedescendant", row.id);
  }

  #append(rows) {
    this.#list.append(...rows);
    this.#list.hidden = !this.#list.firstChild;
    this.#input.setAttribute("aria-expanded", !this.#list.hidden);
    const watch = (row) => row.isConnected && this.#observer.observe(row);
    setTimeout(() => rows.forEach(watch), PAUSE);
  }

  async #rowsFrom({ index, pages, pattern }, start) {
    const cards = await Promise.all(pages.slice(start, start + BATCH).map((p) => index.card(p)));
    return cards.map((card, offset) => {
      const row = this.#row.cloneNode(true);
      row.id = `pv-result-${start + offset}`;
      row.href = new URL(`./${card.url}`, this.#root);
      row.dataset.layer = card.layer;
      row.querySelector("strong").append(...highlight(card.title, pattern));
      const facts = [card.layer || "search_page", card.state].map((name) => this.#words[name]);
      row.querySelector("small").textContent = facts.filter(Boolean).join(" · ");
      return row;
    });
  }

  #onSeen(entries) {
    for (const { target: row, isIntersecting } of entries) {
      if (!isIntersecting || !row.isConnected) continue;
      this.#observer.unobserve(row);
      // A result without its excerpt is still a result, and a list that stops growing is a list.
      Promise.allSettled([this.#addExcerpt(row), row.nextSibling || this.#grow()]);
    }
  }

  async #addExcerpt(row) {
    const { pattern } = this.#answer;
    const { heading, text } = await excerptOf(row.href, pattern);
    const excerpt = row.querySelector("p");
    if (heading?.id && !row.querySelector("strong mark")) row.hash = heading.id;
    if (heading) {
      excerpt.append(document.createElement("b"), " ");
      excerpt.firstChild.append(...highlight(heading.text, pattern));
    }
    excerpt.append(...highlight(text, pattern));
  }

  /** Scrolling and the keyboard may both ask for the same rows. */
  async #grow() {
    const [answer, start] = [this.#answer, this.#list.children.length];
    const rows = await this.#rowsFrom(answer, start);
    if (answer === this.#answer && start === this.#list.children.length) this.#append(rows);
  }
}
