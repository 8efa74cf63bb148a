// A passage in its context, with spans marked. Offsets count code points of the document, as on the server,
// while JavaScript's strings count UTF-16 units, so the text is held as an array of characters.
import { copyOf } from "./parts.js";

const FOLD_ABOVE = 420; // characters in a passage, past which lines that hold no mark are folded away
const NEAR = 60; // characters of context shown until it is unfolded

const length = (text) => [...text].length;

export class Passage {
  #characters;
  #offset;
  #isUnfolded = false;
  #last;

  constructor(element, { text, offset, passage }) {
    this.element = element;
    this.span = { start: passage[0], end: passage[1] };
    this.#characters = [...text];
    this.#offset = offset;
    this.text = element.appendChild(Object.assign(document.createElement("div"), { className: "passage" }));
  }

  slice(start, end) {
    return this.#characters.slice(start - this.#offset, end - this.#offset).join("");
  }

  // Marks are { start, end, style }. With `focus`, a long passage shows only the lines that hold those spans.
  draw(marks, focus = null) {
    this.#last = [marks, focus];
    const [first, last] = [this.#offset, this.#offset + this.#characters.length];
    const shown = this.#isUnfolded ? [{ start: first, end: last }] : this.#worthShowing(marks, focus);
    const edges = [this.span, ...marks, ...shown].flatMap(({ start, end }) => [start, end]);
    const cuts = [...new Set([first, last, ...edges])].filter((at) => at >= first && at <= last).sort((a, b) => a - b);
    const pieces = [];
    for (const [number, start] of cuts.slice(0, -1).entries()) {
      const covers = (span) => span.start <= start && start < span.end;
      if (shown.some(covers)) {
        const styles = marks.filter(covers).map((mark) => mark.style);
        const piece = document.createElement(styles.length ? "mark" : "span");
        piece.className = [...styles, covers(this.span) ? "" : "context"].join(" ").trim();
        piece.textContent = this.slice(start, cuts[number + 1]);
        piece.dataset.at = start;
        pieces.push(piece);
      } else if (!pieces.at(-1)?.matches(".fold")) {
        pieces.push(this.#fold());
      }
    }
    this.text.replaceChildren(...pieces);
  }

  // The screen rectangles of a span, a line each.
  rectangles({ start, end }) {
    const inside = this.#pieces().filter((piece) => piece.dataset.at >= start && piece.dataset.at < end);
    return inside.flatMap((piece) => [...piece.getClientRects()]).filter((box) => box.width);
  }

  // The selected words as { text, start, end }, less the spaces around them.
  selection() {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    const touched = range && !range.collapsed ? this.#pieces().filter((piece) => range.intersectsNode(piece.firstChild)) : [];
    if (!touched.length) return null;
    const place = (piece, node, units, otherwise) =>
      Number(piece.dataset.at) + length(piece.textContent.slice(0, node === piece.firstChild ? units : otherwise));
    const from = place(touched[0], range.startContainer, range.startOffset, 0);
    const raw = this.slice(from, place(touched.at(-1), range.endContainer, range.endOffset, Infinity));
    const [text, start] = [raw.trim(), from + length(raw) - length(raw.trimStart())];
    return text ? { text, start, end: start + length(text) } : null;
  }

  // Where typed words stand, whatever the spacing. Of several places, the nearest.
  find(words, near) {
    const wanted = [...words.replace(/\s/g, "")];
    const solid = this.#characters.flatMap((character, at) => (/\s/.test(character) ? [] : [[character, at + this.#offset]]));
    const places = solid.flatMap(([, start], from) =>
      wanted.length && wanted.every((character, step) => solid[from + step]?.[0] === character) ? [{ start, end: solid[from + wanted.length - 1][1] + 1 }] : [],
    );
    const [best] = places.sort((a, b) => Math.abs(a.start - near) - Math.abs(b.start - near));
    return best ? { text: this.slice(best.start, best.end), ...best } : null;
  }

  #pieces() {
    return [...this.text.querySelectorAll("[data-at]")];
  }

  #worthShowing(marks, focus) {
    const { start, end } = this.span;
    const isLong = focus?.length && end - start > FOLD_ABOVE;
    if (isLong) return focus.map((span) => this.#linesAround(span));
    return [{ start: start - NEAR, end: end + NEAR }, ...marks];
  }

  #linesAround({ start, end }) {
    const before = start > this.#offset ? this.#characters.lastIndexOf("\n", start - this.#offset - 1) : -1;
    const after = this.#characters.indexOf("\n", end - this.#offset);
    return { start: this.#offset + before + 1, end: this.#offset + (after < 0 ? this.#characters.length : after + 1) };
  }

  #fold() {
    const button = copyOf("fold");
    button.addEventListener("click", () => {
      this.#isUnfolded = true;
      this.draw(...this.#last);
      this.element.closest(".item").focus({ preventScroll: true });
    });
    return button;
  }
}
