// What we draw around vis-network's own nodes and arrows: the backdrop and the spotlight.
// A frame is `{context, scene, look, scale, bounds, radiusOf}`; lengths in pixels divide by scale.

const TURN = 2 * Math.PI;
const MAX_LINES = 5000;
const MIN_SCALE_FOR_LINES = 0.08;

export const contains = (bounds, { x, y }, margin = 0) =>
  x >= bounds.left - margin &&
  x <= bounds.right + margin &&
  y >= bounds.top - margin &&
  y <= bounds.bottom + margin;

/** All that vis-network does not draw, as plain discs and lines in a few batches. */
export function paintBackdrop(frame, foreground) {
  const { context, scene, look, scale, bounds } = frame;
  context.save();
  context.fillStyle = look.colour("cluster");
  for (const disc of scene.discs) {
    if (contains(bounds, disc, disc.radius)) fillDisc(context, disc, disc.radius);
  }
  context.strokeStyle = look.colour("mentions");
  context.lineWidth = 1 / scale;
  context.globalAlpha = 0.45;
  let lines = 0;
  for (const edge of scene.edges) {
    const [from, to] = [scene.places.get(edge.from), scene.places.get(edge.to)];
    // Links between clusters would bury a crowded view. They show when one end is pointed at.
    if (from.cluster !== to.cluster || foreground.edges.has(edge)) continue;
    if (!contains(bounds, from) && !contains(bounds, to)) continue;
    if (scale < MIN_SCALE_FOR_LINES || lines++ > MAX_LINES) break;
    strokeLine(context, from, to);
  }
  context.globalAlpha = 1;
  for (const node of scene.nodes) {
    if (!foreground.nodes.has(node) && contains(bounds, scene.places.get(node.id), node.radius)) {
      paintNode(frame, node);
    }
  }
  context.restore();
}

/** Dims everything but `node`, its neighbours and its links, and returns those nodes. */
export function paintSpotlight(frame, node, model) {
  const { context, scene, look, scale, bounds } = frame;
  const isShown = (edge) => scene.isFollowed(edge) && scene.places.has(model.across(edge, node).id);
  const edges = node.edges.filter(isShown);
  context.save();
  context.globalAlpha = 0.8;
  context.fillStyle = look.colour("canvas");
  context.fillRect(bounds.left, bounds.top, bounds.right - bounds.left, bounds.bottom - bounds.top);
  context.globalAlpha = edges.length > 60 ? 0.45 : 1;
  context.lineWidth = 1.5 / scale;
  for (const edge of edges) paintArrow(frame, edge, frame.radiusOf(model.nodes[edge.to]));
  context.globalAlpha = 1;
  const nodes = new Set([node, ...edges.map((edge) => model.across(edge, node))]);
  for (const each of nodes) paintNode(frame, each);
  context.restore();
  return [...nodes];
}

function paintNode({ context, scene, look, scale, radiusOf }, node) {
  const [place, radius] = [scene.places.get(node.id), radiusOf(node)];
  context.fillStyle = look.ofNode(node);
  // At this size a square looks the same, and is many times cheaper.
  if (radius * scale > 1.5) fillDisc(context, place, radius);
  else context.fillRect(place.x - radius, place.y - radius, 2 * radius, 2 * radius);
}

function paintArrow({ context, scene, look, scale }, edge, clearance) {
  const [from, to] = [scene.places.get(edge.from), scene.places.get(edge.to)];
  context.strokeStyle = context.fillStyle = look.ofEdge(edge);
  context.setLineDash(look.dashesOf(edge).map((length) => length / scale));
  strokeLine(context, from, to);
  if (!look.hasArrow(edge)) return;
  context.save();
  context.translate(to.x, to.y);
  context.rotate(Math.atan2(from.y - to.y, from.x - to.x));
  context.translate(clearance, 0);
  context.scale(1 / scale, 1 / scale);
  context.fill(new Path2D("M0 0 9-4V4Z"));
  context.restore();
}

function strokeLine(context, from, to) {
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  context.stroke();
}

function fillDisc(context, { x, y }, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, TURN);
  context.fill();
}
