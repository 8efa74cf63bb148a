// One hour's table of values, kept in step with the site plan and the regions on its pictures.
import { Plan } from "../terminals/plan.js";
import { Region, areaOf } from "./region.js";

const plans = new Map(); // by address: one drawing serves every snapshot of a case
const READERS = { text: (text) => text, number: Number, percent: (text) => text / 100, point: (text) => text.split(",").map(Number) };

const FIRST_BOX = [[0.4, 0.4], [0.6, 0.4], [0.6, 0.6], [0.4, 0.6]];

const keyOf = (row) => JSON.parse(row.dataset.keyPath);
const frameOf = (picture) => JSON.parse(picture.dataset.frame);
const fieldsOf = (row) => [row.querySelector("[data-value]"), row.querySelector("[data-inferred]")];

function isEdited(row) {
  const [field, inferred] = fieldsOf(row);
  const proposed = field.options ? (field.querySelector("[selected]")?.value ?? "") : field.defaultValue;
  return field.value !== proposed || (field.value !== "" && inferred.checked !== inferred.defaultChecked);
}

async function fetchPlan(address) {
  const response = await fetch(address, { redirect: "manual" });
  if (!response.ok) throw new Error(`The site plan answered ${response.status}`);
  const holder = document.createElement("div");
  holder.innerHTML = await response.text();
  return { figure: holder.querySelector(".plan") };
}

export class SnapshotView {
  #card;
  #form;
  #regions;
  #drawn = []; // of { picture, region }, by the reviewer
  #plan;

  constructor(card) {
    this.#card = card;
    this.#form = card.find("form.hour-table");
    this.#regions = [...card.element.querySelectorAll(".picture")].flatMap((picture) =>
      JSON.parse(picture.dataset.regions).map((region) => new Region(picture, region, (moved) => this.#measure(moved))),
    );
    for (const image of card.element.querySelectorAll(".picture img")) {
      const newest = () => this.#drawn.findLast(({ picture }) => picture === image.parentElement)?.region;
      image.addEventListener("pointerdown", (event) => card.state === "pending" && newest()?.dragFrom(event));
    }
    this.#form.addEventListener("input", () => this.#mark());
    this.#form.addEventListener("focusin", ({ target }) => this.#plan?.reveal(this.#plan.facilities.get(target.closest("tbody")?.dataset.facility)));
  }

  async show() {
    const place = this.#card.find("[data-plan]");
    if (!place) return;
    const address = place.dataset.plan;
    if (!plans.has(address)) plans.set(address, fetchPlan(address).catch(() => void plans.delete(address)));
    const drawing = await plans.get(address);
    if (!drawing || !place.isConnected) return;
    place.replaceChildren(drawing.figure);
    this.#plan = drawing.plan ??= new Plan(drawing.figure);
    this.#plan.onPick = (_, facility) => facility && this.#pick(facility);
    this.#plan.select(null);
    this.#mark();
  }

  lock(isDecided) {
    const fields = this.#form.querySelector("fieldset");
    fields.disabled = isDecided || "locked" in fields.dataset;
    this.#card.element.classList.toggle("locked", fields.disabled);
  }

  edit() {
    (this.#form.querySelector(".ungrounded [data-value]") ?? this.#form.querySelector("[data-value]"))?.focus();
  }

  prefer(button) {
    this.#set(button.closest("tr"), button.value);
  }

  outline(button) {
    const source = button.closest("li");
    const choice = source.querySelector("[data-outlined]").selectedOptions[0];
    if (!choice) return;
    this.#addFacility(choice.value, choice.text);
    this.#measure(this.#draw(source.querySelector(".picture"), choice.value));
  }

  cancel() {
    for (const { region } of this.#drawn.splice(0)) region.remove();
    this.#form.reset();
    for (const region of this.#regions) region.reset();
    this.#mark();
  }

  changes() {
    if (!this.#form.reportValidity()) return false;
    const draft = this.draft();
    const change = ({ key, text, form, isInferred }) => ({ key, value: text.trim() ? READERS[form](text) : null, basis: isInferred ? "inferred" : "observed" });
    return draft && { values: draft.values.map(change), regions: draft.regions, drawn: draft.drawn };
  }

  draft() {
    const values = this.#rows().filter(isEdited).map((row) => {
      const [field, inferred] = fieldsOf(row);
      return { key: keyOf(row), text: field.value, form: row.dataset.form, isInferred: inferred.checked };
    });
    const regions = this.#regions.filter((region) => region.isEdited).map(({ number, outline }) => ({ number, outline }));
    const drawn = this.#drawn.map(({ picture, region: { facility, outline } }) => ({ ...frameOf(picture), facility, outline }));
    return values.length || regions.length || drawn.length ? { values, regions, drawn } : null;
  }

  restore({ values, regions, drawn = [] }) {
    for (const { document, second, facility, outline } of drawn) {
      const picture = [...this.#card.element.querySelectorAll(".picture")].find((it) => frameOf(it).document === document && frameOf(it).second === second);
      if (!picture) continue;
      this.#addFacility(facility, facility);
      this.#draw(picture, facility).reset(outline);
    }
    for (const { number, outline } of regions) this.#regions.find((region) => region.number === number)?.reset(outline);
    for (const { key, text, isInferred } of values) {
      if (!this.#row(key) && key[0] === "facilities") this.#addFacility(key[1], key[1]);
      if (!this.#row(key)) continue;
      const [field, inferred] = fieldsOf(this.#row(key));
      [field.value, inferred.checked] = [text, isInferred];
    }
    this.#mark();
  }

  // A facility has one new region at a time.
  #draw(picture, facility) {
    this.#drawn.find(({ region }) => region.facility === facility)?.region.remove();
    const sizes = { m2: frameOf(picture).ground * areaOf(FIRST_BOX), whole: this.#card.data.areas[facility] };
    const region = new Region(picture, { facility, outline: FIRST_BOX, ...sizes, measures: ["damaged_area_m2", "damage_ratio"] }, (moved) => this.#measure(moved));
    this.#drawn = [...this.#drawn.filter((other) => other.region.facility !== facility), { picture, region }];
    return region;
  }

  #rows() {
    return [...this.#form.querySelectorAll("[data-key-path]")];
  }

  #row(key) {
    return this.#rows().find((row) => keyOf(row).every((part, at) => part === key[at]));
  }

  #set(row, text) {
    fieldsOf(row)[0].value = text;
    this.#mark();
    this.#card.keepDraft();
  }

  // The values that rest on an outline follow it, so that the reviewer sees what they approve.
  #measure({ facility, area, whole, measures }) {
    const values = { damaged_area_m2: area, damage_ratio: area && whole && 100 * Math.min(area / whole, 1) };
    for (const attribute of measures) {
      if (!values[attribute]) continue;
      const row = this.#row(["facilities", facility, attribute]);
      fieldsOf(row)[1].checked = false; // measured, and so not inferred
      this.#set(row, Number(values[attribute].toFixed(2)));
    }
    this.#card.keepDraft();
  }

  #pick(facility) {
    const { id, label } = facility.dataset;
    this.#plan.select(facility);
    if (this.#form.querySelector("fieldset").disabled) return;
    this.#addFacility(id, label);
    fieldsOf(this.#row(["facilities", id, "status"]))[0].focus();
  }

  #addFacility(id, label) {
    const body = this.#form.querySelector("template").content.querySelector("tbody").cloneNode(true);
    body.dataset.facility = id;
    for (const row of [...body.rows]) {
      const key = ["facilities", id, keyOf(row)[2]];
      if (this.#row(key)) row.remove();
      row.dataset.keyPath = JSON.stringify(key);
      row.cells[0].prepend(`${label} · `);
    }
    for (const choice of this.#card.element.querySelectorAll("[data-outlined]")) {
      if (![...choice.options].some(({ value }) => value === id)) choice.add(new Option(label, id));
      choice.value = id;
    }
    const listed = [...this.#form.querySelectorAll("[data-facility]")].find((it) => it.dataset.facility === id);
    if (listed) listed.append(...body.rows);
    else this.#form.querySelector("table").append(body);
  }

  #mark() {
    const lost = new Map(Object.entries(this.#card.data.lost));
    for (const row of this.#rows()) {
      const [[, id, attribute], [field]] = [keyOf(row), fieldsOf(row)];
      row.classList.toggle("edited", isEdited(row));
      row.classList.toggle("unknown", field.value === "");
      if (isEdited(row) && attribute === "damage_ratio") lost.set(id, field.value / 100);
    }
    if (!this.#plan?.figure.isConnected) return;
    const named = new Set([...this.#form.querySelectorAll("[data-facility]")].filter((body) => body.querySelector("tr:not(.unknown)")).map((body) => body.dataset.facility));
    for (const [id, facility] of this.#plan.facilities) {
      facility.style.setProperty("--loss", lost.get(id) ?? 0);
      facility.classList.toggle("named", named.has(id));
    }
  }
}
