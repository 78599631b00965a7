// Titles beside the nodes, at a constant size on the screen.

import { contains } from "./paint.js";

const SIZE = 12;
const HEIGHT = 17;
const PADDING = 4;
const WIDTH = 160;
const AREA_EACH = 26000; // Square pixels of canvas for each label, at a middling zoom.
const MAX_TRIES = 300;
const FEW_NODES = 150;

/** Labels as many of `nodes` as fit, in their order, and returns each label's node and box. */
export function paintLabels({ context, scene, look, scale, bounds, radiusOf }, nodes) {
  const width = (bounds.right - bounds.left) * scale;
  const height = (bounds.bottom - bounds.top) * scale;
  const inView = nodes.filter((node) => contains(bounds, scene.places.get(node.id)));
  const isRoomy = inView.length < FEW_NODES;
  const limit = isRoomy ? FEW_NODES : ((width * height) / AREA_EACH) * Math.min(0.5 + 2 * scale, 2);
  const room = Math.min(inView.length > 20 ? WIDTH : 1.7 * WIDTH, 0.36 * width);
  const boxOf = (node) => {
    const { x, y } = scene.places.get(node.id);
    const radius = radiusOf(node) * scale;
    const [left, top] = [(x - bounds.left) * scale - radius, (y - bounds.top) * scale - radius];
    return box(left, top, 2 * radius, 2 * radius);
  };
  // Where there is room, a label keeps clear of the nodes as well as of other labels.
  const taken = isRoomy ? inView.map(boxOf) : [];
  const isFree = (place) =>
    place.left >= 0 && place.right <= width && !taken.some((other) => overlap(place, other));

  context.save();
  context.translate(bounds.left, bounds.top);
  context.scale(1 / scale, 1 / scale);
  context.font = `${SIZE}px ${look.font}`;
  Object.assign(context, { textAlign: "left", textBaseline: "middle", lineJoin: "round" });
  context.lineWidth = 3;
  const labels = [];
  for (const node of inView.slice(0, MAX_TRIES)) {
    if (labels.length >= limit) break;
    const label = shorten(context, node.title, room);
    const place = placesBeside(boxOf(node), label.width + 2 * PADDING).find(isFree);
    if (!place) continue;
    taken.push(place);
    labels.push({ node, box: place });
    if (!isRoomy) paintPlate(context, look, place);
    paintText(context, look, label.text, place);
  }
  context.restore();
  return labels;
}

/** For a label that lies over other nodes. */
function paintPlate(context, look, { left, right, top }) {
  context.fillStyle = look.colour("canvas");
  context.globalAlpha = 0.85;
  context.beginPath();
  context.roundRect(left, top, right - left, HEIGHT, PADDING);
  context.fill();
  context.globalAlpha = 1;
}

function paintText(context, look, text, { left, top }) {
  context.strokeStyle = look.colour("canvas");
  context.fillStyle = look.colour("label");
  context.strokeText(text, left + PADDING, top + HEIGHT / 2 + 1);
  context.fillText(text, left + PADDING, top + HEIGHT / 2 + 1);
}

function placesBeside({ left, right, top, bottom }, width) {
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const [below, above] = [bottom + 1, top - 1 - HEIGHT];
  const corners = [
    [x - width / 2, below],
    [x - width / 2, above],
    [right + 1, y - HEIGHT / 2],
    [left - 1 - width, y - HEIGHT / 2],
    ...[below, above].flatMap((level) => [left, right - width].map((side) => [side, level])),
  ];
  return corners.map((corner) => box(...corner, width, HEIGHT));
}

function shorten(context, title, room) {
  const full = context.measureText(title).width;
  if (full <= room) return { text: title, width: full };
  const characters = [...title];
  const kept = characters.slice(0, Math.floor((characters.length * room) / full) - 1);
  const text = `${kept.join("").trimEnd()}…`;
  return { text, width: context.measureText(text).width };
}

const box = (left, top, width, height) => ({
  left,
  top,
  right: left + width,
  bottom: top + height,
});

const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
