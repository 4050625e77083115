const base64 = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result?.split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });

export function render({ model }) {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    hidden: true,
    accept: {{ suffixes|join(",")|tojson }},
  });
  input.addEventListener("change", async () => {
    const files = [...input.files];
    const fits = files.reduce((bytes, file) => bytes + file.size, 0) <= {{ most_bytes }};
    const read = async (file) => [file.name, fits ? await base64(file) : null];
    model.files = Object.fromEntries(await Promise.all(files.map(read)));
    input.value = "";
  });
  const button = Object.assign(document.createElement("button"), {
    className: "link",
    textContent: "or upload a config.json or a YAML file",
    onclick: () => input.click(),
  });
  const both = document.createElement("div");
  both.append(button, input);
  return both;
}
