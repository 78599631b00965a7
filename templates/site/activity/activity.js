// Keeps the Activity page current. Only what changed is replaced, so that what the reader has
// opened, focused or selected stays so.

const PAUSE_MS = 2000;

/** What tells a node from its siblings, whatever its content. */
function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  return `${node.nodeName} ${node.id} ${node.className}`;
}

function update(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== fresh.data) shown.data = fresh.data;
    return;
  }
  for (const { name, value } of fresh.attributes) shown.setAttribute(name, value);

  let next = shown.firstChild;
  for (const wanted of [...fresh.childNodes]) {
    // White space between elements would match anywhere, so text counts only where it stands.
    let same = next;
    const searches = wanted.nodeType === Node.ELEMENT_NODE;
    while (same && searches && identity(same) !== identity(wanted)) same = same.nextSibling;
    if (!same || identity(same) !== identity(wanted)) {
      shown.insertBefore(wanted, next);
      continue;
    }
    removeUpTo(next, same);
    update(same, wanted);
    next = same.nextSibling;
  }
  removeUpTo(next, null);
}

function removeUpTo(first, end) {
  for (let node = first; node !== end; ) {
    const following = node.nextSibling;
    node.remove();
    node = following;
  }
}

async function refresh() {
  const shown = document.querySelector(".pv-activity");
  if (!shown || document.hidden) return;
  const response = await fetch(`?since=${shown.dataset.revision}`);
  const news = response.ok && (await response.text());
  if (!news) return;
  update(shown, new DOMParser().parseFromString(news, "text/html").querySelector(".pv-activity"));
}

function schedule() {
  // A server that has stopped may be started again.
  setTimeout(() => refresh().then(schedule, schedule), PAUSE_MS);
}

schedule();
