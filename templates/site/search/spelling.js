// The browser's copy of the typo correction in pensieve_docs/recall/query.py, which gives the reasons.

import { LONG_WORD, SHORTEST_TYPO } from "./settings.js";
import { stem } from "./words.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";

export const mayBeTypo = (word) => word.length >= SHORTEST_TYPO && /^[a-z]+$/.test(word);

/** A spelling that is one slip from `word`, and whose stem is in the vocabulary, a Set. */
export function correction(word, vocabulary) {
  let best;
  for (const spelling of respellings(word)) {
    const root = stem(spelling);
    if (vocabulary.has(root) && (!best || root.length > stem(best).length)) best = spelling;
  }
  return best;
}

function* respellings(word) {
  const isLong = word.length >= LONG_WORD;
  for (let place = 1; place < word.length; place++) {
    const [head, letter, tail] = [word.slice(0, place), word[place], word.slice(place + 1)];
    yield head + tail.slice(0, 1) + letter + tail.slice(1);
    if (isLong || letter === head.at(-1)) yield head + tail;
    for (const other of LETTERS) {
      yield head + other + letter + tail;
      if (isLong) yield head + other + tail;
    }
  }
}
