// What was typed, as weighted terms: pensieve_docs/recall/query.py, and a last word that may be
// unfinished. A term is `{text, weight, levels, isPart, hasParts}`. An unfinished one also has
// `prefix`, and `completions`: the levels in the pages that hold only longer words.

import { Allowance } from "./allowance.js";
import {
  CORRECTED_SHARE,
  DERIVATIONS,
  EVERYDAY_SHARE,
  IMAGINED_NOTES,
  MAX_CORRECTIONS,
  PART_SHARE,
  PREFIX_LENGTH,
} from "./settings.js";
import { correction, mayBeTypo } from "./spelling.js";
import { isEveryday, isUnspaced, searchWords, squeeze, stem, termsOfWord } from "./words.js";

const FEW_WORDS = 2; // Up to here the reader is looking up a name, not asking a question.
const ENDINGS = ["ing", "ies", ...DERIVATIONS];

export async function readQuery(index, text) {
  const typed = searchWords(text);
  const allowance = new Allowance(index, typed.flatMap(termsOfWord));
  const words = await Promise.all(typed.map((word) => lookUp(index, word, allowance)));
  const last = /[\p{L}\p{N}]$/u.test(text) && !isUnspaced(typed.at(-1) ?? "") && words.at(-1);
  if (last) await complete(index, last, words.length);

  const corrected = new Map();
  const unknown = words.filter((word) => word.terms.length && !word.terms.some(isFound));
  const suspects = unknown.filter((word) => mayBeTypo(word.typed.toLowerCase()));
  const correcting = suspects.slice(0, MAX_CORRECTIONS);
  await Promise.all(correcting.map((word) => correct(index, word, allowance)));
  for (const word of suspects) if (word.meant) corrected.set(word.typed, word.meant);
  if (last && !last.terms.some(isFound)) await finishEnding(index, last, allowance);

  const terms = new Map();
  for (const word of words) {
    for (const term of word.terms) {
      term.weight = weightOf(term, word, index.manifest.pages);
      if (term.weight > (terms.get(term.text)?.weight ?? 0)) terms.set(term.text, term);
    }
  }
  const inOrder = words.flatMap((word) => word.terms.map((term) => terms.get(term.text)));
  const pairs = new Map(); // The mean weight of each two terms that stand together.
  inOrder.slice(1).forEach((second, place) => {
    const first = inOrder[place];
    pairs.set(`${first.text} ${second.text}`, (first.weight + second.weight) / 2);
  });
  return { terms: [...terms.values()], pairs, corrected, isAbridged: allowance.wasExceeded };
}

const isFound = (term) => term.levels.size || term.completions?.size;

async function lookUp(index, typed, allowance) {
  const texts = termsOfWord(typed);
  const isIdentifier = texts.length > 1 && !isUnspaced(typed);
  const admitted = [...texts.entries()].filter(([, text]) => allowance.admits(text));
  const lookingUp = admitted.map(async ([place, text]) => ({
    text,
    levels: await index.levels(text),
    isPart: isIdentifier && place > 0,
    hasParts: isIdentifier && place === 0,
  }));
  return { typed, terms: await Promise.all(lookingUp) };
}

/** Let the last word match those that it starts, unless it ends a question and is a word itself. */
async function complete(index, word, wordCount) {
  const prefix = squeeze(word.typed);
  const hasSign = prefix.length < word.typed.length && word.terms.length === 1;
  if (hasSign || (wordCount > FEW_WORDS && word.terms[0]?.levels.size)) return;
  if (!word.terms.length) {
    if (wordCount > 1) return; // A stop word. Alone, it can only be the start of something.
    word.terms.push({ text: prefix, levels: new Map() });
  }
  const isShort = [...prefix].length < PREFIX_LENGTH;
  const completions = await (isShort ? index.levels(`^${prefix}`) : index.levelsOfPrefix(prefix));
  const [term] = word.terms;
  for (const page of term.levels.keys()) completions.delete(page);
  Object.assign(term, { prefix, completions });
}

async function correct(index, word, allowance) {
  const typo = word.typed.toLowerCase();
  if (isEveryday(stem(typo))) return;
  const meant = correction(typo, await index.vocabulary(typo[0]));
  if (!meant) return;
  const { terms } = await lookUp(index, meant, allowance);
  if (terms.length) Object.assign(word, { meant, terms });
}

/** `simula` is on its way to `simulation`, which the index holds as `simul`. */
async function finishEnding(index, word, allowance) {
  const typed = word.typed.toLowerCase();
  if (!mayBeTypo(typed)) return;
  for (const ending of ENDINGS) {
    for (let length = 1; length < ending.length; length++) {
      if (!typed.endsWith(ending.slice(0, length))) continue;
      const { terms } = await lookUp(index, typed + ending.slice(length), allowance);
      if (terms.some(isFound)) {
        word.terms = terms;
        return;
      }
    }
  }
}

function weightOf(term, word, pageCount) {
  const inverseFrequency = (count) => Math.log((pageCount + IMAGINED_NOTES + 1) / (count + 0.5));
  const holders = term.levels.size + (term.completions?.size ?? 0);
  let weight = inverseFrequency(Math.max(holders, 1)) / inverseFrequency(1);
  if (word.meant) weight *= CORRECTED_SHARE;
  if (term.isPart) weight *= PART_SHARE;
  if (isEveryday(term.text)) weight *= EVERYDAY_SHARE;
  return weight;
}
