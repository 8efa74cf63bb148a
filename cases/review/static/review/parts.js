export const copyOf = (template) => document.getElementById(template).content.firstElementChild.cloneNode(true);

export function svgElement(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// Shows the parts of a form that are for this purpose.
export function dressFor(form, purpose) {
  form.dataset.purpose = purpose;
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== purpose;
}
