// Keeps the address and the page's state, saves files, and is the button that copies the link.
export function render({ model, view }) {
  let timer;
  // Browsers refuse an address that changes too often.
  const write = () => history.replaceState(null, "", location.pathname + model.query);
  model.on("query", () => {
    clearTimeout(timer);
    timer = setTimeout(write, 100);
  });
  write();
  const mark = () => (document.body.dataset.done = model.done);
  model.on("done", mark);
  mark();
  view.model.document.on_event("connection_lost", () => {
    document.querySelector(".lost").hidden = false;
  });
  model.on("msg:custom", ({ name, content }) => {
    const href = `data:application/octet-stream;base64,${content}`;
    Object.assign(document.createElement("a"), { href, download: name }).click();
  });

  const button = Object.assign(document.createElement("button"), { textContent: "Copy link" });
  button.className = "share";
  button.addEventListener("click", async () => {
    write();
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy link"), 1500);
  });
  return button;
}
