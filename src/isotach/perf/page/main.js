// Draws the view that the address names, and keeps the filters and the address in step.

const views = new Map(Object.entries({
    history: {title: "History", draw: historyView, list: data.benchmarks, flag: "Only steps and failures"},
    efficiency: {title: "Efficiency", draw: efficiencyView, list: data.benchmarks},
    peers: {title: "Side by side", draw: sideBySideView, list: data.benchmarks},
    compile: {title: "Compile times", draw: compileView, list: data.compilations, flag: "Only steps"},
    matrix: {title: "Regression matrix", draw: matrixView, list: [], flag: "Only failures and skips"},
}));
const byId = (id) => document.getElementById(id);
let pause = null;  // The timer that runs while someone types.

function currentView() {
    if (views.has(state().get("view"))) return state().get("view");
    return data.runs.length ? "history" : "matrix";
}

function choice(name, values, anyText) {
    const key = name.toLowerCase(), value = state().get(key) ?? "";
    // A link may ask for a value that these files lack. It is listed, so that it can be seen and undone.
    const options =
        [...new Set([...values, value])].filter(Boolean).map((each) => element("option", {value: each}, each));
    const select = element(
        "select", {id: `choose-${key}`, "aria-label": name, class: value && "chosen"}, new Option(anyText, ""),
        options);
    select.value = value;
    select.addEventListener("change", () => (location.hash = address({[key]: select.value, page: ""})));
    return select;
}

function drawControls(name, view) {
    const links = [...views].map(
        ([key, {title}]) => element(
            "a", {href: address({view: key, page: "", sort: ""}), "aria-current": key === name && "page"}, title));
    byId("views").replaceChildren(...links);
    const choices = facetsOf(view.list).map(([facet, values]) => choice(facet, values, `Any ${facet.toLowerCase()}`));
    if (name === "matrix" && matrixCommits.length > 1) choices.push(choice("Commit", matrixCommits, "Latest commit"));
    byId("choices").replaceChildren(...choices);
    if (!pause) byId("search").value = state().get("search") ?? "";
    byId("flagged").checked = Boolean(state().get("flagged"));
    byId("flagged-label").hidden = !view.flag;
    byId("flagged-label").lastElementChild.textContent = view.flag;
    byId("link").href = address({view: name});
}

async function draw() {
    const name = currentView(), view = views.get(name), hash = location.hash;
    const focus = document.activeElement.id, scroll = scrollY;
    drawControls(name, view);
    document.querySelectorAll(".chart").forEach((node) => Plotly.purge(node));
    byId("view").replaceChildren(view.draw());
    if (focus) byId(focus)?.focus({preventScroll: true});
    await Promise.all(waitingCharts.splice(0).map((start) => start()));
    scrollTo(scrollX, scroll);
    byId("message")?.scrollIntoView({block: "nearest"});
    document.title = `${view.title} · Performance dashboard`;
    document.body.dataset.drawn = hash;
}

function summary() {
    const parts = [];
    if (data.runs.length) {
        const current = data.benchmarks.filter((series) => series.isCurrent);
        const failed = current.filter((series) => series.absence?.state === "failed").length;
        parts.push(
            counted(data.runs.length, "run"),
            counted(new Set(data.benchmarks.map(({name}) => name)).size, "benchmark"));
        parts.push(
            failed && `${failed} failing`, `latest ${runName(data.runs.length - 1)}`,
            `steps over ${data.threshold}% are marked`);
    }
    if (data.matrix.length)
        parts.push(`tests: ${tally(matrixColumns()[1]).map(([name, count]) => `${count} ${name}`).join(", ")}`);
    return parts.filter(Boolean).join(" · ");
}

// Typing redraws only after a pause, and leaves no trail in the browser's history.
byId("search").addEventListener("input", ({target: {value}}) => {
    clearTimeout(pause);
    pause = setTimeout(() => {
        pause = null;
        location.replace(address({search: value, page: ""}));
    }, 150);
});
byId("flagged").addEventListener(
    "change", ({target}) => (location.hash = address({flagged: target.checked && "1", page: ""})));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", draw);
byId("summary").textContent = summary();
draw();
