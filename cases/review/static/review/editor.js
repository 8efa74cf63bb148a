// The form that corrects or adds a triple. It offers only the relations that the ontology allows.
import { copyOf, dressFor } from "./parts.js";

export const ontology = JSON.parse(document.getElementById("vocabulary").textContent);
export const ENDS = ["subject", "object"];

export class TripleEditor {
  onChange = () => {};
  #passage;

  // `content` is a triple, whose ends may be incomplete. It is changed in place.
  constructor(passage, purpose, content) {
    Object.assign(this, { purpose, content, form: copyOf("triple-editor") });
    this.#passage = passage;
    dressFor(this.form, purpose);
    const concepts = [["", this.form.querySelector("[data-any]").dataset.any], ...Object.entries(ontology.concepts)];
    for (const end of ENDS) {
      this.form[`${end}_concept`].append(...concepts.map(([value, label]) => new Option(label, value)));
      this.form[end].value = content[end].text;
    }
    this.#offer();
    this.form.addEventListener("input", ({ target }) => this.#read(target));
  }

  take(end, words) {
    Object.assign(this.content[end], words);
    this.form[end].value = words.text;
    this.#changed();
  }

  // The fields that the API takes, or false after saying what is wrong.
  fields() {
    const { subject, relation, object } = this.content;
    const problem = ENDS.some((end) => !(this.content[end].end > 0)) ? "words" : subject.text === object.text ? "same" : relation ? "" : "relation";
    const message = this.form.querySelector(".errorlist");
    message.textContent = message.dataset[problem] ?? "";
    if (problem) return false;
    const ends = ENDS.map((end) => [end, this.content[end]]);
    return Object.assign({ relation }, ...ends.map(([end, { text, start, concept }]) => ({ [end]: text, [`${end}_start`]: start, [`${end}_concept`]: concept })));
  }

  #read({ name, value }) {
    if (ENDS.includes(name)) {
      const end = this.content[name];
      Object.assign(end, this.#passage.find(value, end.start || this.#passage.span.start) ?? { text: value, end: 0 });
    } else if (name === "relation") {
      this.content.relation = value;
      if (value) for (const end of ENDS) this.content[end].concept ||= ontology.relations[value][end][0];
    } else {
      this.content[name.split("_")[0]].concept = value;
    }
    this.#offer();
    this.#changed();
  }

  #offer() {
    const fits = ([, signature]) => ENDS.every((end) => !this.content[end].concept || signature[end].includes(this.content[end].concept));
    const allowed = Object.entries(ontology.relations).filter(fits);
    const isTyped = ENDS.every((end) => this.content[end].concept);
    if (!isTyped || !allowed.some(([name]) => name === this.content.relation)) this.content.relation = isTyped && allowed.length === 1 ? allowed[0][0] : "";
    const options = allowed.map(([name, { label }]) => new Option(label, name));
    this.form.relation.replaceChildren(...(this.content.relation ? [] : [new Option("…", "")]), ...options);
    this.form.relation.value = this.content.relation;
    for (const end of ENDS) this.form[`${end}_concept`].value = this.content[end].concept;
  }

  #changed() {
    for (const end of ENDS) this.form[end].ariaInvalid = String(Boolean(this.form[end].value) && !(this.content[end].end > 0));
    this.form.querySelector(".errorlist").textContent = "";
    this.onChange();
  }
}
