// The browser's copy of pensieve_docs/text/words.py, which gives the reasons. A test compares them.

import {
  CHINESE_STOP_WORDS,
  DERIVATIONS,
  EVERYDAY_WORDS,
  LONGEST_TERM,
  SHORTEST_ROOT,
  STOP_WORDS,
  UNSPACED,
} from "./settings.js";

export const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, "u");
export const SIGNED_NAME =
  /((?<![A-Za-z0-9])(?:[A-Za-z]\+\+|[A-Za-z]#(?![A-Za-z])|\.[Nn]et(?![\p{L}\p{N}_]))|\.NET(?![\p{L}\p{N}_]))/gu;
export const IDENTIFIER = /[\p{L}\p{N}]+(?:(?:[-.]|_+|::)[\p{L}\p{N}]+)*/gu;
export const JOINT = /[-_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
export const DOT = /\.|::/;
const LATIN_ACCENT = /(?<=[A-Za-z])[\u0300-\u036f]+/g;
const SIGNS = /[^\p{L}\p{N}]+/gu;
const CHINESE_STOP_WORD = new RegExp(CHINESE_STOP_WORDS.join("|"), "g");

const stopWords = new Set(STOP_WORDS);
const everydayTerms = new Set(EVERYDAY_WORDS.map(stem));

/** The terms of `text` in order, with repeats and without stop words. */
export const terms = (text) => searchWords(text).flatMap(termsOfWord);

/** The words that terms are made of: whole identifiers, and whole runs of unspaced script. */
export function searchWords(text) {
  const pieces = plain(text).replace(CHINESE_STOP_WORD, " ").split(UNSPACED_RUN);
  return pieces.flatMap((piece, number) => (number % 2 ? piece : spacedWords(piece)));
}

/** The terms of one of `searchWords`. For an identifier, the whole of it is the first. */
export function termsOfWord(word) {
  if (isUnspaced(word)) {
    const characters = [...word];
    const pairs = characters.slice(1).map((second, place) => characters[place] + second);
    return pairs.length ? pairs : characters;
  }
  if (/^\.|[+#]$/.test(word)) return [word.toLowerCase()];

  const names = word.split(DOT);
  const spellings = names.length > 1 ? [word.replace(SIGNS, "")] : [];
  for (const name of names) {
    const parts = name.split(JOINT);
    if (parts.length > 1) spellings.push(parts.join(""));
    spellings.push(...parts);
  }
  return spellings
    .map((spelling) => spelling.toLowerCase())
    .filter((spelling) => !stopWords.has(spelling))
    .map((spelling) => clipped(stem(spelling)));
}

export const isUnspaced = (word) => UNSPACED_RUN.test(word);

export const isEveryday = (term) => everydayTerms.has(term) || /^(?:.|\d\d)$/u.test(term);

/** All of `text` as one term, so that case, spaces and punctuation make no difference. */
export const squeeze = (text) => clipped(plain(text).replace(SIGNS, "").toLowerCase());

/** What the forms of a lower-case English word share. */
export function stem(word) {
  if (!/^[a-z]{4,}$/.test(word)) return word;
  let root = withoutInflection(word);
  const fits = (ending) => root.endsWith(ending) && root.length - ending.length >= SHORTEST_ROOT;
  const ending = DERIVATIONS.find(fits);
  if (ending) root = root.slice(0, -ending.length);
  if (root.length > 3 && root.endsWith("e")) root = root.slice(0, -1);
  if (root.length > 3 && root.at(-1) === root.at(-2)) root = root.slice(0, -1);
  return root;
}

function withoutInflection(word) {
  if (/..ie[sd]$/.test(word)) return `${word.slice(0, -3)}y`;
  const singular = word.replace(/(?<![su])s$/, "");
  const root = singular.replace(/(?:ing|ed)$/, "");
  const isRoot = root.length >= 3 && /[aeiouy]/.test(root) && !root.endsWith("e");
  return isRoot ? root : singular;
}

function spacedWords(text) {
  const pieces = text.split(SIGNED_NAME);
  return pieces.flatMap((piece, number) => (number % 2 ? piece : (piece.match(IDENTIFIER) ?? [])));
}

function plain(text) {
  return text.normalize("NFKD").replace(LATIN_ACCENT, "").normalize("NFC");
}

function clipped(term) {
  return term.length > LONGEST_TERM ? [...term].slice(0, LONGEST_TERM).join("") : term;
}
