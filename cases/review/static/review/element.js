// A scenario field: its value, which can be changed in place, above the words that it rests on.
import { Passage } from "./passage.js";

export class ElementView {
  #field;
  #proposed;

  constructor(card) {
    this.#field = card.find("[name=value]");
    this.#proposed = this.#field.value;
    const passage = new Passage(card.find(".reading"), card.data);
    const words = passage.find(this.#proposed, passage.span.start);
    passage.draw(words ? [{ ...words, style: "object" }] : []);
  }

  lock(isDecided) {
    this.#field.inert = isDecided;
  }

  edit() {
    this.#field.focus();
  }

  cancel() {
    this.#field.value = this.#proposed;
  }

  changes() {
    return this.#field.reportValidity() && this.draft();
  }

  draft() {
    return this.#field.value === this.#proposed ? null : { value: this.#field.value };
  }

  restore({ value }) {
    this.#field.value = value;
  }
}
