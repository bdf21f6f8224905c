// Brings the forms of parts.html to life. A starter gets its form, the form's memory, and the whole progress.
// memory.entries() gives the part's entries since the lesson was last started again; memory.record(value, correct) adds one.
const STARTERS = {
  guess: startQuestion,
  quiz: startQuestion,
  test: startTest,
  "hand-in": startHandIn,
  async explorer(form, memory) {
    restoreSetting(form, memory.entries().at(-1)?.value);
    const packed = await unpack(form);
    const element = form.querySelector(".view");
    element.replaceChildren();
    const show = mountView(element, packed.spec, () => globalThis.vegaEmbed);
    const update = () => show(frameAt(packed, settingPlace(form)));
    onSetting(form, () => (update(), memory.record(settingOf(form))));
    await update();
  },
  async exercise(form, memory) {
    const last = memory.entries().at(-1);
    const wasChecked = restoreSetting(form, last?.value) && last.correct !== null;
    const result = form.querySelector(".result");
    onSetting(form, () => (result?.replaceChildren(), memory.record(settingOf(form))));
    if ("unchecked" in form.dataset) return;
    const { verdicts, pools } = await unpack(form);
    function check() {
      const [passed, markup] = pools.verdict[verdicts[settingPlace(form)]];
      result.innerHTML = markup;
      return passed;
    }
    if (wasChecked) check();
    form.addEventListener("submit", () => {
      memory.record(settingOf(form), check());
      result.scrollIntoView({ block: "nearest" });
    });
  },
  async mission(form, memory) {
    const saved = memory.entries().at(-1)?.value;
    const ask = packedScreens(await unpack(form));
    const lines = Array.isArray(saved) ? saved : [];
    await mountTerminal(form.querySelector(".terminal"), { ask, lines, canType: false, onChange: memory.record });
  },
  contents(form, _memory, progress) {
    // What only Python can check does not count here.
    for (const tally of all("[data-core], [data-deeper]", form)) {
      const checked = all(`form[data-lesson="${tally.closest("tr").dataset.lesson}"]:not([data-unchecked])`).map(({ dataset }) => dataset.part);
      for (const [stage, parts] of Object.entries(tally.dataset)) tally.dataset[stage] = parts.split(" ").filter((part) => checked.includes(part)).join(" ");
    }
    const update = () => showStanding(form, progress.history());
    progress.watch(update);
    update();
  },
};

// Returns start(form), which resolves when the form is ready.
// A form whose entries change from outside, by another tab or by a reset, is replaced by a new copy.
function partsOver(progress) {
  const started = new Map();
  const entriesOf = ({ dataset }) => progress.of(dataset.lesson, dataset.part);
  const newest = (form) => entriesOf(form).at(-1)?.id;

  function start(form) {
    if (started.has(form)) return started.get(form).ready;
    const state = { blank: form.cloneNode(true), shows: newest(form) };
    const memory = {
      entries: () => entriesOf(form),
      record: (value, correct) => (state.shows = progress.record(form.dataset.lesson, form.dataset.part, value, correct).id),
    };
    state.ready = (async () => STARTERS[form.dataset.kind](form, memory, progress))().catch((error) => {
      form.append(`This part does not work in this browser (${error.message}). Try a newer one.`);
    });
    started.set(form, state);
    return state.ready;
  }

  progress.watch(() => {
    for (const [form, { blank, shows }] of [...started]) {
      if (newest(form) === shows) continue;
      started.delete(form);
      form.replaceWith(blank);
      blank.reset(); // a copy has the values that a browser put back into the form
      start(blank);
    }
  });
  return start;
}
