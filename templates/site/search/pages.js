// The text of the pages themselves. The index holds none, so search shows nothing unpublished.

import { download } from "./index.js";
import { PASSAGE_LENGTH } from "./settings.js";
import { terms } from "./words.js";

const BLOCK = "h1, h2, h3, h4, h5, h6, p, li, tr, pre, dt, dd, summary, div";
const NOT_TEXT = "script, style, svg, math, button, .headerlink, [data-search-exclude]";
const EXCERPT_LENGTH = 180;
const EXCERPT_LEAD = 40; // Characters before the match.

const fetched = new Map();

export const forgetPages = () => fetched.clear();

/** The blocks of the page at `url`. */
export function fetchBlocks(url) {
  if (!fetched.has(url)) {
    // A parsed document is inert: it runs no script and loads no image.
    const parse = (html) => blocksOf(new DOMParser().parseFromString(html, "text/html"));
    const loading = download(url, { cache: "no-cache" }).then((response) => response.text());
    loading.catch(() => fetched.delete(url));
    fetched.set(url, loading.then(parse));
  }
  return fetched.get(url);
}

/** Paragraphs, rows and the like, as `{element, nodes, text, ownText, trail, isHeading}`.
 *
 * `nodes` are its text nodes, and `trail` is the headings above it, or ending with it. `ownText`
 * lacks the links to other notes, which show those notes' titles and say nothing of this one.
 */
export function blocksOf(page) {
  const body =
    page.querySelector("[data-pensieve-body]") ??
    page.querySelector("article, main, [role=main]") ??
    page.body;
  const blocks = [];
  let trail = [];
  const walker = page.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    if (node.parentElement.closest(NOT_TEXT)) continue;
    const element = node.parentElement.closest(BLOCK) ?? body;
    if (element !== blocks.at(-1)?.element) {
      if (!node.data.trim()) continue;
      const isHeading = /^H[2-6]$/.test(element.tagName);
      const block = { element, nodes: [], text: "", ownText: "", isHeading };
      if (isHeading) {
        trail = [...trail.filter((above) => above.element.tagName < element.tagName), block];
      }
      blocks.push(Object.assign(block, { trail }));
    }
    const opensCell = !node.previousSibling && node.parentElement.matches("td, th");
    const text = opensCell ? ` ${node.data}` : node.data;
    const block = blocks.at(-1);
    block.nodes.push(node);
    block.text += text;
    block.ownText += node.parentElement.closest(".pv-link") ? " " : text;
  }
  for (const block of blocks) block.text = block.text.replace(/\s+/g, " ").trim();
  return blocks;
}

/** Sections, and pieces of the long ones, as `{headings, text}`: two lists of terms. */
export function passagesOf(blocks) {
  const passages = [];
  let length = 0;
  for (const block of blocks) {
    block.terms ??= terms(block.ownText);
    length += block.text.length;
    if (block.isHeading || length > PASSAGE_LENGTH || !passages.length) {
      passages.push({ headings: block.trail.flatMap((heading) => heading.terms), text: [] });
      length = block.text.length;
    }
    if (!block.isHeading) passages.at(-1).text = passages.at(-1).text.concat(block.terms);
  }
  return passages;
}

/** The block that matches best, and whether the page's title matches as well as that. */
export function bestBlock(blocks, marks, title) {
  let [block, best] = [undefined, 0];
  for (const each of blocks) {
    // Of a heading and a paragraph that match alike, the paragraph says more.
    const score = marks.score(each.ownText) * (each.isHeading ? 0.99 : 1);
    if (score > best) [block, best] = [each, score];
  }
  return { block, titleSuffices: marks.score(title) >= best };
}

/** A line or two from `block`, around its best match. For a heading, from what follows it. */
export function excerptOf(blocks, block, marks) {
  const following = blocks.slice(Math.max(blocks.indexOf(block), 0));
  const text = following.find((each) => !each.isHeading)?.text ?? "";
  const rankOf = (match) => Math.min(...match.ranks);
  const at = marks.find(text).sort((one, other) => rankOf(one) - rankOf(other))[0]?.start ?? 0;

  let start = at > EXCERPT_LENGTH / 3 ? at - EXCERPT_LEAD : 0;
  const space = text.indexOf(" ", start);
  if (start && space >= 0 && space < at) start = space + 1;
  const end = start + EXCERPT_LENGTH;
  return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}
