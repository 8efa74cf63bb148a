// The forecast form: the site plan, the list of facilities and the position box all choose the same origin.
import { Plan } from "../terminals/plan.js";

export function startForm(form) {
  const plan = new Plan(document.querySelector(".plan"));
  const { event, facility, origin, incident, hours, wind_from_deg: wind } = form.elements;
  const fill = form.querySelector("#fill");

  function show() {
    for (const fields of form.querySelectorAll("[data-event]")) fields.hidden = fields.disabled = fields.dataset.event !== event.value;
    const isFire = event.value === "fire";
    const point = isFire && plan.read(origin.value);
    plan.sketch(point ? [point] : [], { pin: "pin fire" });
    plan.select(isFire ? plan.facilities.get(facility.value) : undefined);
    plan.showWind(isFire ? parseFloat(wind.value) : NaN);
    fill.hidden = !incident.value || incident.value === fill.dataset.from;
    fill.search = `incident=${incident.value}`;
  }

  plan.onPick = (point, picked) => {
    if (event.value !== "fire") return;
    origin.value = plan.write(point);
    facility.value = picked?.dataset.id ?? "";
    origin.classList.remove("is-read");
    show();
  };
  facility.addEventListener("input", () => {
    const chosen = plan.facilities.get(facility.value);
    origin.value = chosen ? plan.write(plan.centreOf(chosen)) : "";
    origin.classList.remove("is-read");
    plan.reveal(chosen);
  });
  origin.addEventListener("input", () => (facility.value = ""));
  form.addEventListener("input", ({ target }) => {
    target.classList.remove("is-read");
    show();
  });
  for (const name of form.dataset.read.split(" ")) form.elements[name]?.classList?.add("is-read");
  for (const button of form.querySelectorAll("[data-hours]")) button.addEventListener("click", () => (hours.value = button.dataset.hours));
  form.querySelector("#add-change").addEventListener("click", () => addChange(form));
  // A box that the browser refuses may be folded away, where its message could not be shown.
  form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  window.addEventListener("pageshow", show); // the browser may have put earlier values back
  show();
}

function addChange(form) {
  const [template, count] = [form.querySelector("#change"), form.elements["hourly-TOTAL_FORMS"]];
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("__prefix__", count.value++));
  template.previousElementSibling.querySelector("input").focus();
}
