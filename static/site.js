// Small comforts. Every page works without them.

const trouble = document.getElementById("trouble");

function complain(text) {
  trouble.textContent = text;
  trouble.hidden = false;
}

document.addEventListener("htmx:responseError", ({ detail }) => {
  const page = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
  complain(page.querySelector("[data-cause]")?.textContent ?? trouble.dataset.failed);
});
document.addEventListener("htmx:sendError", () => complain(trouble.dataset.unreachable));
document.addEventListener("htmx:afterSwap", () => (trouble.hidden = true));

// A screen reader starts at the new question. The autofocus attribute would not work inside another site's frame.
const focusNews = () => document.querySelector("[data-focus]")?.focus({ preventScroll: true });
if (window === parent) focusNews();
document.addEventListener("htmx:afterSwap", focusNews);

// The address follows a link that htmx loads in place, so that a reload or a copied address shows the same.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const link = detail.requestConfig.elt;
  if (detail.shouldSwap && link.matches("[data-in-address]")) history.replaceState(null, "", link.href);
});

// A picture that fails to load gives way to the coloured cover behind it.
document.addEventListener("error", ({ target }) => target.matches?.(".cover img") && target.remove(), true);
for (const image of document.querySelectorAll(".cover img")) {
  if (image.complete && !image.naturalWidth) image.remove();
}
