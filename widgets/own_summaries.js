export default {
  render({ model, el }) {
    const field = model.get("has_disk")
      ? `Path <input class="jp-mod-styled" style="flex: 1" spellcheck="false"
           placeholder="Empty for Claude Code's own folder, or one transcript">`
      : `Transcripts <input type="file" accept=".jsonl" multiple required>`;
    el.innerHTML = `
      <form style="display: flex; gap: 8px; align-items: center">
        <label style="display: flex; flex: 1; gap: 8px; align-items: center">${field}</label>
        <button class="jupyter-button widget-button" style="margin: 0">Show my prompts</button>
        <button class="jupyter-button widget-button" style="margin: 0" type="reset">Hide them</button>
      </form>
      <pre role="status" tabindex="0" style="margin-top: 8px; max-height: 480px; overflow: auto"></pre>`;
    const [form, input, report] = ["form", "input", "pre"].map((name) => el.querySelector(name));
    const rest = () => (report.textContent = "Nothing is read until you ask. Do not ask while you share your screen.");
    let isWanted = false;
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      isWanted = true;
      report.textContent = "Reading…";
      const files = await Promise.all([...(input.files ?? [])].map((file) => file.text()));
      model.send(files.length ? { files } : { path: input.value });
    });
    form.addEventListener("reset", () => {
      isWanted = false;
      rest();
    });
    const show = ({ text }) => {
      if (isWanted) report.textContent = text;
    };
    rest();
    model.on("msg:custom", show);
    return () => model.off("msg:custom", show);
  },
};
