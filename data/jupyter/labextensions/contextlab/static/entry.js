// A prebuilt JupyterLab extension is an object with init() and get(), so plain modules need no Node build.
{
  const plugin = new URL("plugin.js", document.currentScript.src).href;
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.contextlab = {
    init() {},
    async get() {
      const module = await import(plugin);
      return () => ({ __esModule: true, default: module.default });
    },
  };
}
