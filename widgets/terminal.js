// Follows practice/terminal.js. The kernel answers each list of lines with a screen.
const PATIENCE_MILLISECONDS = 15000;
const SILENT = "Python does not answer. Wait for any running cell to end. If the kernel was restarted, run the lesson again.";

export default {
  render({ model, el }) {
    const waiting = new Map();
    const receive = ({ id, screen }) => waiting.get(id)?.(JSON.parse(screen));
    model.on("msg:custom", receive);
    // null asks for the lines that the kernel has. That first answer may wait behind the lesson's other cells.
    function ask(lines) {
      const id = Math.random();
      return new Promise((resolve, reject) => {
        waiting.set(id, resolve);
        if (lines) setTimeout(reject, PATIENCE_MILLISECONDS, new Error(SILENT));
        model.send(lines ? { id, lines } : { id }); // a browser's Python does not read null as None
      }).finally(() => waiting.delete(id));
    }
    mountTerminal(el, { ask, lines: null });
    return () => model.off("msg:custom", receive);
  },
};
