// Draws each figure, and draws it again when its switch is pressed.
for (const figure of document.querySelectorAll("figure")) {
  const { views, datasets } = JSON.parse(figure.querySelector("script").textContent);
  const buttons = [...figure.querySelectorAll("button")];
  const options = {
    actions: false,
    renderer: "svg",
    config: { font: getComputedStyle(document.body).fontFamily },
  };
  let drawn = Promise.resolve();

  const show = (chosen) => {
    buttons.forEach((button, n) => button.setAttribute("aria-pressed", n === chosen));
    const view = views[chosen];
    const spec = structuredClone({ ...view, datasets: { ...view.datasets, ...datasets } });
    drawn = drawn.then(async (previous) => {
      previous?.finalize();
      const result = await vegaEmbed(figure.querySelector(".chart"), spec, options);
      figure.dataset.shown = chosen;
      return result;
    });
  };
  buttons.forEach((button, n) => button.addEventListener("click", () => show(n)));
  show(0);
}
