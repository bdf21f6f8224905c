// Follows vega.js.
export default {
  render({ model, el }) {
    const show = mountView(el, JSON.parse(model.get("spec")), () => loadVega(model, model.get("carrier_id")));
    const update = () => show(JSON.parse(model.get("frame")));
    model.on("change:frame", update);
    update();
    return () => model.off("change:frame", update);
  },
};
