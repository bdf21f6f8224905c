// A place in a page is a cell and how far into it, so that it still holds at another width.
const underHeader = () => document.querySelector("body > header").getBoundingClientRect().bottom;

function placeIn(page) {
  const top = underHeader();
  const cell = all("[data-cell]", page).find((each) => each.getBoundingClientRect().bottom > top + 1);
  if (!cell || scrollY === 0) return [];
  const box = cell.getBoundingClientRect();
  return [cell.dataset.cell, Number(((top - box.top) / (box.height || 1)).toFixed(3))];
}

function scrollToPlace(page, place) {
  const [id, share] = Array.isArray(place) ? place : [];
  const box = all("[data-cell]", page).find(({ dataset }) => dataset.cell === id)?.getBoundingClientRect();
  scrollTo(0, box ? scrollY + box.top + (Number(share) || 0) * box.height - underHeader() : 0);
}
