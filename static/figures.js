// Draws every .plot from the JSON inside it, in the page's own colours.

const specs = new WeakMap();

function draw(plot) {
  const style = getComputedStyle(plot);
  const colour = (name) => style.getPropertyValue(name).trim();
  if (!specs.has(plot)) specs.set(plot, plot.querySelector("script").textContent);
  const spec = JSON.parse(specs.get(plot), (key, value) =>
    /color$/.test(key) && /^var\(/.test(value) ? colour(value.slice(4, -1)) : value,
  );
  const { data, layout } = (plot.clientWidth < 600 && spec.narrow) || spec;
  const axis = { gridcolor: colour("--line"), zeroline: false, automargin: true, fixedrange: true };
  const theme = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: colour("--muted"), family: style.fontFamily, size: 12 },
    colorway: colour("--series").split(" "),
    margin: { l: 8, r: 8, t: 8, b: 8 },
    legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom", x: 0 },
    hoverlabel: { namelength: -1 },
    xaxis: axis,
    yaxis: axis,
  };
  Plotly.react(plot, data, { ...layout, width: plot.clientWidth, template: { layout: theme } }, { displayModeBar: false });
}

const drawAll = () => document.querySelectorAll(".plot").forEach(draw);

drawAll();
document.addEventListener("htmx:afterSwap", drawAll);
document.addEventListener("htmx:beforeCleanupElement", ({ target }) => target.matches?.(".plot") && Plotly.purge(target));
addEventListener("resize", drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
