// Which pages answer a query, best first. A match is `{score, inTitle}`, kept in a Map by page.

import { PREFIX_LENGTH } from "./index.js";
import { clausesOf, isUnspaced, squeeze, stem } from "./terms.js";

// By a posting's weight: five for how often the text has the term, then heading and title.
const SCORES = [0.7, 1, 1.4, 1.7, 2, 3, 5, 6];
const TITLE_WEIGHT = 6;
const INEXACT = 0.6;
const MAX_CLAUSES = 16;

/** `isPartial` says that no page has all of the query, and these have at least half. */
export async function rank(index, query, filters) {
  const clauses = clausesOf(query).slice(0, MAX_CLAUSES);
  const [matches, titles, allowed] = await Promise.all([
    Promise.all(clauses.map((clause) => matchClause(index, clause))),
    matchWholeTitle(index, squeeze(query)),
    Promise.all(filters.map((term) => pagesWith(index, term))),
  ]);
  const isAllowed = (page) => allowed.every((pages) => pages.has(page));
  if (!clauses.length) return { pages: [...(allowed[0] ?? [])].filter(isAllowed) };

  const totals = [...tally(matches)].filter(([page]) => isAllowed(page));
  const complete = totals.filter(([, total]) => total.met === clauses.length);
  const found = complete.length
    ? complete
    : totals.filter(([, total]) => total.met >= clauses.length / 2);
  const tier = (page, total) =>
    total.inTitle === clauses.length ? 1 + (titles.get(page) ?? 0) : 0;
  found.sort(
    ([page, one], [otherPage, other]) =>
      other.met - one.met ||
      tier(otherPage, other) - tier(page, one) ||
      other.score - one.score ||
      page - otherPage,
  );
  return { pages: found.map(([page]) => page), isPartial: !complete.length };
}

async function matchClause(index, { whole, parts }) {
  // Of an identifier's parts, only the last may be unfinished.
  const [best, ...ofParts] = await Promise.all([
    matchTerm(index, whole, true),
    ...parts.map((part, at) => matchTerm(index, part, at === parts.length - 1)),
  ]);
  // The identifier itself must outweigh its parts scattered over a page.
  if (parts.length) for (const match of best.values()) match.score *= 3;
  for (const [page, { met, inTitle, score }] of tally(ofParts)) {
    if (met === parts.length) keep(best, page, (score / met) * INEXACT, inTitle === met);
  }
  return best;
}

/** A loose term also matches the words that it starts, and its other forms. */
async function matchTerm(index, term, isLoose) {
  const matches = new Map();
  const visitor = (mayBeExact) => (page, weight, isExact) => {
    const score = SCORES[weight] * (mayBeExact && isExact ? 1 : INEXACT);
    keep(matches, page, score, weight >= TITLE_WEIGHT);
  };
  const isShort = [...term].length < PREFIX_LENGTH;
  await Promise.all([
    index.scan(term, isLoose && !isShort, visitor(true)),
    isLoose && isShort && !isUnspaced(term) && index.scan(`^${term}`, false, visitor(false)),
    isLoose && stem(term) !== term && index.scan(stem(term), true, visitor(false)),
  ]);
  const rarity = Math.log(1 + index.manifest.pages / matches.size);
  for (const match of matches.values()) match.score *= rarity;
  return matches;
}

/** 2 for a page whose title is the query, and 1 for a page whose title starts with it. */
async function matchWholeTitle(index, squeezed) {
  const titles = new Map();
  if ([...squeezed].length >= PREFIX_LENGTH - 1) {
    await index.scan(`=${squeezed}`, true, (page, _, isExact) => titles.set(page, isExact ? 2 : 1));
  }
  return titles;
}

async function pagesWith(index, term) {
  const pages = new Set();
  await index.scan(term, false, (page) => pages.add(page));
  return pages;
}

function keep(matches, page, score, inTitle) {
  const old = matches.get(page) ?? { score: 0, inTitle: false };
  matches.set(page, { score: Math.max(score, old.score), inTitle: inTitle || old.inTitle });
}

/** For each page: how many of `matches` it is in, in how many by its title, and its score. */
function tally(matches) {
  const totals = new Map();
  for (const pages of matches) {
    for (const [page, { score, inTitle }] of pages) {
      if (!totals.has(page)) totals.set(page, { met: 0, inTitle: 0, score: 0 });
      const total = totals.get(page);
      total.met += 1;
      total.inTitle += inTitle;
      total.score += score;
    }
  }
  return totals;
}
