// The form and the result replace each other in place, so each is set up whenever it arrives.
import { startForm } from "./form.js";
import { startCordon, startGantt, startSpread } from "./result.js";

// The spread is far down the page, and colouring it would hold up the curves.
const afterPaint = (startPart) => (part) => requestAnimationFrame(() => setTimeout(() => part.isConnected && startPart(part), 50));
const PARTS = { scenario: startForm, cordon: startCordon, gantt: startGantt, spread: afterPaint(startSpread) };
const started = new WeakSet();

function start() {
  for (const [id, startPart] of Object.entries(PARTS)) {
    const part = document.getElementById(id);
    if (!part || started.has(part)) continue;
    started.add(part);
    startPart(part);
  }
}

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  start();
  if (!detail.boosted) return;
  for (const next of document.querySelectorAll(".rail [name=next]")) next.value = location.pathname + location.search; // after a change of language
  const refusal = document.querySelector("[aria-invalid=true], form .notice.error");
  if (refusal) refusal.scrollIntoView({ block: "center" });
  else window.scrollTo(0, 0);
  (document.querySelector("[aria-invalid=true]") ?? document.getElementById("main")).focus({ preventScroll: true });
});
// Plotly's first chart is much its slowest, so one is drawn unseen while the form is being filled in.
window.addEventListener("load", () => {
  if (!document.getElementById("scenario")) return;
  const [unseen, line] = [document.createElement("div"), { x: [0, 1], y: [1, 0], mode: "lines" }];
  Plotly.newPlot(unseen, [line, { ...line, fill: "toself" }], { shapes: [{ type: "line" }] }).then(Plotly.purge);
});
// A download leaves the page as it is, so its form must not stay busy.
document.addEventListener("submit", ({ target, submitter }) => {
  if (submitter?.hasAttribute("formaction")) setTimeout(() => (target.ariaBusy = null));
});
start();
