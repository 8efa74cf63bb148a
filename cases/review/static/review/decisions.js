// What each button of a card does. The card changes at once, and the outbox tells the server.

export class Decisions {
  history = []; // of { card, weight, undo }
  done = 0;
  #deck;

  constructor(deck) {
    this.#deck = deck;
  }

  approve(card, _, withShift) {
    if (card.view.isAdding) return card.view.submit();
    const changes = card.view.changes?.();
    if (changes === false) return; // the view says what is wrong
    if (changes) this.#decide(card, "correct", "approved", changes, []);
    else this.#decide(card, "approve", "approved", {}, this.#twins(card, withShift));
  }

  reject(card, button, withShift) {
    this.#decide(card, "reject", "rejected", { reason: button.dataset.reason }, this.#twins(card, withShift));
  }

  explain(card, _, withShift) {
    if (withShift && card.find("[name=twins]")) card.find("[name=twins]").checked = true;
    card.askReason().focus();
  }

  // Enter, in a field or on the card.
  submit(card, target) {
    const form = target.closest(".reason");
    if (!form) {
      if (card.view.isAdding || card.view.isEditingRow) return card.view.submit();
      const isEditing = target.form || card.view.draft?.();
      return isEditing && card.state === "pending" && card.find("[data-action=approve]") && this.approve(card);
    }
    if (!form.reportValidity()) return;
    const reason = form.reason.value;
    if (form.dataset.purpose === "reject") return this.#decide(card, "reject", "rejected", { reason }, this.#twins(card));
    this.#amend(card, "withdraw", "rejected", { reason });
  }

  cancel(card) {
    if (card.find(".reason")) card.find(".reason").remove();
    else card.view.cancel?.();
    card.keepDraft();
    card.element.focus({ preventScroll: true });
  }

  complete(card) {
    if (card.view.draft()?.editing) return card.view.submit();
    const body = card.view.complete();
    card.act("complete", body);
    this.#record(card, "complete", 1, () => card.act("reopen", card.view.reopen([...body.approve, ...body.reject])));
  }

  reopen(card) {
    this.#amend(card, "reopen", "pending", card.state === "complete" ? card.view.reopen([]) : {});
  }

  remove(card) {
    this.#amend(card, "remove", "removed", {});
  }

  adjudicate(card, button) {
    card.act("adjudicate", { side: button.dataset.side });
    this.#record(card, "settled", 1, null);
  }

  get canUndo() {
    return Boolean(this.#undoable());
  }

  undo() {
    const last = this.#undoable();
    if (!last) return;
    this.forget(last.card.key);
    last.undo();
    last.card.isTouched = false;
    last.card.moveTo("pending");
    last.card.keepDraft();
    this.#deck.go(this.#deck.cards.indexOf(last.card));
  }

  forget(key) {
    const entry = this.history.find(({ card }) => card.key === key);
    this.done -= entry?.weight ?? 0;
    this.history = this.history.filter((other) => other !== entry);
  }

  // The card on show, if the reviewer decided it, even on an earlier day; otherwise their last decision.
  #undoable() {
    const card = this.#deck.current;
    const own = this.history.find((entry) => entry.card === card);
    if (!own && card?.mayDecide && "mine" in card.element.dataset) {
      const undo = () => {
        delete card.element.dataset.mine;
        card.act("undo").then(() => this.#deck.refresh(card.key));
      };
      return { card, undo };
    }
    const last = own ?? this.history.at(-1);
    return last?.undo && this.#deck.cards.includes(last.card) ? last : null;
  }

  #twins(card, withShift) {
    if (!withShift && !card.find("[name=twins]")?.checked) return [];
    const isDecided = (key) => this.#deck.withheld.has(key) || this.#deck.cards.some((it) => it.key === key && it.state !== "pending");
    return (card.element.dataset.twins ?? "").split(" ").filter((id) => id && !isDecided(`item-${id}`)).map(Number);
  }

  #decide(card, action, state, body, identical) {
    const keys = identical.map((id) => `item-${id}`);
    card.act(action, identical.length ? { ...body, identical } : body);
    card.twinKeys = keys;
    this.#deck.withhold(keys);
    this.#record(card, state, 1 + keys.length, () => card.act("undo", { identical }).then(() => this.#deck.release(keys)));
  }

  #record(card, state, weight, undo) {
    this.history.push({ card, weight, undo });
    this.done += weight;
    card.isTouched = true;
    card.moveTo(state);
    this.#deck.advance();
  }

  // A change to an earlier decision, after which the card stays.
  #amend(card, action, state, body) {
    const saved = card.act(action, body);
    if (state === "pending" && card.element.dataset.kind !== "passage") saved.then(() => card.state === state && this.#deck.refresh(card.key));
    this.forget(card.key);
    delete card.element.dataset.mine;
    card.isTouched = false;
    card.moveTo(state);
    card.element.focus({ preventScroll: true });
    this.#deck.go(this.#deck.index);
  }
}
