// The views Efficiency and Side by side, both of the latest runs.

const contenders = () =>
    filtered(data.benchmarks).filter((series) => series.isCurrent && !series.absence && !series.is_floor);
const withSetup = (text, series, isMixed) => (isMixed ? `${text} · ${series.setup}` : text);
const mixesSetups = (list) => list.some((series) => series.setup !== list[0].setup);

// An implementation has one colour everywhere.
const implementations =
    [...new Set(data.benchmarks.filter((series) => !series.is_floor).map((series) => series.implementation))].sort();
const implementationColour = (series) => palette[implementations.indexOf(series.implementation) % palette.length];

function efficiencyView() {
    if (!data.benchmarks.some((series) => series.second)) {
        return empty(
            "No benchmark has an efficiency. That needs its bytes (SetBytesProcessed) and a floor, " +
            "from isotach-perf run or from a benchmark named floor.");
    }
    const list =
        contenders().filter((series) => series.second?.at(-1)).sort((a, b) => b.second.at(-1) - a.second.at(-1));
    if (!list.length) return empty("Nothing matches the filters.");
    const [shown, pages] = paged(list, 40, "benchmark"), isMixed = mixesSetups(list);
    const bars = shown.map((series) => ({
                               series,
                               label: withSetup(series.name, series, isMixed),
                               value: series.second.at(-1),
                               text: series.second.at(-1).toFixed(2),
                               colour: implementationColour(series),
                           }));
    return element(
        "section", {class: "panel"},
        note("Each benchmark's bandwidth over that of the floor, in its latest run. At 1 it runs at the memory limit."),
        barChart(bars, {title: "Efficiency", mark: 1, labelLength: Math.min(90, Math.floor(innerWidth / 28) * 2)}),
        pages);
}

function caseCard([name, list]) {
    const time = (series) => series.seconds.at(-1), isMixed = mixesSetups(list);
    const variants =
        groupBy(list.sort((a, b) => time(a) - time(b)), (series) => withSetup(series.implementation, series, isMixed));
    const bars = [...variants].slice(0, 40).map(
        ([label, [series]]) => ({
            series,
            label,
            value: time(series),
            colour: implementationColour(series),
            text: `${duration(time(series))} · ${(time(series) / time(list[0])).toPrecision(3)}×`,
        }));
    return element(
        "section", {class: "panel"}, element("h2", {}, name), barChart(bars, {labelLength: isMixed ? 56 : 28}),
        variants.size > bars.length && note(`The fastest ${bars.length} of ${variants.size}; filter to see others.`));
}

function sideBySideView() {
    const cases = [...groupBy(contenders(), (series) => series.case)];
    if (!cases.length)
        return empty(data.benchmarks.length ? "Nothing matches the filters." : "The files hold no benchmarks.");
    cases.sort(([, a], [, b]) => (b.length > 1) - (a.length > 1));
    const [shown, pages] = paged(cases, 9, "case");
    return element(
        "div", {},
        note(
            "The latest time of each backend and peer on the same job, and its ratio to the fastest."),
        element(
            "div", {class: mixesSetups(cases.flatMap(([, list]) => list)) ? "cards wide" : "cards"},
            shown.map(caseCard)),
        pages);
}
