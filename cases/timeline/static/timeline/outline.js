// Clicks on the picture fill the outline field, which stays the one record of the points.
const picture = document.querySelector("[data-outline]");
if (picture) {
  const field = document.getElementById("id_points");
  const knownLength = document.getElementById("known-length");
  const read = () =>
    field.value.split(/\s+/).map((pair) => pair.split(",").map(Number)).filter((pair) => pair.length === 2 && pair.every(Number.isFinite));

  const draw = () => {
    const points = read();
    const [a, b] = points;
    const outline = points.length === 2 ? [a, [b[0], a[1]], b, [a[0], b[1]]] : points;
    picture.querySelector(".draft").setAttribute("points", outline.join(" "));
    picture.querySelector(".corners").setAttribute("d", points.map((point) => `M${point}h0`).join(""));
    knownLength.disabled = points.length !== 2;
  };

  picture.addEventListener("click", (event) => {
    const box = picture.getBoundingClientRect();
    const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    field.value = `${field.value} ${shares.map((share) => Math.min(1, Math.max(0, share)).toFixed(4))}`.trim();
    draw();
  });
  document.querySelector("[data-outline-clear]").addEventListener("click", () => {
    field.value = "";
    draw();
  });
  knownLength.addEventListener("input", () => {
    const [a, b] = read();
    const box = picture.getBoundingClientRect();
    const width = knownLength.valueAsNumber / Math.hypot(b[0] - a[0], ((b[1] - a[1]) * box.height) / box.width);
    if (Number.isFinite(width)) document.getElementById("id_ground_width_m").value = width.toFixed(1);
  });
  field.addEventListener("input", draw);
  draw();
}
