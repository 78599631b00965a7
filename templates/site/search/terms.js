// A query as search terms, by the rules of pensieve_docs/site/search/terms.py.

const UNSPACED =
  /([\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\u{20000}-\u{323af}]+)/u;
const ACCENT = /(?<=[A-Za-z])[\u0300-\u036f]+/g;
const IDENTIFIER = /[\p{L}\p{N}]+(?:[-_.]+[\p{L}\p{N}]+)*/gu;
const WORD = /[\p{L}\p{N}]+/gu;
const HUMP = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const ENDING = /(?<=^[a-z]{4,})(?:ies|ing|ed|es|s|e|y)$/;

/** Without accents, ligatures and full-width forms. */
export const plain = (text) => text.normalize("NFKD").replace(ACCENT, "").normalize("NFC");

export const squeeze = (text) => (plain(text).match(WORD) ?? []).join("").toLowerCase();

export const isUnspaced = (term) => UNSPACED.test(term);

/** An English word less its ending, which as a prefix matches the word's other forms. */
export const stem = (term) => term.replace(ENDING, "");

/** What a page must hold. Each clause is met by its `whole`, or else by all of its `parts`. */
export function clausesOf(query) {
  const pieces = plain(query).split(UNSPACED);
  return pieces.flatMap((piece, index) => (index % 2 ? pairsOf(piece) : identifiersOf(piece)));
}

function pairsOf(run) {
  const characters = [...run];
  const pairs = characters.slice(1).map((second, index) => characters[index] + second);
  return (pairs.length ? pairs : characters).map((whole) => ({ whole, parts: [] }));
}

function identifiersOf(text) {
  return (text.match(IDENTIFIER) ?? []).map((identifier) => {
    const parts = identifier.match(WORD).flatMap((word) => word.split(HUMP));
    const lowered = parts.map((part) => part.toLowerCase());
    return { whole: lowered.join(""), parts: parts.length > 1 ? lowered : [] };
  });
}
