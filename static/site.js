// Small comforts. Every page works without them.

const trouble = document.getElementById("trouble");

function complain(text) {
  trouble.textContent = text;
  trouble.hidden = false;
}

document.addEventListener("htmx:responseError", ({ detail }) => {
  const page = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
  complain(page.querySelector("[data-cause]")?.textContent ?? "Something went wrong. Please try again.");
});
document.addEventListener("htmx:sendError", () => complain("The site can’t be reached just now. Please try again."));

// However slow a double click is, its second half must not land on the next question.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("#stage button") && event.preventDefault(), true);

// A screen reader starts at the new question. The autofocus attribute would not work inside another site's frame.
const focusNews = () => document.querySelector("[data-focus]")?.focus({ preventScroll: true });
if (window === parent) focusNews();
document.addEventListener("htmx:afterSwap", focusNews);

// When a card leaves the list, the keyboard carries on from the one that takes its place.
let cardPosition = -1;
document.addEventListener("htmx:beforeSwap", () => {
  cardPosition = [...document.querySelectorAll(".card")].indexOf(document.activeElement.closest(".card"));
});
document.addEventListener("htmx:afterSettle", () => {
  trouble.hidden = true;
  if (document.activeElement === document.body && cardPosition >= 0) {
    document.querySelectorAll(".card")[cardPosition]?.querySelector("button").focus({ preventScroll: true });
  }
});

// After "Back", a reload should show the open turn, not the earlier one in the address.
document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.id === "stage") history.replaceState(null, "", location.pathname.replace(/turns\/\d+\/$/, ""));
});

// A picture that fails to load gives way to the coloured cover behind it.
document.addEventListener("error", ({ target }) => target.matches?.(".cover img") && target.remove(), true);
for (const image of document.querySelectorAll(".cover img")) {
  if (image.complete && !image.naturalWidth) image.remove();
}

// Tells embed.js the page's height, and where to come back to. Only allowed origins can frame this page.
if (document.documentElement.classList.contains("embedded")) {
  const report = () => parent.postMessage({ height: document.body.offsetHeight, path: location.pathname + location.search }, "*");
  new ResizeObserver(report).observe(document.body);
}
