// Which nodes belong together. Nodes are numbers, and ties go to the lower one.
// `links[node]` is a Map from each neighbour to the strength of the link.

export const MAX_COMPONENT = 80; // A connected part up to this size is readable whole.
const MAX_CLUSTER = 36;
const MIN_CLUSTER = 3;
const SWEEPS = 2;
const SETTLED = 0.8; // A round that leaves this share of the groups is the last.

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const addTo = (totals, key, amount) => totals.set(key, (totals.get(key) ?? 0) + amount);

/** A partition into groups of bounded size, a good deal fewer than the nodes. */
export function findClusters(links) {
  const parts = components(links);
  const small = parts.filter((part) => part.length <= MAX_COMPONENT);
  const inLargeParts = parts.filter((part) => part.length > MAX_COMPONENT).flat();
  const found = [...small, ...communities(inLargeParts.map((node) => [node]), links)];

  // Unlinked notes, and the leaves for which a hub had no room. The order keeps siblings close.
  const strays = found.filter((cluster) => cluster.length < MIN_CLUSTER).flat();
  const clusters = found.filter((cluster) => cluster.length >= MIN_CLUSTER);
  for (let start = 0; start < strays.length; start += MAX_CLUSTER) {
    clusters.push(strays.slice(start, start + MAX_CLUSTER));
  }
  return clusters;
}

/** The graph whose nodes are `groups`, which must hold every neighbour of their members. */
export function linksBetween(groups, links) {
  const groupOf = new Int32Array(links.length);
  groups.forEach((group, number) => group.forEach((node) => (groupOf[node] = number)));
  return groups.map((group, number) => {
    const strengths = new Map();
    for (const node of group) {
      links[node].forEach((strength, other) => addTo(strengths, groupOf[other], strength));
    }
    strengths.delete(number);
    return strengths;
  });
}

function components(links) {
  const seen = new Set();
  const parts = [];
  for (const start of links.keys()) {
    if (seen.has(start)) continue;
    seen.add(start);
    const part = [start];
    for (const node of part) {
      for (const other of links[node].keys()) {
        if (!seen.has(other)) part.push(other);
        seen.add(other);
      }
    }
    parts.push(part);
  }
  return parts;
}

/** The Louvain method, with a cap on size: merge groups for as long as modularity gains. */
function communities(groups, links) {
  const degreeOf = links.map((strengths) => sum([...strengths.values()]));
  while (groups.length) {
    const degrees = groups.map((group) => sum(group.map((node) => degreeOf[node])));
    const sizes = groups.map((group) => group.length);
    const homes = chooseHomes(linksBetween(groups, links), degrees, sizes);
    const byHome = Map.groupBy(groups, (_, number) => homes[number]);
    const isSettled = byHome.size > SETTLED * groups.length;
    groups = [...byHome.values()].map((merged) => merged.flat());
    if (isSettled) break;
  }
  return groups;
}

/** For each node, the node whose group it joins. */
function chooseHomes(links, degrees, sizes) {
  const homes = [...links.keys()];
  const [homeDegrees, homeSizes, total] = [[...degrees], [...sizes], sum(degrees)];
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const node of links.keys()) {
      let best = homes[node];
      homeDegrees[best] -= degrees[node];
      homeSizes[best] -= sizes[node];
      const pulls = new Map();
      links[node].forEach((strength, other) => addTo(pulls, homes[other], strength));
      const gainOf = (home) => (pulls.get(home) ?? 0) - (degrees[node] / total) * homeDegrees[home];
      for (const home of pulls.keys()) {
        const hasRoom = homeSizes[home] + sizes[node] <= MAX_CLUSTER;
        if (hasRoom && gainOf(home) > gainOf(best)) best = home;
      }
      homes[node] = best;
      homeDegrees[best] += degrees[node];
      homeSizes[best] += sizes[node];
    }
  }
  return homes;
}
