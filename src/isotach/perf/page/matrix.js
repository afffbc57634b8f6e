// The view Regression matrix.

for (const column of data.matrix) column.cells = new Map(column.cells);

/** The newest first. Files that name no commit show with every one. */
const matrixCommits = [...new Set(data.matrix.map((column) => column.commit).reverse())].filter(Boolean);

function matrixColumns() {
    const commit = matrixCommits.find((each) => each === state().get("commit")) ?? matrixCommits[0];
    const columns = data.matrix.filter((column) => !column.commit || column.commit === commit);
    return [commit, columns.sort((a, b) => a.name.localeCompare(b.name, "en", {numeric: true}))];
}

function tally(columns) {
    const cells = groupBy(columns.flatMap((column) => [...column.cells.values()]), (cell) => cell.state);
    return ["failed", "skipped", "passed"]
        .filter((name) => cells.has(name))
        .map((name) => [name, cells.get(name).length]);
}

const columnTitle = (column) => [column.group, column.name].filter(Boolean).join(" ");

function matrixCell(test, column) {
    const cell = column.cells.get(test), now = state();
    if (!cell) return element("td", {class: "absent", title: "Not in this configuration's file"}, "–");
    const isChosen = now.get("test") === test && now.get("column") === columnTitle(column);
    return element(
        "td", {class: cell.state, title: cell.message, "aria-selected": String(isChosen)},
        element(
            "a", {href: address({test, column: columnTitle(column)})},
            {passed: "pass", failed: "FAIL", skipped: "skip"}[cell.state]));
}

function matrixMessage(columns) {
    const test = state().get("test"), column = columns.find((each) => columnTitle(each) === state().get("column"));
    const cell = column?.cells.get(test);
    if (!cell) return null;
    const title = element("h2", {}, `${test} in ${columnTitle(column)} `, badge(cell.state));
    const message = element("pre", {}, cell.message);
    return element("section", {class: "panel", id: "message"}, title, note(column.file), message);
}

/** The tests of one compiler, or of one foreign file. */
function matrixRows([group, columns]) {
    return [...new Set(columns.flatMap((column) => [...column.cells.keys()]))].map((test) => {
        const states = columns.map((column) => column.cells.get(test)?.state);
        return {group, columns, test, hasFailed: states.includes("failed"), hasSkip: states.includes("skipped")};
    });
}

function matrixTable([group, rows]) {
    const {columns} = rows[0];
    const headings = columns.map(({name}) => {
        const [first, ...rest] = name.split("/");
        return element("th", {}, first || "Result", rest.length > 0 && element("small", {}, `/${rest.join("/")}`));
    });
    const header = element("thead", {}, element("tr", {}, element("th", {}, "Test"), headings));
    const lines = rows.map(({test}) => {
        const cells = columns.map((column) => matrixCell(test, column));
        return element("tr", {}, element("td", {class: "name"}, test), cells);
    });
    const counts = tally(columns).flatMap(([name, count]) => [" ", badge(name, `${count} ${name}`)]);
    const table = element("table", {class: "matrix"}, header, element("tbody", {}, lines));
    return element("section", {class: "panel scroll"}, element("h2", {}, group, counts), table);
}

function matrixView() {
    if (!data.matrix.length) return empty("No JUnit file was given. Pass .xml files to isotach-perf report.");
    const [commit, columns] = matrixColumns(), matches = matchesSearch(), onlyFlagged = state().get("flagged");
    const all = [...groupBy(columns, (column) => column.group)].flatMap(matrixRows);
    const isShown = (row) => matches(`${row.group} ${row.test}`) && (!onlyFlagged || row.hasFailed || row.hasSkip);
    const rows = all.filter(isShown);
    if (!rows.length) return empty("Nothing matches the filters.");
    const [shown, pages] = paged(rows.sort((a, b) => b.hasFailed - a.hasFailed), 100, "row");
    const caption = note(`${commit ? `Commit ${commit}. ` : ""}Choose a cell for its message.`);
    const tables = [...groupBy(shown, (row) => row.group)].map(matrixTable);
    return element("div", {}, caption, matrixMessage(columns), tables, pages);
}
