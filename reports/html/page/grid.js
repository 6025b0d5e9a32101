
const MOST_GRID_ROWS = 300;

function rowName(test) {
  const name = test.layout ? [test.suite, test.test, test.params].filter(Boolean).join("/") : "";
  return name || test.name;
}

function gridCell(tests, choose) {
  return html("td", {}, tests.map((test) => {
    const caveat = test.status === "pass" && test.caveat;
    test.button = html("button", { class: caveat ? "caveat" : test.status, title: test.cause || test.outcome, click: () => choose(test) },
      caveat ? "pass*" : test.status);
    return test.button;
  }));
}

function gridRow(tests, layouts, choose) {
  const cells = groupBy(tests, (test) => test.layout);
  return html("tr", {},
    html("th", { scope: "row", class: "mono" }, rowName(tests[0]),
      tests[0].machine && html("div", { class: "dim" }, tests[0].machine)),
    layouts.map((layout) => gridCell(cells.get(layout) || [], choose)));
}

// A row for each test and machine, a column for each layout. Tests with the same layouts share a table.
function grid(tests, choose) {
  const layoutsOf = (group) => [...new Set(group.map((test) => test.layout))];
  let named = [...groupBy(tests, rowName).values()];
  const cut = named.length > MOST_GRID_ROWS;
  if (cut) named = named.sort((a, b) => b.some(isBad) - a.some(isBad)).slice(0, MOST_GRID_ROWS);
  const tables = [...groupBy(named, (group) => layoutsOf(group).sort().join("\n")).values()].map((groups) => {
    const layouts = layoutsOf(groups[0]);
    const rows = groups.flatMap((group) => [...groupBy(group, (test) => test.machine).values()]);
    return html("table", { class: "grid" },
      html("thead", {}, html("tr", {}, html("td"), layouts.map((layout) => html("th", { scope: "col" }, layout)))),
      html("tbody", {}, rows.map((row) => gridRow(row, layouts, choose))));
  });
  return html("section", { id: "grid" },
    html("div", { class: "scroll tall" }, tables),
    tests.some((test) => test.caveat && test.status === "pass") && html("p", { class: "legend" }, "* weak, loosened, flaky or with a warning"),
    cut && html("p", { class: "legend" }, "The table of tests, below, has the rest."));
}
