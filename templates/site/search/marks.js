// Finding a query's words in text, for a result's excerpt and for the page that it opens.

import { DOT, IDENTIFIER, JOINT, SIGNED_NAME, UNSPACED_RUN, terms } from "./words.js";

export class Marks {
  #wanted;

  /** Only the terms that some page holds, the weightiest first. */
  static of(query) {
    const found = query.terms.filter((term) => term.levels.size || term.completions?.size);
    found.sort((one, other) => other.weight - one.weight);
    const spelled = (term) => (term.prefix ? `${term.text}*${term.prefix}` : term.text);
    return new Marks(found.map(spelled).join(" "));
  }

  /** `spelled` is terms with spaces between. `term*prefix` also wants what `prefix` starts. */
  constructor(spelled) {
    this.spelled = spelled;
    this.#wanted = spelled.split(" ").map((each) => each.split("*"));
  }

  /** Each match as `{start, end, ranks}`, in order. The weightiest term has rank 0. */
  find(text) {
    const found = [];
    let start = 0;
    text.split(UNSPACED_RUN).forEach((piece, number) => {
      found.push(...(number % 2 ? this.#inRun(piece, start) : this.#inWords(piece, start)));
      start += piece.length;
    });
    return found.sort((one, other) => one.start - other.start);
  }

  /** How well `text` matches: each term counts once, and the weightier for more. */
  score(text) {
    const ranks = new Set(this.find(text).flatMap((match) => match.ranks));
    return [...ranks].reduce((sum, rank) => sum + 1 / Math.sqrt(rank + 1), 0);
  }

  /** `text` as strings and `<mark>` elements. */
  highlight(text) {
    const pieces = [];
    let done = 0;
    for (const { start, end } of this.find(text)) {
      // The pairs of a Chinese word overlap, and make one mark.
      if (start > done || !pieces.length) {
        pieces.push(text.slice(done, start), document.createElement("mark"));
        done = start;
      }
      pieces.at(-1).textContent += text.slice(done, Math.max(done, end));
      done = Math.max(done, end);
    }
    return [...pieces, text.slice(done)];
  }

  #rankOf(term) {
    return this.#wanted.findIndex(
      ([wanted, prefix]) => term === wanted || (prefix && term?.startsWith(prefix)),
    );
  }

  *#inRun(run, offset) {
    for (const pattern of [/(?=(..))/gu, /(.)/gu]) {
      for (const { index, 1: term } of run.matchAll(pattern)) {
        const rank = this.#rankOf(term);
        const start = offset + index;
        if (rank >= 0) yield { start, end: start + term.length, ranks: [rank] };
      }
    }
  }

  *#inWords(text, offset) {
    const unsigned = text.replace(SIGNED_NAME, (name) => " ".repeat(name.length));
    for (const match of [...text.matchAll(SIGNED_NAME), ...unsigned.matchAll(IDENTIFIER)]) {
      yield* this.#inWord(match[0], offset + match.index, [DOT, JOINT]);
    }
  }

  /** The whole word if it is wanted, or else those of its pieces that are. */
  *#inWord(word, start, [separator, ...finer]) {
    const ranks = terms(word).map((term) => this.#rankOf(term));
    if (ranks[0] >= 0) {
      yield { start, end: start + word.length, ranks: ranks.filter((rank) => rank >= 0) };
    } else if (separator && ranks.some((rank) => rank >= 0)) {
      let at = 0;
      for (const piece of word.split(separator)) {
        at = word.indexOf(piece, at);
        yield* this.#inWord(piece, start + at, finer);
        at += piece.length;
      }
    }
  }
}
