// A form's controls, and what frames.py packed for each of their settings. No figure is computed here.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

async function unpack(form) {
  const bytes = Uint8Array.from(atob(form.querySelector("script").textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Pairs of a control's name and its options' ids. A text box has none. The other fields hold an option's place.
const controlsOf = (form) => JSON.parse(form.dataset.controls);
const fieldOf = (form, name) => form.elements.namedItem(name);

// The setting's place in the order of controls.combinations().
const settingPlace = (form) =>
  controlsOf(form).reduce((place, [name, ids]) => (ids.length ? place * ids.length + Number(fieldOf(form, name).value) : place), 0);

// As controls.stored() gives it.
const settingOf = (form) =>
  Object.fromEntries(controlsOf(form).map(([name, ids]) => [name, ids.length ? ids[fieldOf(form, name).value] : fieldOf(form, name).value]));

// False if some of it no longer fits, as in a later edition of the lesson.
function restoreSetting(form, setting) {
  const restored = controlsOf(form).filter(([name, ids]) => {
    const value = setting?.[name];
    const fits = ids.length ? ids.includes(value) : typeof value === "string";
    if (fits) fieldOf(form, name).value = ids.length ? ids.indexOf(value) : value;
    return fits;
  });
  labelSliders(form);
  return restored.length === controlsOf(form).length;
}

function labelSliders(form) {
  for (const slider of all("input[type=range]", form)) {
    const label = JSON.parse(slider.dataset.labels)[slider.value];
    slider.setAttribute("aria-valuetext", label);
    slider.nextElementSibling.textContent = label;
  }
}

function onSetting(form, listener) {
  form.addEventListener("input", ({ target }) => {
    for (const first of all(`[data-reset-by="${target.name}"] [checked]`, form)) first.checked = true;
    labelSliders(form);
    listener();
  });
}

function frameAt({ frames, pools }, place) {
  const { above, below, data } = frames[place];
  const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
  const rows = (runs, dataset) =>
    runs.flatMap(([length, columns]) =>
      Array.from({ length }, (_, row) => mapValues(columns, (at, key) => pools[`${dataset}.${key}`][at][row])),
    );
  return { above: pools.above[above], below: pools.below[below], data: mapValues(data, rows) };
}
