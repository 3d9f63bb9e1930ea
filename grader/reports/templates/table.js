// Sorts and searches the table of students. Only a page of rows is in the document at a time:
// laying out thousands of them would take seconds at each key.
document.documentElement.classList.add("scripted");
addEventListener("DOMContentLoaded", () => {
  const PAGE = 100;
  const [table, search, filter, count, more] = ["students", "search", "filter", "count", "more"]
    .map((id) => document.getElementById(id));
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  // No mark sorts below a zero.
  const asNumber = (text) => (isNaN(text) ? -1 : Number(text));
  const compareNumbers = (a, b) => asNumber(a) - asNumber(b);
  // So that "zoe" finds Zoë, and "time_limit" finds "time limit".
  const plain = (text) =>
    text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();

  const students = [...body.rows].map((row) => {
    const cells = [...row.cells].map((cell) => cell.textContent);
    return {
      row,
      // What each button sorts by: a cell by its position, or the id or the name in the first.
      values: {
        ...cells,
        id: row.querySelector("a").textContent,
        name: row.querySelector("bdi")?.textContent ?? "",
      },
      text: plain(`${cells[0]} ${cells[2]}`),
      groups: (row.dataset.groups ?? "").split(" "),
    };
  });
  let limit = PAGE;

  function show(rows = PAGE) {
    limit = rows;
    const words = search.value.split(/\s+/).map(plain);
    const found = students.filter((student) =>
      (!filter.value || student.groups.includes(filter.value)) &&
      words.every((word) => student.text.includes(word)));
    body.replaceChildren(...found.slice(0, limit).map((student) => student.row));
    more.hidden = found.length <= limit;
    count.textContent = `${found.length} of ${students.length} students` +
      (more.hidden ? "" : `; the first ${limit} are shown`);
  }

  function sort(button) {
    const key = button.dataset.sort;
    const sign = button.dataset.order === "ascending" ? -1 : 1;
    for (const other of table.querySelectorAll("[data-order]")) delete other.dataset.order;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    button.dataset.order = sign > 0 ? "ascending" : "descending";
    button.closest("th").setAttribute("aria-sort", button.dataset.order);
    const order = button.closest("th").matches(".number") ? compareNumbers : compare;
    students.sort((a, b) => sign * order(a.values[key], b.values[key]));
    show();
  }

  search.addEventListener("input", () => show());
  filter.addEventListener("change", () => show());
  more.addEventListener("click", () => {
    const shown = limit;
    show(limit * 3);
    body.rows[shown].querySelector("a").focus();
  });
  for (const button of table.querySelectorAll("[data-sort]")) {
    button.addEventListener("click", () => sort(button));
  }
  for (const link of document.querySelectorAll("[data-filter]")) {
    link.addEventListener("click", () => {
      search.value = "";
      filter.value = link.dataset.filter;
      show();
    });
  }
  // Going back to this page restores the search box, after the events above.
  addEventListener("pageshow", () => setTimeout(() => show(limit)));
  sort(table.querySelector("[data-sort]"));
  table.classList.add("ready");
});
