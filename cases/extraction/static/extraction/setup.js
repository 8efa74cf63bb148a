// Show only the fields that the chosen engine uses.
(() => {
  const engine = document.getElementById("id_engine");
  const show = () => {
    for (const group of document.querySelectorAll("[data-engines]")) {
      group.hidden = !group.dataset.engines.split(" ").includes(engine.value) && !group.querySelector(".errorlist");
    }
  };
  engine.addEventListener("change", show);
  show();
})();
