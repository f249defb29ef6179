const box = document.querySelector(selector).closest(".page-scroll, .transcript-scroll");
const gaps = [];
let [nodes, before] = [0, performance.now()];
window.scrolled = null;
const frame = () => {
  const now = performance.now();
  gaps.push(now - before);
  before = now;
  box.scrollTop += step;
  if (gaps.length % 20 === 0) nodes = Math.max(nodes, document.querySelectorAll("*").length);
  if (gaps.length < frames) requestAnimationFrame(frame);
  else window.scrolled = [gaps, nodes];
};
// As a wheel does, this lets go of the end that a transcript follows.
box.dispatchEvent(new WheelEvent("wheel", { deltaY: step, bubbles: true }));
requestAnimationFrame(frame);
