// On the site, a saved notebook hides the newer one on the server. If it was only run, it gives way.

// As edition() in contextlab/course/folder.py.
async function edition(model) {
  const cells = [...model.cells].filter((cell) => cell.sharedModel.getSource().trim());
  const text = cells.map((cell) => `${cell.type}\0${cell.sharedModel.getSource()}\0`).join("");
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function replaceIfOutdated(app, context, shipped, earlierEditions) {
  const written = await edition(context.model);
  const wasShipped = [context.model.getMetadata("contextlab")?.edition, ...earlierEditions].includes(written);
  if (written === shipped.edition || !wasShipped) return;
  await app.serviceManager.contents.delete(context.path);
  await context.revert();
}
