// What we draw around vis-network's own nodes and arrows: the backdrop, labels and the spotlight.
// A frame is `{context, scene, look, scale, bounds, radiusOf}`; lengths in pixels divide by scale.

const TURN = 2 * Math.PI;
const MAX_LINES = 5000;
const LABEL = { size: 12, width: 190, height: 17, gap: 4, tries: 600, areaEach: 14000 };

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
  for (const disc of scene.clusters) {
    if (contains(bounds, disc, disc.radius)) fillDisc(context, disc, disc.radius);
  }
  context.strokeStyle = look.colour("mentions");
  context.lineWidth = 1 / scale;
  context.globalAlpha = 0.3;
  let lines = 0;
  for (const edge of scene.edges) {
    const [from, to] = [scene.places.get(edge.from), scene.places.get(edge.to)];
    // Links between clusters would bury a crowded view. They show when one end is pointed at.
    if (from.cluster !== to.cluster || foreground.edges.has(edge)) continue;
    if (!contains(bounds, from) && !contains(bounds, to)) continue;
    if (scale < 0.1 || lines++ > MAX_LINES) break;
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

/** Labels for as many of `nodes` as fit, in their order, so zooming in reveals more. */
export function paintLabels({ context, scene, look, scale, bounds, radiusOf }, nodes) {
  const [width, height] = [(bounds.right - bounds.left) * scale, (bounds.bottom - bounds.top) * scale];
  const limit = (width * height * Math.min(0.45 + 2 * scale, 2)) / LABEL.areaEach / 2;
  const inView = nodes.filter((node) => contains(bounds, scene.places.get(node.id)));
  const toScreen = (node) => {
    const { x, y } = scene.places.get(node.id);
    return [(x - bounds.left) * scale, (y - bounds.top) * scale, radiusOf(node) * scale];
  };
  // Where there is room, a label also keeps clear of the nodes.
  const taken = (inView.length < 150 ? inView : []).map(toScreen).map(([x, y, radius]) => {
    return { left: x - radius, right: x + radius, top: y - radius, bottom: y + radius };
  });
  const labelled = [];
  context.save();
  context.translate(bounds.left, bounds.top);
  context.scale(1 / scale, 1 / scale);
  context.font = `500 ${LABEL.size}px ${look.font}`;
  Object.assign(context, { textAlign: "left", textBaseline: "middle", lineJoin: "round" });
  context.lineWidth = 4;
  context.strokeStyle = look.colour("canvas");
  context.fillStyle = look.colour("label");
  for (const node of inView.slice(0, LABEL.tries)) {
    if (labelled.length >= limit) break;
    node.label ??= shorten(context, node.title);
    const box = boxesBeside(toScreen(node), node.label.width).find(
      (box) => box.left >= 0 && box.right <= width && !taken.some((other) => overlap(box, other)),
    );
    if (!box) continue;
    taken.push(box);
    labelled.push({ node, box });
    context.strokeText(node.label.text, box.left + LABEL.gap, box.top + LABEL.height / 2);
    context.fillText(node.label.text, box.left + LABEL.gap, box.top + LABEL.height / 2);
  }
  context.restore();
  return labelled;
}

function boxesBeside([x, y, radius], textWidth) {
  const [width, height, reach] = [textWidth + 2 * LABEL.gap, LABEL.height, radius + 1];
  const corners = [
    [x - width / 2, y + reach],
    [x - width / 2, y - reach - height],
    [x + reach, y - height / 2],
    [x - reach - width, y - height / 2],
  ];
  return corners.map(([left, top]) => ({ left, top, right: left + width, bottom: top + height }));
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function shorten(context, title) {
  const characters = [...title];
  const full = context.measureText(title).width;
  if (full <= LABEL.width) return { text: title, width: full };
  const kept = characters.slice(0, Math.floor((characters.length * LABEL.width) / full) - 1);
  const text = `${kept.join("").trimEnd()}…`;
  return { text, width: context.measureText(text).width };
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
