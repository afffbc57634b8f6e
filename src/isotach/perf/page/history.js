// The views History and Compile times: a list of series, and the chosen one's chart, steps and run.

const isFlagged = (series) => series.steps.length > 0 || series.absences.length > 0;
const stepBadge = (series, step) =>
    badge(direction(step), stepText(series, step), `${direction(step)} since ${runName(series.runs[step.at])}`);

function statusBadge(series) {
    if (!series.isCurrent) return badge("absent", "absent", `last seen in ${runName(series.last)}`);
    if (series.absence) return badge(series.absence.state, series.absence.state, series.absence.message);
    return series.steps.length > 0 && stepBadge(series, series.steps.at(-1));
}

function columnsOf(kind) {
    const latest = (values) => values?.at(-1) ?? null;
    const spread = (series) =>
        latest(series.samples) > 1 ? (latest(series.high) - latest(series.low)) / latest(series.seconds) : null;
    return [
        {key: "time", title: kind.timeTitle, value: (series) => latest(series.seconds), format: duration},
        {key: "spread", title: "Spread", value: spread, format: (value) => `${(100 * value).toFixed(1)}%`},
        {
            key: "second",
            title: kind.secondTitle,
            value: (series) => latest(series.second),
            format: (value) => value.toFixed(kind.digits)
        },
    ].filter((column) => kind.list.some((series) => column.value(series) !== null));
}

/** Failures come first, and then the largest slowdowns. */
function urgency(series) {
    if (!series.isCurrent) return 0;
    return series.absence?.state === "failed" ? Number.MAX_VALUE : series.steps.at(-1)?.ratio ?? 1;
}

function sorted(list, columns) {
    const key = state().get("sort") ?? "step";
    if (key === "name") return list.sort((a, b) => a.name.localeCompare(b.name, "en", {numeric: true}));
    const value = columns.find((column) => column.key === key)?.value ?? urgency;
    return list.sort((a, b) => (value(b) ?? 0) - (value(a) ?? 0));
}

function seriesTable(shown, chosen, columns, kind) {
    const heading = (key, title, style) => element(
        "th", {class: style},
        element("a", {href: address({sort: key, page: ""})}, title, (state().get("sort") ?? "step") === key && " ▾"));
    const rows = shown.map((series) => {
        const href = address({name: series.name, in: series.setup, run: ""});
        const figures = columns.map(({value, format}) => (value(series) === null ? "" : format(value(series))));
        const row = element(
            "tr", {class: "choice", "aria-selected": String(series === chosen)},
            element(
                "td", {class: "name"}, element("a", {href}, breakable(series.name)),
                setups.length > 1 && element("small", {}, series.setup)),
            element("td", {}, sparkline(series.seconds)), figures.map((text) => element("td", {class: "number"}, text)),
            element("td", {class: "number"}, statusBadge(series)));
        row.addEventListener("click", () => (location.hash = href));
        return row;
    });
    const header = element(
        "tr", {}, heading("name", kind.nameTitle), element("th", {}, "Trend"),
        columns.map(({key, title}) => heading(key, title, "number")), heading("step", "Last step", "number"));
    return element("table", {}, element("thead", {}, header), element("tbody", {}, rows));
}

/** What differs between two runs, apart from the code. */
function changesBetween(before, after) {
    const shared = Object.keys(after.facts).filter((name) => name in before.facts);
    const names = shared.filter((name) => before.facts[name] !== after.facts[name]);
    const floorRatio = before.floor && after.floor ? after.floor / before.floor : 1;
    return Math.max(floorRatio, 1 / floorRatio) > 1.2 ? [...names, "host floor"] : names;
}

/** Steps, failures and skips, the newest first. A step says what else changed with it. */
function eventList(series) {
    const steps = series.steps.map((step) => {
        const run = series.runs[step.at], changed = changesBetween(data.runs[series.runs[step.at - 1]], data.runs[run]);
        const text = data.runs[run].subject + (changed.length ? ` (also changed: ${changed.join(", ")})` : "");
        return {run, mark: stepBadge(series, step), text};
    });
    const absences =
        series.absences.slice(-5).map(({run, state, message}) => ({run, mark: badge(state), text: message}));
    const items = [...steps, ...absences].sort((a, b) => b.run - a.run).map(({run, mark, text}) => {
        const href = address({name: series.name, in: series.setup, run: run + 1});
        return element("li", {}, mark, " ", element("a", {href}, runName(run)), " ", text);
    });
    return items.length ? [element("h3", {}, "Steps and failures"), element("ul", {id: "events"}, items)] : [];
}

function runFacts(index) {
    const run = data.runs[index];
    const facts = {
        commit: run.commit &&
            `${run.commit.slice(0, 12)} ${run.subject}${run.modified ? " (with uncommitted changes)" : ""}`,
        date: run.date,
        ...run.facts,
        "host floor": run.floor && `${(run.floor / 1e9).toPrecision(3)} GB/s`,
        file: run.file,
    };
    const known = Object.entries(facts).filter(([, value]) => value);
    return [
        element("h3", {}, `Run ${index + 1} of ${data.runs.length}`),
        element(
            "dl", {id: "facts"}, known.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])),
    ];
}

function seriesView(kind) {
    const now = state(), columns = columnsOf(kind);
    const list = sorted(filtered(kind.list).filter((series) => !now.get("flagged") || isFlagged(series)), columns);
    if (!list.length) return empty(kind.list.length ? "Nothing matches the filters." : kind.lack);
    const [shown, pages] = paged(list, 50, kind.nameTitle.toLowerCase());
    const named = list.filter((series) => series.name === now.get("name"));
    const chosen = named.find((series) => series.setup === now.get("in")) ?? named[0] ?? shown[0];
    const run = parseInt(now.get("run")) - 1;
    return element(
        "div", {class: "split"},
        element("section", {class: "panel list"}, seriesTable(shown, chosen, columns, kind), pages),
        element(
            "section", {class: "panel", id: "detail"}, element("h2", {}, chosen.name),
            note([chosen.label, chosen.setup, kind.legend].filter(Boolean).join(" · ")),
            historyChart(list.filter((series) => series.name === chosen.name), chosen, kind.secondTitle),
            eventList(chosen), runFacts(data.runs[run] ? run : chosen.last)));
}

const historyView = () => seriesView({
    list: data.benchmarks,
    nameTitle: "Benchmark",
    timeTitle: "Time",
    secondTitle: "Efficiency",
    digits: 2,
    legend: "median and middle half of the samples",
    lack: "The files hold no benchmarks.",
});

const compileView = () => seriesView({
    list: data.compilations,
    nameTitle: "Source",
    timeTitle: "CPU time",
    secondTitle: "Peak MiB",
    digits: 0,
    lack: "The files hold no compile times. isotach-perf run --build records them.",
});
