// Draws a Plotly figure in the current theme. `Plotly.react` keeps the zoom when the data changes.

// Plotly is large, so only a page with a chart loads it.
await new Promise((resolve, reject) => {
  const script = document.createElement("script");
  Object.assign(script, { src: new URL("../plotly.min.js", import.meta.url), onload: resolve, onerror: reject });
  document.head.append(script);
});

function template(element, traces) {
  const style = getComputedStyle(element);
  const token = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const [text, line, background] = ["text", "border", "background"].map((t) => token(`${t}-color`));
  const size = 0.87 * parseFloat(getComputedStyle(document.documentElement).fontSize);
  // Lines would show through a heatmap's translucent cells.
  const lines = !traces.some((trace) => trace.type === "heatmap");
  const axis = {
    automargin: true,
    showgrid: lines,
    zeroline: lines,
    gridcolor: "rgba(138,144,162,0.16)",
    linecolor: line,
    zerolinecolor: line,
    ticklabelstandoff: 4,
    title: { standoff: 8, font: { size } },
  };
  return {
    data: { heatmap: [{ colorbar: { thickness: 10, outlinewidth: 0 } }] },
    layout: {
      font: { family: token("font"), color: text, size },
      // Opaque, so that a downloaded picture can be read on any background.
      paper_bgcolor: background,
      plot_bgcolor: background,
      margin: { l: 8, r: 8, t: 30, b: 8 },
      title: { x: 0, xref: "container", xanchor: "left", font: { size: 1.1 * size } },
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", bgcolor: "rgba(0,0,0,0)" },
      hoverlabel: { bgcolor: background, bordercolor: line, font: { color: text, size } },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8A90A2", activecolor: text },
    },
  };
}

function buttons({ name, titles }) {
  const download = (plot) => Plotly.downloadImage(plot, { format: "png", scale: 2, filename: name });
  const reset = (plot) => plot.draw({ forgetZoom: true });
  return [
    [
      { name: "reset", title: titles.reset, icon: Plotly.Icons.home, click: reset },
      { name: "download", title: titles.download, icon: Plotly.Icons.camera, click: download },
    ],
  ];
}

function create(parent) {
  const frame = parent.appendChild(document.createElement("div"));
  frame.className = "lab-plot";
  const plot = frame.appendChild(document.createElement("div"));
  plot.resets = 0;
  plot.resizes = new ResizeObserver(() => frame.clientWidth !== plot.drawnAt && plot.draw());
  plot.resizes.observe(frame);
  return plot;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const plot = parentElement.querySelector(".lab-plot > div") ?? create(parentElement);
  const frame = plot.parentElement;
  frame.dataset.key = data.name;
  frame.setAttribute("role", "figure");
  frame.setAttribute("aria-label", data.alt);
  frame.classList.toggle("clickable", data.clickable);

  // A new config makes Plotly start afresh and lose the zoom, so only a new language gets one.
  if (plot.titles?.reset !== data.titles.reset) {
    plot.titles = data.titles;
    plot.config = { displaylogo: false, showTips: false, modeBarButtons: buttons(data) };
  }

  const report = ({ points: [point] }) => {
    const place = { trace: point.curveNumber, index: point.pointNumber, x: point.x, y: point.y };
    const value = point.customdata ?? place;
    setTriggerValue("click", ArrayBuffer.isView(value) ? [...value] : value);
  };

  plot.draw = async ({ forgetZoom = false } = {}) => {
    plot.drawnAt = frame.clientWidth;
    if (!plot.drawnAt) return; // Folded away; the observer draws it when it appears.
    plot.resets += forgetZoom;
    const { data: traces, layout } = JSON.parse(data.figure);
    layout.template = template(frame, traces);
    layout.width ??= Math.max(plot.drawnAt, layout.meta?.least_width ?? 0);
    layout.uirevision += plot.resets;
    await Plotly.react(plot, traces, layout, plot.config);
    plot.removeAllListeners?.("plotly_click");
    if (data.clickable) plot.on?.("plotly_click", report);
  };
  plot.draw();

  // Streamlit also calls this for a render that a newer one overtook.
  return () =>
    setTimeout(() => {
      if (plot.isConnected) return;
      plot.resizes.disconnect();
      Plotly.purge(plot);
    });
}
