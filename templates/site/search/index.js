// Reads the files that pensieve_docs/site/search/index.py writes, each once and only on demand.

const FIRST_CODE = 32;
const WEIGHTS = 8;
const MAX_TERM = 64;
const SEGMENT_SPAN = 256; // A page's number is its segment's times this, plus its place there.
export const PREFIX_LENGTH = 3;

export class Index {
  #folder;
  #files = new Map();

  static async open(folder) {
    // All other files are asked for by revision, so a cache can never mix two builds.
    const manifest = await download(new URL("index.json", folder), { cache: "no-cache" });
    return new Index(folder, JSON.parse(manifest));
  }

  constructor(folder, manifest) {
    this.#folder = folder;
    this.manifest = manifest;
  }

  /** Calls `visit(page, weight, isExact)` for each posting of `term`, or of a term it starts. */
  async scan(term, asPrefix, visit) {
    const characters = [...term].slice(0, MAX_TERM);
    const shard = crc32(characters.slice(0, PREFIX_LENGTH).join("")) % this.manifest.shards;
    const lines = await this.#file(`terms/${shard}.txt`, (text) => text.split("\n"));
    const needle = `\t${characters.join("")}${asPrefix ? "" : "\v"}`;
    lines.forEach((line, segment) => {
      for (let at = line.indexOf(needle); at >= 0; at = line.indexOf(needle, at + 1)) {
        const start = line.indexOf("\v", at) + 1;
        const isExact = !asPrefix || start === at + needle.length + 1;
        for (let next = start; line.charCodeAt(next) >= FIRST_CODE; next++) {
          const code = line.charCodeAt(next) - FIRST_CODE;
          visit(segment * SEGMENT_SPAN + Math.floor(code / WEIGHTS), code % WEIGHTS, isExact);
        }
      }
    });
  }

  /** What a result shows of a page. */
  async card(page) {
    const [segment, place] = [Math.floor(page / SEGMENT_SPAN), page % SEGMENT_SPAN];
    const size = this.manifest.pages_per_file;
    const cards = await this.#file(`pages/${segment}-${Math.floor(place / size)}.json`, JSON.parse);
    const [url, title, layer, tags, state] = cards[place % size];
    return { url, title, layer, tags, state };
  }

  #file(path, parse) {
    if (!this.#files.has(path)) {
      const loading = download(new URL(`${path}?${this.manifest.revision}`, this.#folder));
      loading.catch(() => this.#files.delete(path));
      this.#files.set(path, loading.then(parse));
    }
    return this.#files.get(path);
  }
}

export async function download(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return response.text();
}

function crc32(text) {
  let sum = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}
