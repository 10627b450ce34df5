// Shows a catalogue's conversation where this script stands:
// <script src="https://your-rfcr/static/embed.js" data-catalog="SLUG"></script>
(() => {
  const script = document.currentScript;
  const { origin } = new URL(script.src);
  const start = `/embed/${encodeURIComponent(script.dataset.catalog)}/`;
  const memory = `rfcr:${origin}${start}`;
  const frame = document.createElement("iframe");
  frame.title = script.dataset.title ?? "Find what suits you";
  frame.style.cssText = "width: 100%; height: 32rem; border: 0; border-radius: 1rem";
  script.after(frame);

  addEventListener("message", ({ source, data, origin: sender }) => {
    if (source !== frame.contentWindow || sender !== origin) return;
    const shrinks = data.height < frame.offsetHeight - 200 && frame.getBoundingClientRect().top < 0;
    frame.style.height = `${data.height}px`;
    if (shrinks) frame.scrollIntoView();
    // Kept by the host page, so that a reload carries on with no third-party cookie.
    sessionStorage.setItem(memory, data.path);
  });

  let path = start;
  try {
    path = sessionStorage.getItem(memory) ?? start;
    sessionStorage.removeItem(memory); // if that conversation has expired, the next reload starts afresh
  } catch {
    // The browser blocks storage, so a reload starts afresh.
  }
  frame.src = origin + path;
})();
