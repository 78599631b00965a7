// Reads the files that pensieve_docs/site/search_index.py writes, each once and only on demand.

import { FIRST_CODE, LEVEL_SCORES, PREFIX_LENGTH } from "./settings.js";

const LEVEL_COUNT = LEVEL_SCORES.length;
const SEGMENT_SPAN = 256; // A page's number is its segment's times this, plus its place there.
const FOLDER = new URL("./", import.meta.url);

// By path and checksum, so that the files which a rebuild left alone are not fetched again.
const files = new Map();

/** One build's index. A method fails if the site has been built again, and the file changed. */
export class Index {
  static async open() {
    const response = await download(new URL("index.json", FOLDER), { cache: "no-cache" });
    return new Index(await response.json());
  }

  constructor(manifest) {
    this.manifest = manifest;
  }

  /** The level of `term` in each page that holds it, as a Map. */
  levels(term) {
    return this.#scan(term, `\t${term}\v`);
  }

  /** The same for all the terms that start with `prefix`: the highest in each page. */
  levelsOfPrefix(prefix) {
    return this.#scan(prefix, `\t${prefix}`);
  }

  /** The terms that a typo with this first letter may be corrected to, as a Set. */
  async vocabulary(letter) {
    const path = `words/${letter}.txt`;
    if (!(path in this.manifest.checksums)) return new Set();
    return this.#file(path, (text) => new Set(text.split(" ")));
  }

  /** What a result shows of a page. */
  async card(page) {
    const [segment, place] = [Math.floor(page / SEGMENT_SPAN), page % SEGMENT_SPAN];
    const size = this.manifest.cards_per_file;
    const cards = await this.#file(`pages/${segment}-${Math.floor(place / size)}.json`, JSON.parse);
    const [url, title, layer, tags, state, aliases] = cards[place % size];
    return { url, title, layer, tags, state, aliases };
  }

  /** The number of the file that holds `term`. */
  shardOf(term) {
    const start = new TextEncoder().encode([...term].slice(0, PREFIX_LENGTH).join(""));
    return crc32(start) % this.manifest.shards;
  }

  async #scan(term, needle) {
    const shard = this.shardOf(term);
    const lines = await this.#file(`terms/${shard}.txt`, (text) => text.split("\n"));
    const levels = new Map();
    lines.forEach((line, segment) => {
      for (let at = line.indexOf(needle); at >= 0; at = line.indexOf(needle, at + 1)) {
        for (let next = line.indexOf("\v", at) + 1; line.charCodeAt(next) >= FIRST_CODE; next++) {
          const code = line.charCodeAt(next) - FIRST_CODE;
          const page = segment * SEGMENT_SPAN + Math.floor(code / LEVEL_COUNT);
          levels.set(page, Math.max(code % LEVEL_COUNT, levels.get(page) ?? 0));
        }
      }
    });
    return levels;
  }

  #file(path, parse) {
    const checksum = this.manifest.checksums[path];
    const address = `${path}?${checksum}`;
    if (!files.has(address)) {
      const loading = downloadPart(new URL(address, FOLDER), checksum).then(parse);
      loading.catch(() => files.delete(address));
      files.set(address, loading);
    }
    return files.get(address);
  }
}

export async function download(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return response;
}

async function downloadPart(url, checksum) {
  // During a deployment, the browser may have cached another build's file under this address.
  for (const cache of ["default", "reload"]) {
    const response = await download(url, { cache });
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (crc32(bytes) === checksum) return new TextDecoder().decode(bytes);
  }
  throw new OtherBuildError(url);
}

export class OtherBuildError extends Error {}

function crc32(bytes) {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}
