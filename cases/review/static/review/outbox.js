// Sends decisions in order, in the background, and keeps each until the server has answered it.
// Events: "change", and "refused" with the entry as its detail.
import { drafts, refused, unsent, user } from "./storage.js";

const RETRY_MS = 2000;
const TIMEOUT_MS = 40_000;
const MOST_FAULTS = 5; // a request that keeps crashing the server must not hold up the others

export function post(url, body, headers = {}) {
  // Read each time, because signing in again changes it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const options = { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) };
  return fetch(url, { ...options, headers: { "X-CSRFToken": token, Reviewer: user, ...headers } });
}

const wording = (answer) => (typeof answer === "object" && answer ? Object.values(answer).map(wording).filter(Boolean).join(" ") : typeof answer === "string" ? answer : "");

class Outbox extends EventTarget {
  trouble = ""; // "offline" or "signed-out"
  #isSending = false;
  #timer;
  #serial = 0;
  #waiting = new Map();

  get size() {
    return unsent.values().length;
  }

  // An entry has `card`, `url`, `body`, `summary` and `page`. Resolves with the answer once saved, and never if refused.
  send(entry) {
    const newest = parseInt(unsent.values().at(-1)?.id ?? 0);
    this.#serial = Math.max(Date.now(), this.#serial + 1, newest + 1);
    const id = `${this.#serial}-${Math.random().toString(36).slice(2)}`;
    unsent.set(id, { ...entry, id, tries: 0, faults: 0 });
    this.#tell();
    this.flush();
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  async flush() {
    if (this.#isSending) return;
    this.#isSending = true;
    clearTimeout(this.#timer);
    for (let entry; (entry = unsent.values()[0]); ) {
      this.trouble = await this.#deliver(entry);
      if (this.trouble) break;
      this.#tell();
    }
    this.#isSending = false;
    if (this.size) this.#timer = setTimeout(() => this.flush(), RETRY_MS);
    else this.trouble = "";
    this.#tell();
  }

  async #deliver(entry) {
    entry.tries += 1;
    unsent.set(entry.id, entry);
    const response = await post(entry.url, JSON.stringify(entry.body), { "Content-Type": "application/json" }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    const stored = unsent.get(entry.id);
    if (!response || response.status > 500) return "offline";
    if (response.status === 401 || response.type === "opaqueredirect" || answer?.detail?.startsWith("CSRF")) return "signed-out";
    if (stored && response.status === 500 && stored.faults < MOST_FAULTS) {
      unsent.set(entry.id, { ...stored, faults: stored.faults + 1 });
      return "offline";
    }
    // An earlier try, or another tab's, may have arrived without its answer coming back.
    if (response.ok || !stored || (answer?.repeated && stored.tries > 1)) {
      unsent.delete(entry.id);
      this.#waiting.get(entry.id)?.(response.ok ? answer : null);
    } else {
      this.#refuse(entry, wording(answer));
    }
    this.#waiting.delete(entry.id);
    return "";
  }

  #refuse(entry, message) {
    // What followed on the same card, such as an undo, rested on this.
    const dropped = unsent.values().filter((other) => other.card === entry.card && !other.standsAlone);
    for (const lost of [entry, ...dropped]) {
      unsent.delete(lost.id);
      if (lost.draft) drafts.set(lost.card, lost.draft);
    }
    refused.set(entry.id, { ...entry, message });
    this.dispatchEvent(new CustomEvent("refused", { detail: entry }));
  }

  #tell() {
    this.dispatchEvent(new Event("change"));
  }
}

export const outbox = new Outbox();
