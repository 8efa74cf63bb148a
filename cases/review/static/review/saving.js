// On every review page: sends what an earlier page left unsent, and says what is not saved and why.
import { outbox } from "./outbox.js";
import { refused } from "./storage.js";

const area = document.getElementById("unsaved");
const badge = document.getElementById("saving");
const shown = new Map();
let fetchTrouble = "";

function showRefusal(entry) {
  const notice = area.querySelector("template").content.firstElementChild.cloneNode(true);
  Object.assign(notice.querySelector("a"), { href: entry.page, textContent: entry.summary });
  notice.querySelector("span span").textContent = entry.message || area.dataset.failed;
  notice.querySelector("button").addEventListener("click", () => {
    refused.delete(entry.id);
    show();
  });
  shown.set(entry.id, area.appendChild(notice));
}

function show() {
  const trouble = outbox.trouble || fetchTrouble;
  for (const notice of area.querySelectorAll("[data-trouble]")) notice.hidden = notice.dataset.trouble !== trouble;
  for (const [id, notice] of shown) if (!refused.get(id)) notice.remove();
  for (const entry of refused.values()) if (!shown.has(entry.id)) showRefusal(entry);
  const waiting = outbox.size;
  if (!waiting) document.dispatchEvent(new Event("reviewsaved"));
  if (!badge) return;
  badge.textContent = waiting ? `${badge.dataset.waiting} ${waiting}` : badge.dataset.saved;
  badge.className = `badge ${outbox.trouble ? "warn" : waiting ? "" : "good"}`;
}

export function reportFetching(trouble) {
  if (trouble === fetchTrouble) return;
  fetchTrouble = trouble;
  show();
}

outbox.addEventListener("change", show);
for (const moment of ["online", "focus"]) addEventListener(moment, () => outbox.flush());
// Nothing would be lost, but nothing is sent until a review page is open again.
addEventListener("beforeunload", (event) => outbox.size && event.preventDefault());
if (outbox.size || refused.values().length) outbox.flush();
