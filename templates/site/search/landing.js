// On the page that a result opened: mark the query's words, and show the passage that matched.

import { Marks } from "./marks.js";
import { bestBlock, blocksOf } from "./pages.js";

export function land(spelled) {
  const marks = new Marks(spelled);
  const blocks = blocksOf(document);
  const title = document.querySelector("h1")?.textContent ?? "";
  const { block, titleSuffices } = bestBlock(blocks, marks, title);

  for (const node of blocks.flatMap((each) => each.nodes)) {
    const pieces = marks.highlight(node.data);
    if (pieces.length === 1) continue;
    for (const piece of pieces) piece.classList?.add("pv-found");
    node.replaceWith(...pieces);
  }
  if (titleSuffices) return;

  let fold = block.element.closest("details");
  for (; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  const target = block.element.querySelector(".pv-found") ?? block.element;
  const show = () => target.scrollIntoView({ block: "center", behavior: "instant" });
  show();
  // Pictures above it may still move it, and until then the browser follows the address's `#`.
  if (document.readyState !== "complete") addEventListener("load", () => setTimeout(show));
}
