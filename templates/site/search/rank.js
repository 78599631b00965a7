// Which pages answer a query, best first: pensieve_docs/recall/rank.py, with titles put in front.
// A hit is `{page, score, tier, share, hasAll}`.

import {
  DRAFT_SHARE,
  HEADING_MENTIONS,
  LENGTH_EFFECT,
  LEVEL_SCORES,
  PAIR_BONUS,
  PREFIX_LENGTH,
  SATURATION,
  TITLE_LEVEL,
  TITLE_MENTIONS,
  USUAL_PASSAGE_LENGTH,
} from "./settings.js";
import { SIGNED_NAME, isUnspaced, squeeze, terms } from "./words.js";

const [ELSEWHERE, WORDS_IN_TITLE, STARTS_TITLE, IS_TITLE] = [0, 1, 2, 3];
const COMPLETION_SHARE = 0.6; // For a longer word than the one that was typed.
// Recall leaves out what no longer holds. A reader may be looking for it, so here it only sinks.
const SHARE_OF_STATE = { unreviewed: DRAFT_SHARE, superseded: 0.5, archived: 0.5 };
const WORTH_LISTING = 0.2; // Of the best score. A page below that shares only a common word.
const QUESTION_TERMS = 3; // With fewer, the reader is looking up a name, and means every word.
const READ_CLOSELY = 10;

/** `isPartial` says that no page has every word. */
export async function rank(index, query, text, filters) {
  const [titleTiers, shares, allowed] = await Promise.all([
    tiersByTitle(index, text),
    sharesByState(index),
    Promise.all(filters.map((term) => index.levels(term))),
  ]);
  const isAllowed = (page) => allowed.every((pages) => pages.has(page));
  if (!text.trim()) {
    return { hits: [...(allowed[0]?.keys() ?? [])].filter(isAllowed).map((page) => ({ page })) };
  }

  const { wholes, pieces } = waysToMatch(query);
  const hits = [];
  for (const [page, score] of pageScores(query, titleTiers.keys())) {
    if (!isAllowed(page)) continue;
    const levelOf = (term) => term.levels.get(page) ?? term.completions?.get(page);
    const isHeld = (term) => levelOf(term) !== undefined;
    const isInTitle = wholes.every((term) => levelOf(term) === TITLE_LEVEL);
    const tier = titleTiers.get(page) ?? (isInTitle ? WORDS_IN_TITLE : ELSEWHERE);
    const hasAll = tier > ELSEWHERE || wholes.every(isHeld) || pieces.every(isHeld);
    const share = shares.get(page) ?? 1;
    hits.push({ page, score: score * share, tier, share, hasAll });
  }
  hits.sort(bestFirst);

  const complete = hits.filter((hit) => hit.hasAll);
  if (complete.length && !isQuestion(query)) return { hits: complete };
  const best = hits.reduce((most, hit) => Math.max(most, hit.score), 0);
  const isWorthListing = (hit) => hit.hasAll || hit.score >= best * WORTH_LISTING;
  // Some pairs of a Chinese sentence span two words, so lacking one does not show a missing word.
  const isPartial = !complete.length && !isUnspaced(text);
  return { hits: hits.filter(isWorthListing), isPartial };
}

/** Whether the leading hits are worth fetching before any is shown. */
export function needsCloseReading(query, hits) {
  return isQuestion(query) && hits.length > 1 && hits[0].tier < STARTS_TITLE;
}

/** Adds the best passage's score to each leading hit. `read(page)` gives `{card, passages}`. */
export async function readClosely(query, hits, read) {
  const reading = hits.slice(0, READ_CLOSELY).map(async (hit) => {
    const { card, passages } = await read(hit.page);
    return { ...hit, score: hit.score + hit.share * bestPassage(query, card, passages) };
  });
  return [...(await Promise.all(reading)).sort(bestFirst), ...hits.slice(READ_CLOSELY)];
}

const bestFirst = (one, other) =>
  other.tier - one.tier || other.score - one.score || one.page - other.page;

const isQuestion = (query) => waysToMatch(query).wholes.length >= QUESTION_TERMS;

/** A page has every word if it has each identifier whole, or each in its parts. */
function waysToMatch({ terms }) {
  return {
    wholes: terms.filter((term) => !term.isPart),
    pieces: terms.filter((term) => !term.hasParts),
  };
}

function pageScores(query, alsoPages) {
  const scores = new Map([...alsoPages].map((page) => [page, 0]));
  const add = (levels, weight) => {
    for (const [page, level] of levels) {
      scores.set(page, (scores.get(page) ?? 0) + weight * LEVEL_SCORES[level]);
    }
  };
  for (const term of query.terms) {
    add(term.levels, term.weight);
    add(term.completions ?? [], term.weight * COMPLETION_SHARE);
  }
  return scores;
}

function bestPassage(query, card, passages) {
  const title = terms([card.title, ...card.aliases].join(" "));
  const labels = terms([card.url.split("/").at(-2) ?? "", ...card.tags].join(" "));
  let best = 0;
  for (const { headings, text } of passages) {
    const dilution = 1 - LENGTH_EFFECT + (LENGTH_EFFECT * text.length) / USUAL_PASSAGE_LENGTH;
    let score = 0;
    for (const { text: term, weight } of query.terms) {
      let mentions = text.filter((each) => each === term).length / dilution;
      if (title.includes(term)) mentions += TITLE_MENTIONS;
      if (labels.includes(term)) mentions += HEADING_MENTIONS;
      if (headings.includes(term)) mentions += HEADING_MENTIONS;
      score += (weight * mentions) / (mentions + SATURATION);
    }
    const spelled = ` ${[title, headings, text].map((part) => part.join(" ")).join(" | ")} `;
    for (const [pair, weight] of query.pairs) {
      if (spelled.includes(` ${pair} `)) score += PAIR_BONUS * weight;
    }
    best = Math.max(best, score);
  }
  return best;
}

async function tiersByTitle(index, text) {
  const tiers = new Map();
  const term = `=${squeeze(text)}`;
  if ([...term].length < PREFIX_LENGTH) return tiers;
  // Without its sign, `.NET` would start `Netlist`.
  if (!text.match(SIGNED_NAME)) {
    for (const page of (await index.levelsOfPrefix(term)).keys()) tiers.set(page, STARTS_TITLE);
  }
  for (const page of (await index.levels(term)).keys()) tiers.set(page, IS_TITLE);
  // Only what is typed like a path finds a file's page, or `auth.py` would push aside notes on auth.
  if (/^\S*[./\\]\S*$/.test(text.trim())) {
    const path = `/${squeeze(text.replace(/:\d+\s*$/, ""))}`;
    for (const page of (await index.levelsOfPrefix(path)).keys()) tiers.set(page, STARTS_TITLE);
    for (const page of (await index.levels(path)).keys()) tiers.set(page, IS_TITLE);
  }
  return tiers;
}

async function sharesByState(index) {
  const shares = new Map();
  for (const state of index.manifest.states) {
    for (const page of (await index.levels(`!!!${state}`)).keys()) {
      shares.set(page, SHARE_OF_STATE[state]);
    }
  }
  return shares;
}
