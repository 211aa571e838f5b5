// Filters the errors and shows them a page at a time. Without this script, all are listed.
const form = document.querySelector("form");
if (form) {
  const PAGE = 20;
  const [menu, search, whole, count] = form.elements;
  const more = document.querySelector("#errors > button");
  const plain = (text) => text.normalize("NFC").toLowerCase();
  const cards = [...document.querySelectorAll("article")].map((node) => ({
    node,
    slices: JSON.parse(node.dataset.slices),
    text: plain(node.textContent),
  }));
  let shown;

  const show = (limit) => {
    const wanted = plain(search.value.trim());
    let found = 0;
    for (const { node, slices, text } of cards) {
      const fits = (!menu.value || slices.includes(menu.value)) && text.includes(wanted);
      node.hidden = !fits || ++found > limit;
    }
    shown = limit;
    count.value = `${found} of ${cards.length}`;
    more.hidden = found <= limit;
  };

  form.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  menu.addEventListener("input", () => show(PAGE));
  search.addEventListener("input", () => show(PAGE));
  whole.addEventListener("input", () => document.body.classList.toggle("whole", whole.checked));
  more.addEventListener("click", () => show(shown + 2 * PAGE));
  for (const link of document.querySelectorAll("[data-slice]")) {
    link.addEventListener("click", () => {
      menu.value = link.dataset.slice;
      search.value = "";
      show(PAGE);
    });
  }
  show(PAGE);
}
