// Draws the latest drawing, and skips those that came while it was busy.
export function render({ model }) {
  const element = document.createElement("div");
  element.className = "chart";
  const options = {
    actions: false,
    mode: "vega-lite",
    renderer: "canvas", // It redraws in half the time of SVG.
    config: { font: getComputedStyle(document.body).fontFamily },
  };
  let view, shownSpec, shownText;
  let queue = Promise.resolve();

  // An axis holds still while its rows fit it, so that it is the curves that move.
  const end = (old, reach) => (old >= reach && old <= 2.5 * reach ? old : 1.1 * reach);

  const draw = async () => {
    if (model.drawing === shownText) return;
    shownText = model.drawing;
    element.style.visibility = shownText ? "" : "hidden";
    if (!shownText) return;
    const { spec, table, rows, signals, reach } = JSON.parse(shownText);
    for (const [name, most] of Object.entries(reach)) {
      signals[name] = end(view?.signal(name), most);
    }
    if (spec === shownSpec) {
      for (const [name, value] of Object.entries(signals)) view.signal(name, value);
      if (rows.length) view.data(table, rows);
      await view.runAsync();
    } else {
      const whole = JSON.parse(spec);
      whole.datasets = { ...whole.datasets, [table]: rows };
      for (const each of whole.params ?? []) each.value = signals[each.name];
      view?.finalize();
      ({ view } = await vegaEmbed(element, whole, options));
      shownSpec = spec;
      element.view = view;
      view.addEventListener("click", (_, item) => {
        const row = item?.datum?.datum ?? item?.datum;
        if (row?.n !== undefined) model.clicked = row.n;
      });
    }
    element.dispatchEvent(new Event("drawn", { bubbles: true, composed: true }));
  };
  const redraw = () => (queue = queue.then(draw).catch(console.error));

  model.on("drawing", redraw);
  model.on("after_render", redraw);
  return element;
}
