// Which terms of a query are looked up, so that a pasted paragraph loads no more than a question.

import { isEveryday } from "./words.js";

// With the scripts, the titles and the ten pages that are read closely, this stays under 1 MB.
const SHARD_BYTES = 450_000;

export class Allowance {
  #index;
  #shards = new Set();
  #spent = 0;
  wasExceeded = false;

  /** Spends first on the terms that say most. A large shard is the sign of a common term. */
  constructor(index, terms) {
    this.#index = index;
    const rarestFirst = (one, other) =>
      isEveryday(one) - isEveryday(other) || this.#cost(one) - this.#cost(other);
    for (const term of [...terms].sort(rarestFirst)) this.admits(term);
  }

  /** Whether the term's shard is paid for, or can still be. The first always can. */
  admits(term) {
    const shard = this.#index.shardOf(term);
    if (this.#shards.has(shard)) return true;
    if (this.#shards.size && this.#spent + this.#cost(term) > SHARD_BYTES) {
      this.wasExceeded = true;
      return false;
    }
    this.#shards.add(shard);
    this.#spent += this.#cost(term);
    return true;
  }

  #cost(term) {
    return this.#index.manifest.shard_bytes[this.#index.shardOf(term)];
  }
}
