// A key presses the visible button that names it in data-key, so the keyboard can do only what the page offers.
const TYPING = "input:not([type=checkbox]), textarea, select";
const ALIASES = { j: "s", ArrowRight: "s", ArrowLeft: "k", z: "u", "？": "?", "【": "[", "】": "]" };

function nameOf({ key, code }) {
  const name = code.startsWith("Digit") ? code.at(-1) : key.length === 1 ? key.toLowerCase() : key;
  return ALIASES[name] ?? name;
}

export function listenForKeys(desk, run) {
  document.addEventListener("keydown", (event) => {
    // Safari ends a composition before its last key, which then shows only in the key code.
    if (event.isComposing || event.keyCode === 229 || event.defaultPrevented || !event.key) return;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const { target } = event;
    const name = nameOf(event);

    if (target.matches(TYPING)) {
      if (name === "Escape") run(target.closest(".reason") ? "cancel" : "focus");
      if (name === "Enter" && target.closest(".item") && !target.closest(".thread")) {
        event.preventDefault();
        if (!event.repeat) run("submit", target);
      }
      return;
    }
    if (name === "Enter" && target.matches("a, button, summary, input")) return;

    const button = [...desk.querySelectorAll("[data-key]")].find((it) => it.dataset.key === name && !it.disabled && it.offsetParent);
    const action = button?.dataset.action ?? { s: "next", k: "previous", Enter: "submit", Escape: "cancel" }[name];
    if (!action) return;
    event.preventDefault();
    // A key held down must not decide items that nobody has read.
    if (!event.repeat || action === "next" || action === "previous") run(action, button ?? target, event.shiftKey);
  });
}
