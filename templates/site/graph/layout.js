// Where each node stands: a deterministic function of the graph, in near-linear time.
//
// Nodes are grouped into small clusters. Each cluster is drawn by itself and then treated as one
// disc, and the discs are arranged in the same way, so quadratic work is only ever done on a few
// dozen things. The browser does this because a build would have to redo it for each changed link.

import { findClusters, linksBetween, MAX_COMPONENT } from "./clusters.js";

const LINK_LENGTH = 90;
const NODE_ROOM = 22; // The radius that a node keeps to itself.
const CLUSTER_MARGIN = 30;
const WIDER = 1.12; // Screens are wider than they are tall.
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const TURNS = [0, 0.2, -0.2, 0.45, -0.45, 0.75, -0.75, 1.1, -1.1]; // Directions to try, in radians.
const ROUNDS = 10;
const ROUNDS_FOR_ONE_CLUSTER = 40; // A graph that small can afford more.
const LAST_STEP = 0.1; // The share of a pair's error that the last round corrects.

const length = ({ x, y }) => Math.sqrt(x * x + y * y);
const angleOf = ({ x, y }) => Math.atan2(y, x);
const minus = (one, other) => ({ x: one.x - other.x, y: one.y - other.y });
const polar = (radius, angle) => ({ x: radius * Math.cos(angle), y: radius * Math.sin(angle) });

/** `{x, y, cluster}` for each of the nodes `0 .. count - 1`, whatever the order of `pairs`. */
export function layOut(count, pairs) {
  const links = Array.from({ length: count }, () => new Map());
  for (const [one, other] of [...pairs].sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    if (one === other) continue;
    links[one].set(other, 1);
    links[other].set(one, 1);
  }
  const clusters = findClusters(links);
  const shapes = clusters.map((cluster) => drawCluster(cluster, links));
  const points = assemble(clusters, shapes, Array(count).fill(NODE_ROOM), links);
  const spots = [];
  clusters.forEach((members, cluster) => {
    for (const node of members) {
      spots[node] = { x: Math.round(points[node].x), y: Math.round(points[node].y), cluster };
    }
  });
  return spots;
}

/** Each node as near as it can be to where its links want it. */
function drawCluster(members, links) {
  const rounds = members.length < links.length ? ROUNDS : ROUNDS_FOR_ONE_CLUSTER;
  const wanted = embed(members, (member) => links[member].keys(), rounds);
  // A long tail would claim a large and mostly empty disc.
  const room = 0.8 * Math.sqrt(members.length);
  const [points, discs] = [[], []];
  for (const index of [...members.keys()].sort((a, b) => length(wanted[a]) - length(wanted[b]))) {
    const distance = LINK_LENGTH * room * Math.tanh(length(wanted[index]) / room);
    points[index] = firstFree(angleOf(wanted[index]), distance, discs, NODE_ROOM);
    discs.push({ ...points[index], radius: NODE_ROOM });
  }
  return points;
}

/** Each disc as near the middle as it fits, on about the side where its links want it. */
function pack(members, radii, links) {
  const strongest = strongestLinks(members, links);
  const wanted = embed(members, (member) => strongest.get(member), ROUNDS_FOR_ONE_CLUSTER);
  const radiusAt = (index) => radii[members[index]];
  const remoteness = ({ x, y }) => length({ x, y: y * WIDER });
  const [points, discs] = [[], []];
  for (const index of [...members.keys()].sort((a, b) => radiusAt(b) - radiusAt(a))) {
    const side = angleOf(wanted[index]);
    const places = TURNS.map((turn) => firstFree(side + turn, 0, discs, radiusAt(index)));
    [points[index]] = places.sort((a, b) => remoteness(a) - remoteness(b));
    discs.push({ ...points[index], radius: radiusAt(index) });
  }
  return points;
}

/** The place of every node, given the shape of each group. */
function assemble(groups, shapes, radii, links) {
  const offsets = shapes.map(centred);
  const reaches = groups.map((group, number) => {
    const edges = group.map((node, index) => length(offsets[number][index]) + radii[node]);
    return CLUSTER_MARGIN + Math.max(...edges);
  });
  const between = linksBetween(groups, links);
  let centres;
  if (groups.length <= MAX_COMPONENT) {
    centres = pack([...groups.keys()], reaches, between);
  } else {
    const regions = findClusters(between);
    const packed = regions.map((region) => pack(region, reaches, between));
    centres = assemble(regions, packed, reaches, between);
  }
  const points = Array(links.length);
  groups.forEach((group, number) => {
    const centre = centres[number];
    offsets[number].forEach(({ x, y }, index) => {
      points[group[index]] = { x: centre.x + x, y: centre.y + y };
    });
  });
  return points;
}

/** Nearly all clusters have some link to each other, so only each one's two strongest count. */
function strongestLinks(members, links) {
  const kept = new Map(members.map((member) => [member, new Set()]));
  for (const member of members) {
    const inside = [...links[member]].filter(([other]) => kept.has(other));
    for (const [other] of inside.sort((a, b) => b[1] - a[1]).slice(0, 2)) {
      kept.get(member).add(other);
      kept.get(other).add(member);
    }
  }
  return kept;
}

/**
 * Points around 0 whose distances approach the number of links between the members.
 * This is stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018).
 */
function embed(members, neighboursOf, rounds) {
  const pairs = shuffled(connectedPairs(members, neighboursOf));
  const points = members.map((_, index) => polar(0.4 * Math.sqrt(index + 0.5), index * GOLDEN_ANGLE));
  const firstStep = Math.max(1, ...pairs.map(({ hops }) => hops)) ** 2;
  for (let round = 0; round < rounds; round++) {
    const step = firstStep * (LAST_STEP / firstStep) ** (round / (rounds - 1));
    for (const { i, j, hops } of pairs) {
      const gap = minus(points[i], points[j]);
      const share = (Math.min(step / hops ** 2, 1) / 2) * (1 - hops / (length(gap) || hops));
      points[i].x -= gap.x * share;
      points[i].y -= gap.y * share;
      points[j].x += gap.x * share;
      points[j].y += gap.y * share;
    }
  }
  return centred(points);
}

/** The indexes `i` and `j` of each two members that links connect, and how many it takes. */
function connectedPairs(members, neighboursOf) {
  const indexOf = new Map(members.map((member, index) => [member, index]));
  const near = members.map((member) =>
    [...neighboursOf(member)].filter((other) => indexOf.has(other)).map((other) => indexOf.get(other)),
  );
  const pairs = [];
  for (const i of members.keys()) {
    const hopsTo = new Map([[i, 0]]);
    for (const [j, hops] of hopsTo) {
      if (i < j) pairs.push({ i, j, hops });
      for (const next of near[j]) {
        if (!hopsTo.has(next)) hopsTo.set(next, hops + 1);
      }
    }
  }
  return pairs;
}

/** Always in the same way: this is the generator of Park and Miller, with a fixed seed. */
function shuffled(items) {
  let state = 1;
  for (let last = items.length - 1; last > 0; last--) {
    state = (state * 48271) % 2147483647;
    const other = state % (last + 1);
    [items[last], items[other]] = [items[other], items[last]];
  }
  return items;
}

function centred(points) {
  const mean = (axis) => points.reduce((total, point) => total + point[axis], 0) / points.length;
  const middle = { x: mean("x"), y: mean("y") };
  return points.map((point) => minus(point, middle));
}

/** The first point on a ray from 0, at `distance` or beyond, with `room` to each of `discs`. */
function firstFree(angle, distance, discs, room) {
  const direction = polar(1, angle);
  const blocked = [];
  for (const { x, y, radius } of discs) {
    const along = x * direction.x + y * direction.y;
    const aside = y * direction.x - x * direction.y;
    if (Math.abs(aside) >= radius + room) continue;
    const half = Math.sqrt((radius + room) ** 2 - aside ** 2);
    blocked.push({ enters: along - half, leaves: along + half });
  }
  for (const { enters, leaves } of blocked.sort((a, b) => a.enters - b.enters)) {
    if (enters < distance && distance < leaves) distance = leaves;
  }
  return polar(distance, angle);
}
