// The list of results: it grows as the reader scrolls, and fetches excerpts for the rows in view.

import { bestBlock, excerptOf, fetchBlocks } from "./pages.js";

const BATCH = 8;
export const PAUSE = 150; // Milliseconds: a reader who is still typing needs no page fetched.

export class Results {
  #list;
  #row;
  #input;
  #more;
  #words;
  #onFailure;
  #observer;
  #answer; // `{index, pages, marks, urlOf}`

  /** `onFailure(error)` is called if the list cannot grow. */
  constructor(dialog, words, onFailure) {
    this.#list = dialog.querySelector("[role=listbox]");
    this.#row = dialog.querySelector("template").content.firstElementChild;
    this.#input = dialog.querySelector("[name=query]");
    this.#more = dialog.querySelector("[data-more]");
    this.#words = words;
    this.#onFailure = onFailure;
    this.#observer = new IntersectionObserver((entries) => this.#onSeen(entries));
    this.#list.addEventListener("scroll", () => this.#growIfNearEnd());
    this.#list.addEventListener("pointermove", ({ target }) => {
      const row = target.closest("[role=option]");
      if (row) this.#select(row);
    });
  }

  async show(answer, isCurrent) {
    const rows = await this.#rowsFrom(answer, 0);
    if (!isCurrent()) return;
    this.clear();
    this.#answer = answer;
    this.#append(rows);
    this.#list.scrollTop = 0;
    if (rows.length) this.#select(rows[0]);
  }

  clear() {
    this.#answer = undefined;
    this.#observer.disconnect();
    this.#list.replaceChildren();
    this.#list.hidden = true;
    this.#more.textContent = "";
    this.#input.setAttribute("aria-expanded", false);
    this.#input.removeAttribute("aria-activedescendant");
  }

  /** Selects the row that is `step` rows further down, or as near to that as there is one. */
  async move(step) {
    const answer = this.#answer;
    const rows = this.#list.children;
    if (!rows.length) return;
    const wanted = [...rows].indexOf(this.#selected) + step;
    const place = Math.min(Math.max(wanted, 0), answer.pages.length - 1);
    while (answer === this.#answer && place >= rows.length) await this.#grow();
    if (answer !== this.#answer) return;
    this.#select(rows[place]);
    rows[place].scrollIntoView({ block: "nearest" });
  }

  follow() {
    this.#selected?.click();
  }

  get #selected() {
    return this.#list.querySelector("[aria-selected=true]");
  }

  get #hasMore() {
    return this.#list.children.length < (this.#answer?.pages.length ?? 0);
  }

  #select(row) {
    this.#selected?.setAttribute("aria-selected", false);
    row.setAttribute("aria-selected", true);
    this.#input.setAttribute("aria-activedescendant", row.id);
  }

  #append(rows) {
    this.#list.append(...rows);
    const count = this.#list.children.length;
    this.#list.hidden = !count;
    this.#input.setAttribute("aria-expanded", count > 0);
    this.#more.textContent = this.#hasMore ? this.#words.search_more.replace("{count}", count) : "";
    setTimeout(() => {
      for (const row of rows) if (row.isConnected) this.#observer.observe(row);
      this.#growIfNearEnd(); // A tall window may have room for more, and nothing to scroll.
    }, PAUSE);
  }

  async #rowsFrom({ index, pages, marks, urlOf }, start) {
    const batch = pages.slice(start, start + BATCH);
    const cards = await Promise.all(batch.map((page) => index.card(page)));
    return cards.map((card, offset) => {
      const row = this.#row.cloneNode(true);
      row.id = `pv-result-${start + offset}`;
      row.href = row.dataset.page = urlOf(card);
      if (marks.spelled) row.search = new URLSearchParams({ mark: marks.spelled });
      row.dataset.layer = card.layer;
      row.querySelector("strong").append(...marks.highlight(card.title));
      const facts = [card.layer || "search_page", card.state].map((name) => this.#words[name]);
      row.querySelector("small").textContent = facts.filter(Boolean).join(" · ");
      row.dataset.tags = card.tags.map((tag) => `#${tag}`).join(" ");
      return row;
    });
  }

  #onSeen(entries) {
    for (const { target: row, isIntersecting } of entries) {
      if (!isIntersecting || !row.isConnected) continue;
      this.#observer.unobserve(row);
      this.#addExcerpt(row).catch(() => {}); // A result without its excerpt is still a result.
    }
  }

  async #addExcerpt(row) {
    const { marks } = this.#answer;
    const blocks = await fetchBlocks(row.dataset.page);
    const title = row.querySelector("strong").textContent;
    const { block, titleSuffices } = bestBlock(blocks, marks, title);
    const heading = block?.trail.at(-1);
    const excerpt = row.querySelector("p");
    if (heading) {
      if (heading.element.id && !titleSuffices) row.hash = heading.element.id;
      excerpt.append(document.createElement("b"), " ");
      excerpt.firstChild.append(...marks.highlight(heading.text));
    }
    // Otherwise nothing would show why a page that matches by a tag alone is listed.
    const { tags } = row.dataset;
    if (!block && marks.score(tags)) excerpt.append(...marks.highlight(tags), " · ");
    excerpt.append(...marks.highlight(excerptOf(blocks, block, marks)));
  }

  #growIfNearEnd() {
    const { scrollHeight, scrollTop, clientHeight, lastElementChild } = this.#list;
    const unseen = scrollHeight - scrollTop - clientHeight;
    // While the dialog is closed, all of these are 0.
    if (this.#hasMore && unseen < lastElementChild.offsetHeight) this.#grow();
  }

  /** Scrolling and the keyboard may both ask for the same rows. */
  async #grow() {
    const [answer, start] = [this.#answer, this.#list.children.length];
    try {
      const rows = await this.#rowsFrom(answer, start);
      if (answer === this.#answer && start === this.#list.children.length) this.#append(rows);
    } catch (error) {
      if (answer !== this.#answer) return;
      this.clear();
      this.#onFailure(error);
    }
  }
}
