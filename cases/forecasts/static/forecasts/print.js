document.getElementById("print").addEventListener("click", () => window.print());
// Paper is white, whatever the screen's theme.
const { dataset } = document.documentElement;
let theme;
window.addEventListener("beforeprint", () => ([theme, dataset.theme] = [dataset.theme, "light"]));
window.addEventListener("afterprint", () => (dataset.theme = theme));
