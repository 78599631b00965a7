// What the reader chose to see, kept in the address so that it can be shared and gone back to.

const MAX_DEPTH = 3;
const DIRECTIONS = ["bases", "dependents"];

export function readDepth(text) {
  if (text === "all") return Infinity;
  return Math.min(Math.max(Number.parseInt(text) || 1, 1), MAX_DEPTH);
}

export const depthAsText = (depth) => (depth === Infinity ? "all" : String(depth));

export function readAddress() {
  const query = new URLSearchParams(location.search);
  const listed = (name) => new Set(query.get(name)?.split(",").filter(Boolean));
  const [x, y, scale] = (query.get("at") ?? "").split(",").map(Number);
  return {
    hiddenLayers: listed("hide-layers"),
    hiddenRelations: listed("hide-relations"),
    tag: query.get("tag") ?? "",
    focus: query.get("focus") ?? "",
    depth: readDepth(query.get("depth")),
    direction: DIRECTIONS.find((direction) => direction === query.get("show")) ?? "",
    camera: [x, y, scale].every(Number.isFinite) && scale > 0 ? { x, y, scale } : undefined,
  };
}

export function addressOf(choices) {
  const { hiddenLayers, hiddenRelations, tag, focus, depth, direction, camera } = choices;
  const values = {
    "hide-layers": [...hiddenLayers].join(),
    "hide-relations": [...hiddenRelations].join(),
    tag,
    focus,
    depth: focus && depthAsText(depth),
    show: focus && direction,
    at: camera && [Math.round(camera.x), Math.round(camera.y), camera.scale.toPrecision(3)].join(),
  };
  const url = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    url.searchParams.delete(name);
    if (value) url.searchParams.set(name, value);
  }
  url.search = url.search.replaceAll("%2F", "/").replaceAll("%2C", ",");
  return url;
}
