// The page inside another site's frame. Its other half is embed.js. Only allowed origins can frame it.

// Tells the host the page's height, and where to come back to.
function report() {
  const expired = new URLSearchParams(location.search).has("expired");
  const conversation = expired ? "" : location.pathname.match(/^\/embed\/talk\/[^/]+\//)?.[0];
  parent.postMessage({ height: document.body.offsetHeight, title: document.title, path: location.pathname + location.search, conversation }, "*");
}
new ResizeObserver(report).observe(document.body);

// The browser's Back button leads to the first page, which offers the conversation that was left.
const resume = document.getElementById("resume");
addEventListener("message", ({ source, data }) => {
  if (source !== parent || !resume || !/^\/embed\/talk\/[\w:-]+\/$/.test(data?.conversation)) return;
  resume.href = data.conversation;
  resume.hidden = false;
});

// Tells the host of lists and choices, once it has answered from an origin that the owner has allowed.
const allowedOrigins = document.currentScript.dataset.origins.split(" ");
let host, lastList;
const itemOf = ({ dataset: { id, title } }) => ({ id, title });

function announce() {
  if (!host) return;
  const items = document.querySelector(".results") && [...document.querySelectorAll(".card")].map(itemOf);
  if (items && JSON.stringify(items) !== lastList) parent.postMessage({ event: "list", detail: { items } }, host);
  lastList = JSON.stringify(items);
  const chosen = document.querySelector("[data-just-chosen]");
  if (chosen) parent.postMessage({ event: "chosen", detail: { item: itemOf(chosen) } }, host);
  chosen?.removeAttribute("data-just-chosen");
}
addEventListener("message", ({ source, origin }) => {
  if (host || source !== parent || !allowedOrigins.includes(origin)) return;
  host = origin;
  announce();
});
document.addEventListener("htmx:afterSwap", announce);

// Keeps notices in the part of the frame that is on screen. A frame isn't told when its host scrolls, so it asks.
const onScreen = new IntersectionObserver(([{ intersectionRect, isIntersecting }]) => {
  onScreen.disconnect();
  if (isIntersecting) document.body.style.setProperty("--below-screen", `${innerHeight - intersectionRect.bottom}px`);
});
setInterval(() => document.querySelector(".toast, #trouble:not([hidden])") && onScreen.observe(document.body), 100);
