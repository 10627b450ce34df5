// Comforts on a conversation's page, which works without them.

const stage = document.getElementById("stage");

// However slow a double click is, its second half must not land on the next question.
stage.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault(), true);

// The presses that have no answer yet, of which the first is under way. Those made behind a reaction wait their turn,
// since the list stays. Those behind an answer are dropped, since their question is about to go.
let presses = [];

function pressOf(button) {
  const values = new FormData(button.form, button);
  const identity = JSON.stringify([button.form.action, values.get("item"), button.value]);
  return { identity, values, url: button.form.action, swap: button.closest("[hx-swap]")?.getAttribute("hx-swap") };
}

const isPending = (press) => presses.some(({ identity }) => identity === press.identity);

function showBusy() {
  stage.ariaBusy = presses.length > 0;
  for (const button of stage.querySelectorAll("button")) button.classList.toggle("busy", isPending(pressOf(button)));
}

stage.addEventListener("htmx:confirm", (event) => {
  const { elt, triggeringEvent } = event.detail;
  if (elt === stage) return; // one that has waited
  const press = pressOf(elt.closest("button") ?? triggeringEvent.submitter ?? elt.querySelector("button"));
  if (presses.length) event.preventDefault();
  if (!isPending(press) && presses.every(({ values }) => values.has("item"))) presses.push(press);
  showBusy();
});

stage.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  xhr.addEventListener("loadend", () => {
    // After a failure the rest are given up too, so that its message stays.
    presses = xhr.status === 200 ? presses.slice(1) : [];
    showBusy();
    const [next] = presses;
    if (next) htmx.ajax("POST", next.url, { source: stage, values: next.values, swap: next.swap });
  });
});

// When a card leaves the list, the keyboard carries on from the one that takes its place.
let cardPosition = -1;
stage.addEventListener("htmx:beforeSwap", () => {
  cardPosition = [...stage.querySelectorAll(".card")].indexOf(document.activeElement.closest(".card"));
});
stage.addEventListener("htmx:afterSettle", () => {
  showBusy();
  if (document.activeElement === document.body && cardPosition >= 0) {
    stage.querySelectorAll(".card")[cardPosition]?.querySelector(".reactions button").focus({ preventScroll: true });
  }
});

// A long question is answered from its foot, and what follows it is read from the top. A list keeps its place.
let leavesQuestion = false;
stage.addEventListener("htmx:beforeSwap", () => (leavesQuestion = stage.querySelector(".question") !== null));
stage.addEventListener("htmx:afterSwap", () => leavesQuestion && scrollTo(0, 0));

// After "Back", a reload should show the open turn, not the earlier one in the address.
stage.addEventListener("htmx:afterSwap", () => history.replaceState(null, "", location.pathname.replace(/turns\/\d+\/$/, "")));
