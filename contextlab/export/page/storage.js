// Where the entries of progress.js are kept. lms.js is another home for them, with the same four functions:
// load() gives {entries, damaged}; add(entry) and remove(entry) throw where they cannot; watch(listener) tells of other tabs.
//
// Each entry has a key of its own. So two tabs never write over each other, and damage costs one entry.
function openStorage() {
  const PREFIX = "contextlab/2/";
  function read(key) {
    try {
      const [lesson, part, value, correct] = JSON.parse(localStorage.getItem(key));
      const id = key.slice(PREFIX.length);
      const isWhole = /^[0-9a-z]{13}$/.test(id) && typeof lesson === "string" && typeof part === "string";
      return isWhole && [true, false, null].includes(correct) ? { id, lesson, part, value, correct } : null;
    } catch {
      return null;
    }
  }
  return {
    load() {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
      const found = keys.map(read);
      const damaged = keys.filter((_, place) => !found[place]).map((key) => ({ id: key.slice(PREFIX.length) }));
      return { entries: found.filter(Boolean), damaged };
    },
    add: ({ id, lesson, part, value, correct }) => localStorage.setItem(PREFIX + id, JSON.stringify([lesson, part, value, correct])),
    remove: ({ id }) => localStorage.removeItem(PREFIX + id),
    watch: (listener) => addEventListener("storage", ({ key }) => (key ?? PREFIX).startsWith(PREFIX) && listener()),
  };
}
