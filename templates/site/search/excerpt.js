// Excerpts come from the pages themselves, so the index holds no text and shows none unpublished.

import { download } from "./index.js";
import { clausesOf, isUnspaced, stem } from "./terms.js";

const BLOCKS = "h2, h3, h4, h5, h6, p, li, tr, pre, dt, dd, summary";
const LENGTH = 180;
const LEAD = 40;
const pages = new Map();

/** A pattern for the places in a text that made `query` match it. */
export function patternFor(query) {
  const clauses = clausesOf(query).sort((one, other) => other.whole.length - one.whole.length);
  const choices = clauses.flatMap(({ whole, parts }) => {
    const words = parts.map((part) => `(?<![a-z])${part}(?![a-z])`);
    if (parts.length) return [parts.join("[-_.]*"), ...words];
    // One or two letters are only a match where a word starts.
    return whole.length < 3 && !isUnspaced(whole) ? `(?<![a-z])${whole}` : [whole, stem(whole)];
  });
  return new RegExp(`(?=(${choices.join("|") || "(?!)"}))`, "giu");
}

/** `text` as strings and `<mark>` elements. */
export function highlight(text, pattern) {
  const pieces = [];
  let done = 0;
  // The pattern only looks ahead, since the pairs of a Chinese word overlap.
  for (const { index, 1: found } of text.matchAll(pattern)) {
    if (index > done || !pieces.length) {
      pieces.push(text.slice(done, index), document.createElement("mark"));
    }
    const end = Math.max(done, index + found.length);
    pieces.at(-1).textContent += text.slice(Math.max(done, index), end);
    done = end;
  }
  return [...pieces, text.slice(done)];
}

/** The passage of a page that best matches, with the heading that it stands under. */
export async function excerptOf(url, pattern) {
  if (!pages.has(url)) pages.set(url, download(url).then(passagesOf));
  let best = { score: -1, text: "" };
  for (const passage of await pages.get(url)) {
    const found = [...passage.text.matchAll(pattern)];
    const distinct = new Set(found.map((match) => match[1].toLowerCase()));
    const score = [...distinct].join("").length - (passage.isHeading ? 0.5 : 0);
    if (score > best.score) best = { ...passage, score, at: longest(found)?.index ?? 0 };
  }
  const heading = best.score > 0 ? best.heading : undefined;
  return {
    heading,
    text: cut(best.isHeading ? best.next : best.text, best.isHeading ? 0 : best.at),
  };
}

const longest = (matches) =>
  matches.reduce((best, match) => (match[1].length > best[1].length ? match : best), matches[0]);

function passagesOf(html) {
  // A parsed document is inert: it runs no script and loads no image.
  const page = new DOMParser().parseFromString(html, "text/html");
  const body =
    page.querySelector("[data-pensieve-body]") ??
    page.querySelector("article, main, [role=main]") ??
    page.body;
  for (const noise of body.querySelectorAll("script, style, .headerlink")) noise.remove();
  for (const cell of body.querySelectorAll("td, th")) cell.append(" ");
  const passages = [];
  let heading;
  for (const block of body.querySelectorAll(BLOCKS)) {
    const text = block.textContent.replace(/\s+/g, " ").trim();
    const isHeading = /^H\d$/.test(block.tagName);
    if (isHeading) heading = { id: block.id, text };
    else if (passages.at(-1)?.isHeading) passages.at(-1).next = text;
    if (text) passages.push({ text, heading, isHeading, next: "" });
  }
  return passages;
}

function cut(text, at) {
  let start = at > LENGTH / 3 ? at - LEAD : 0;
  const space = text.indexOf(" ", start);
  if (start && space >= 0 && space < at) start = space + 1;
  const end = start + LENGTH;
  return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}
