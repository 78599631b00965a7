// The graph, and the part of it that the reader's choices leave.

import { layOut } from "./layout.js";

const RING_GAP = 170;
const RING_ROOM = 46; // The length of ring that one node needs.
const MAX_IN_RINGS = 300; // Rings of more would be too wide to read.
// "A based on B" and "B leads to A" both say that A rests on B.
const BASIS_END = { "based-on": "to", "leads-to": "from" };

export class Model {
  constructor({ nodes, edges: rows, relations }) {
    const spots = layOut(nodes.length, rows);
    nodes.forEach((node, id) => Object.assign(node, spots[id], { id, edges: [] }));
    const edges = rows.map(([from, to, relation, change], id) => {
      return { id, from, to, relation: relations[relation], change };
    });
    for (const edge of edges) {
      nodes[edge.from].edges.push(edge);
      nodes[edge.to].edges.push(edge);
    }
    for (const node of nodes) node.radius = Math.min(6 + 1.6 * Math.sqrt(node.edges.length), 21);
    this.nodes = nodes;
    this.edges = edges;
    const importance = (node) => node.edges.length + (node.change ? edges.length : 0);
    this.ranked = [...nodes].sort((one, other) => importance(other) - importance(one));
    this.byKey = new Map(nodes.map((node) => [node.key, node]));
  }

  across(edge, node) {
    return this.nodes[edge.from === node.id ? edge.to : edge.from];
  }

  /** The nodes to show, most important first, with their edges and a place for each. */
  scene(choices) {
    const isWanted = (node) =>
      !choices.hiddenLayers.has(node.layer) && (!choices.tag || node.tags?.includes(choices.tag));
    const focus = this.byKey.get(choices.focus);
    const direction = focus && choices.direction;
    const isFollowed = (edge) =>
      !choices.hiddenRelations.has(edge.relation) && (!direction || edge.relation in BASIS_END);
    const leadsOn = (edge, node) => isFollowed(edge) && goesThatWay(edge, node, direction);
    const rings = focus && this.#rings(focus, choices.depth, isWanted, leadsOn);
    const nodes = rings?.flat() ?? this.ranked.filter(isWanted);
    const inRings = rings && nodes.length <= MAX_IN_RINGS;
    const { places, discs } = inRings ? placeInRings(rings) : placeAsBuilt(nodes);
    const edges = this.edges.filter((e) => places.has(e.from) && places.has(e.to) && isFollowed(e));
    return { nodes, edges, places, focus, isFollowed, discs };
  }

  /**
   * The wanted nodes at each distance from `focus`, each beside the others that its parent reached.
   * The way leads through unwanted ones too: hiding a note does not end what rests on it.
   */
  #rings(focus, depth, isWanted, leadsOn) {
    const seen = new Set([focus]);
    const rings = [[focus]];
    while (rings.length <= depth && rings.at(-1).length) {
      const ring = [];
      for (const node of rings.at(-1)) {
        for (const edge of node.edges.filter((edge) => leadsOn(edge, node))) {
          const other = this.across(edge, node);
          if (!seen.has(other)) ring.push(other);
          seen.add(other);
        }
      }
      rings.push(ring);
    }
    return rings.map((ring) => ring.filter((node) => node === focus || isWanted(node)));
  }
}

/** Whether `edge` leads from `node` towards its "bases", or its "dependents". */
function goesThatWay(edge, node, direction) {
  if (!direction) return true;
  const nodeIsBasis = edge[BASIS_END[edge.relation]] === node.id;
  return nodeIsBasis === (direction === "dependents");
}

function placeInRings([[focus], ...rings]) {
  const places = new Map([[focus.id, { x: 0, y: 0 }]]);
  const discs = [];
  let radius = 0;
  for (const ring of rings.filter((ring) => ring.length)) {
    radius = Math.max(radius + RING_GAP, (ring.length * RING_ROOM) / (2 * Math.PI));
    discs.push({ x: 0, y: 0, radius });
    ring.forEach((node, index) => {
      const angle = (2 * Math.PI * (index + 0.3)) / ring.length;
      places.set(node.id, { x: radius * Math.cos(angle), y: radius * Math.sin(angle) });
    });
  }
  return { places, discs };
}

function placeAsBuilt(nodes) {
  const clusters = [...Map.groupBy(nodes, (node) => node.cluster).values()];
  const discs = (clusters.length > 1 ? clusters : []).map((members) => {
    const mean = (axis) => members.reduce((sum, node) => sum + node[axis], 0) / members.length;
    const [x, y] = [mean("x"), mean("y")];
    const reach = Math.max(...members.map((node) => Math.hypot(node.x - x, node.y - y)));
    return { x, y, radius: reach + 36 };
  });
  return { places: new Map(nodes.map((node) => [node.id, node])), discs };
}
