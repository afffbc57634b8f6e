// The data, the state that the address holds, and small parts of pages. Users' text only ever becomes text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const setups = [...new Set([...data.runs, ...data.benchmarks, ...data.compilations].map((each) => each.setup))];

const state = () => new URLSearchParams(location.hash.slice(1));

/** The address of this view after some changes. An empty value removes its key. */
function address(changes) {
    const next = state();
    for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
    return `#${next}`;
}

function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes))
        if (value) node.setAttribute(name, value);
    node.append(...children.flat().filter(Boolean));
    return node;
}

const note = (text) => element("p", {class: "note"}, text);
const empty = (text) => element("p", {class: "empty"}, text);
const badge = (kind, text = kind, title = "") => element("span", {class: `badge ${kind}`, title}, text);
/** A name that wraps after its slashes. */
const breakable = (name) => name.split(/(?<=\/)/).flatMap((part) => [part, element("wbr")]);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function unitOf(seconds) {
    return [["s", 1], ["ms", 1e-3], ["µs", 1e-6]].find(([, size]) => seconds >= size) ?? ["ns", 1e-9];
}

function duration(seconds) {
    const [unit, size] = unitOf(seconds);
    return `${(seconds / size).toFixed(seconds < 10 * size ? 2 : seconds < 100 * size ? 1 : 0)} ${unit}`;
}

/** A step at the last run may yet prove to be a spike. */
function stepText(series, {at, ratio}) {
    return `${ratio > 1 ? "+" : "−"}${Math.abs(100 * (ratio - 1)).toFixed(0)}%${
        at === series.runs.length - 1 ? "?" : ""}`;
}

function runName(index) {
    const run = data.runs[index];
    return run.commit ? run.commit.slice(0, 8) + (run.modified ? "+" : "")
                      : run.date?.slice(0, 16) ?? `run ${index + 1}`;
}

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
    }
    return groups;
}

/** The last run of each set of programs in each setup. A series that ends before it is no longer measured. */
const streamOf = (index) => JSON.stringify([data.runs[index].setup, data.runs[index].programs]);
const lastOfStream = new Map(data.runs.map((_, index) => [streamOf(index), index]));

for (const series of [...data.benchmarks, ...data.compilations]) {
    const absence = series.absences.at(-1);
    series.last = Math.max(series.runs.at(-1) ?? -1, absence?.run ?? -1);
    series.absence = absence?.run === series.last ? absence : null;
    series.isCurrent = series.last === lastOfStream.get(streamOf(series.last));
    series.facets = {Setup: series.setup, ...series.facets};
}

function matchesSearch() {
    const words = (state().get("search") ?? "").toLowerCase().split(/\s+/);
    return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** The values that each facet takes, for those that have more than one. */
function facetsOf(list) {
    const pairs = groupBy(list.flatMap((series) => Object.entries(series.facets)), ([name]) => name);
    const facets = [...pairs].map(([name, each]) => [name, [...new Set(each.map(([, value]) => value))]]);
    return facets.filter(([, values]) => values.length > 1);
}

function filtered(list) {
    const now = state(), matches = matchesSearch();
    const chosen = facetsOf(list).map(([name]) => [name, now.get(name.toLowerCase())]).filter(([, value]) => value);
    return list.filter(
        (series) => matches(`${series.name} ${series.label ?? ""}`) &&
            chosen.every(([name, value]) => series.facets[name] === value));
}

/** The items of the chosen page, and links to the pages beside it. */
function paged(items, size, noun) {
    const pages = Math.max(1, Math.ceil(items.length / size));
    const page = Math.min(Math.max(parseInt(state().get("page")) || 1, 1), pages);
    const shown = items.slice((page - 1) * size, page * size);
    const range = pages > 1 ? `${(page - 1) * size + 1} to ${(page - 1) * size + shown.length} of ` : "";
    const link = (text, to) => to >= 1 && to <= pages && element("a", {href: address({page: to})}, text);
    const count = element("span", {}, range + counted(items.length, noun));
    return [shown, element("p", {class: "pages"}, link("Previous", page - 1), count, link("Next", page + 1))];
}
