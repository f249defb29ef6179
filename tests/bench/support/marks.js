const seen = new Set();
window.watcher?.disconnect();
window.paintedAt = {};
window.addEventListener("click", () => Object.assign(window, { clickedAt: Date.now() }), true);
window.watcher = new MutationObserver(() => {
  const shown = document.querySelector("[role=log]")?.textContent ?? "";
  const marks = [...shown.matchAll(/mark-(\d+)\./g)].map((match) => match[1]);
  const fresh = marks.filter((mark) => !seen.has(mark));
  if (fresh.length === 0) return;
  for (const mark of fresh) seen.add(mark);
  // A message that is posted as a frame begins arrives once that frame has been painted.
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    for (const mark of fresh) window.paintedAt[mark] = Date.now();
  };
  requestAnimationFrame(() => port2.postMessage(null));
});
window.watcher.observe(document.body, { childList: true, characterData: true, subtree: true });
