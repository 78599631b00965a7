// Keeps the Activity page current, without closing what the reader has opened.

const PAUSE_MS = 2000;

async function refresh() {
  const shown = document.querySelector(".pv-activity");
  if (!shown || document.hidden) return;
  const response = await fetch(`?since=${shown.dataset.revision}`);
  const news = response.ok && (await response.text());
  // A click that has begun would be lost, as would a command that is selected to be copied.
  if (!news || shown.matches(":active") || !getSelection().isCollapsed) return;
  const opened = [...shown.querySelectorAll("details[open]")].map((each) => each.id);
  const focused = document.activeElement?.closest("details")?.id;
  shown.outerHTML = news;
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (focused) document.getElementById(focused)?.firstElementChild.focus({ preventScroll: true });
}

function schedule() {
  // A server that has stopped may be started again.
  setTimeout(() => refresh().then(schedule, schedule), PAUSE_MS);
}

schedule();
