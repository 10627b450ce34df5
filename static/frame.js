// The page inside another site's frame. Its other half is embed.js. Only allowed origins can frame it.

// Tells the host the page's height, and where to come back to.
function report() {
  const expired = new URLSearchParams(location.search).has("expired");
  const conversation = expired ? "" : location.pathname.match(/^\/embed\/talk\/[^/]+\//)?.[0];
  parent.postMessage({ height: document.body.offsetHeight, path: location.pathname + location.search, conversation }, "*");
}
new ResizeObserver(report).observe(document.body);

// The browser's Back button leads to the first page, which offers the conversation that was left.
const resume = document.getElementById("resume");
addEventListener("message", ({ source, data }) => {
  if (source !== parent || !resume || !/^\/embed\/talk\/[\w:-]+\/$/.test(data?.conversation)) return;
  resume.href = data.conversation;
  resume.hidden = false;
});

// Keeps notices in the part of the frame that is on screen. A frame isn't told when its host scrolls, so it asks.
const onScreen = new IntersectionObserver(([{ intersectionRect, isIntersecting }]) => {
  onScreen.disconnect();
  if (isIntersecting) document.body.style.setProperty("--below-screen", `${innerHeight - intersectionRect.bottom}px`);
});
setInterval(() => document.querySelector(".toast, #trouble:not([hidden])") && onScreen.observe(document.body), 100);
