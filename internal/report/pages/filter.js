// Filters and sorts a page's items by its controls, and keeps both in the address, with the item to open.
const controls = document.querySelector("#controls"), list = document.querySelector("#items");
const items = [...list.children];
const names = new Intl.Collator("en", {numeric: true});
const orders = new Map([
  ["name", (a, b) => names.compare(a.dataset.name, b.dataset.name)],
  ["days", (a, b) => b.dataset.days - a.dataset.days],
  ["failure", (a, b) => names.compare(b.dataset.failure, a.dataset.failure)],
]);
let sortedBy = "";

function apply() {
  const {status, tag, search, sort = ""} = Object.fromEntries(new FormData(controls));
  for (const item of items) {
    item.hidden = !(
      (!status || item.dataset.status === status) &&
      (!tag || item.dataset.tags.split(" ").includes(tag)) &&
      item.dataset.names.toLowerCase().includes(search.trim().toLowerCase()));
  }
  document.querySelector("#none").hidden = items.some(item => !item.hidden);
  if (sort !== sortedBy) {
    list.replaceChildren(...(orders.has(sort) ? items.toSorted(orders.get(sort)) : items));
    sortedBy = sort;
  }
}

function writeAddress(open) {
  const state = [...new FormData(controls), ["open", open]].filter(([, value]) => value);
  history.replaceState(null, "", "#" + new URLSearchParams(state));
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const name of new Set([...controls.elements].map(control => control.name))) {
    controls.elements[name].value = state.get(name) ?? "";
  }
  apply();
  const linked = [...document.querySelectorAll(".item")].find(item => item.dataset.link === state.get("open"));
  if (linked) {
    Object.assign(linked, {open: true, hidden: false}).scrollIntoView();
  }
}

controls.addEventListener("submit", event => event.preventDefault());
controls.addEventListener("input", () => {
  apply();
  writeAddress();
});
addEventListener("click", event => {
  const item = event.target.closest(".link")?.closest(".item");
  if (item) {
    event.preventDefault();
    item.open = true;
    writeAddress(item.dataset.link);
  }
});
addEventListener("hashchange", readAddress);
readAddress();

// On paper, all is unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open], .control)")];
  folded.forEach(details => details.open = true);
});
addEventListener("afterprint", () => folded.forEach(details => details.open = false));
