// Shows a catalogue's conversation where this script stands:
// <script src="https://your-rfcr/static/embed.js" data-catalog="SLUG"></script>
// Its frame fires the events rfcr:list and rfcr:chosen, which bubble up to the document.
(() => {
  const script = document.currentScript;
  const { origin } = new URL(script.src);
  const start = `/embed/${encodeURIComponent(script.dataset.catalog)}/`;
  const memory = `rfcr:${origin}${start}`;
  const frame = document.createElement("iframe");
  frame.title = script.dataset.title ?? "Find what suits you";
  frame.style.cssText = "width: 100%; height: 32rem; border: 0; border-radius: 1rem";
  script.after(frame);

  // The host page keeps where the frame is and its last conversation, so neither needs a third-party cookie.
  const lastConversation = `${memory}conversation`;
  function stored(use) {
    try {
      return use(sessionStorage);
    } catch {
      return null; // the browser blocks storage, so a reload starts afresh
    }
  }
  let conversation = stored((storage) => storage.getItem(lastConversation)) ?? "";

  // A browser that refuses the frame shows a blank box, and doesn't say what to do about it.
  const advice = `RFCR: to show "${script.dataset.catalog}" here, publish it and list ${location.origin} in its Settings.`;
  let hasAnswered = false;
  frame.addEventListener("load", () => setTimeout(() => hasAnswered || console.warn(advice), 2000), { once: true });

  addEventListener("message", ({ source, data, origin: sender }) => {
    if (source !== frame.contentWindow || sender !== origin) return;
    hasAnswered = true;
    if (data.event) {
      const detail = { catalog: script.dataset.catalog, ...data.detail };
      frame.dispatchEvent(new CustomEvent(`rfcr:${data.event}`, { bubbles: true, detail }));
      return;
    }
    frame.title = script.dataset.title ?? data.title;
    const shrinks = data.height < frame.offsetHeight - 200 && frame.getBoundingClientRect().top < 0;
    frame.style.height = `${data.height}px`;
    if (shrinks) frame.scrollIntoView();
    conversation = data.conversation ?? conversation;
    source.postMessage({ conversation }, origin);
    stored((storage) => storage.setItem(memory, data.path));
    stored((storage) => storage.setItem(lastConversation, conversation));
  });

  frame.src = origin + (stored((storage) => storage.getItem(memory)) ?? start);
  stored((storage) => storage.removeItem(memory)); // if that page doesn't load, the next reload starts afresh
})();
