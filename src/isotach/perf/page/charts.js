// The charts, drawn by Plotly.

const palette = ["#1463b8", "#d9730d", "#7a4fb5", "#0f8b8d", "#b5487f", "#6b7a1f", "#5d6b79"];
const colours = {
    slower: "#b9281e",
    faster: "#17703f",
    failed: "#b9281e",
    skipped: "#b08400",
    grid: "#e8ecf0"
};
const colourOf = (setup) => palette[setups.indexOf(setup) % palette.length];
const direction = (step) => (step.ratio > 1 ? "slower" : "faster");

/** Plotly reads some HTML in labels. */
const asLabel = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text, length) =>
    text.length > length ? `${text.slice(0, length / 2)}…${text.slice(1 - length / 2)}` : text;

/** Charts wait here until they are in the page and have a width. */
const waitingCharts = [];

function chart(traces, layout, onClick) {
    const node = element("div", {class: "chart"});
    const common = {font: {family: "system-ui, sans-serif", size: 12, color: "#1c2733"}, hoverlabel: {align: "left"}};
    const buttons = {
        displayModeBar: !layout.xaxis.fixedrange && "hover",
        modeBarButtons: [["resetScale2d", "toImage"]]
    };
    const config = {responsive: true, doubleClick: "reset", displaylogo: false, ...buttons};
    waitingCharts.push(async () => {
        await Plotly.newPlot(node, traces, {...common, ...layout}, config);
        node.on?.("plotly_click", (event) => onClick(event.points[0].customdata));
    });
    return node;
}

function lineTraces(series, size, bottom, secondTitle) {
    const colour = colourOf(series.setup), x = series.runs;
    const scaled = (values) => values.map((value) => value / size);
    const common = {x, legendgroup: series.setup, showlegend: false, customdata: x.map((run) => [series.setup, run])};
    const edge = {...common, mode: "lines", line: {width: 0}, hoverinfo: "skip"};
    const mode = x.length > 120 ? "lines" : "lines+markers";
    const line = {...common, mode, line: {color: colour, width: 1.5}, marker: {size: 5}, hoverinfo: "text"};
    const where = (run) => asLabel(`${runName(run)} ${shortened(data.runs[run].subject, 60)}`);
    const spread = (n) => series.samples[n] < 2
        ? ""
        : `, middle half ${duration(series.low[n])} to ${duration(series.high[n])}, ${series.samples[n]} samples`;
    const traces = [
        {...edge, y: scaled(series.low)},
        {...edge, y: scaled(series.high), fill: "tonexty", fillcolor: `${colour}30`},
        {
            ...line,
            y: scaled(series.seconds),
            name: asLabel(shortened(series.setup, 60)),
            showlegend: true,
            text: x.map((run, n) => `${where(run)}<br>${duration(series.seconds[n])}${spread(n)}`),
        },
    ];
    if (x.length === 1) {  // A band needs two runs.
        const [time] = series.seconds;
        traces[2].error_y = {array: scaled([series.high[0] - time]), arrayminus: scaled([time - series.low[0]])};
    }
    const text = x.map((run, n) => `${where(run)}<br>${secondTitle}: ${series.second?.[n]}`);
    if (series.second) traces.push({...line, y: series.second, yaxis: "y2", text});
    const {absences} = series;
    if (absences.length)
        traces.push({
            ...common,
            x: absences.map(({run}) => run),
            y: absences.map(() => bottom),
            mode: "markers",
            cliponaxis: false,
            marker: {symbol: "x", size: 9, color: absences.map((each) => colours[each.state])},
            hoverinfo: "text",
            text:
                absences.map((each) => `${where(each.run)}<br>${each.state}: ${asLabel(shortened(each.message, 80))}`),
            customdata: absences.map(({run}) => [series.setup, run]),
        });
    return traces;
}

/** One benchmark in all of its setups. Only the chosen one has its steps marked. */
function historyChart(all, chosen, secondTitle) {
    const some = chosen.seconds.at(-1) ?? all.flatMap((series) => series.seconds)[0] ?? 1;
    const [unit, size] = unitOf(some);
    const extreme = (pick, key) => all.flatMap((series) => series[key]).reduce((a, b) => pick(a, b), some);
    const [least, most] = [extreme(Math.min, "low") / size, extreme(Math.max, "high") / size];
    const range = [Math.max(0, least - 0.1 * most), 1.08 * most];  // Wide enough that noise looks like noise.
    const hasSecond = all.some((series) => series.second);
    const runs = [...new Set(all.flatMap((series) => [...series.runs, ...series.absences.map(({run}) => run)]))];
    const ticks = runs.sort((a, b) => a - b).filter((_, n) => n % Math.ceil(runs.length / 6) === 0);
    const axis = {gridcolor: colours.grid, zerolinecolor: "#b8c2cc", automargin: true, rangemode: "tozero"};
    const steps = chosen.steps.map(
        (step) => ({x: chosen.runs[step.at], text: stepText(chosen, step), colour: colours[direction(step)]}));
    const layout = {
        height: hasSecond ? 400 : 320,
        margin: {l: 56, r: 16, t: 26, b: 30},
        hovermode: "closest",
        showlegend: all.length > 1,
        legend: {orientation: "h", y: -0.12},
        xaxis: {
            tickvals: ticks,
            ticktext: ticks.map((run) => asLabel(runName(run)).replace(" ", "<br>")),
            anchor: hasSecond ? "y2" : "y",
            showgrid: false,
            zeroline: false,
            automargin: true,
        },
        yaxis: {...axis, range, title: {text: `Time, ${unit}`}, domain: [hasSecond ? 0.36 : 0, 1]},
        yaxis2: {...axis, title: {text: secondTitle}, domain: [0, 0.28], visible: hasSecond},
        shapes: steps.map(({x, colour}) => ({
                              type: "line",
                              x0: x,
                              x1: x,
                              yref: "paper",
                              y0: 0,
                              y1: 1,
                              line: {color: colour, width: 1, dash: "dot"}
                          })),
        annotations: steps.map(
            ({x, colour, text}) =>
                ({x, y: 1, yref: "paper", yanchor: "bottom", text, showarrow: false, font: {color: colour}})),
    };
    const choose = ([setup, run]) => (location.hash = address({name: chosen.name, in: setup, run: run + 1}));
    return chart(all.flatMap((series) => lineTraces(series, size, range[0], secondTitle)), layout, choose);
}

/** Each bar has a label, a value, a text, a colour and a series, whose history a click opens. */
function barChart(bars, {title, mark, labelLength}) {
    const rows = bars.map((_, n) => n);
    const trace = {
        type: "bar",
        orientation: "h",
        y: rows,
        x: bars.map((bar) => bar.value),
        customdata: rows,
        text: bars.map((bar) => bar.text),
        textposition: "outside",
        cliponaxis: false,
        constraintext: "none",
        marker: {color: bars.map((bar) => bar.colour)},
        hoverinfo: "text",
        hovertext: bars.map(({series}) => [series.name, series.setup, runName(series.last)].map(asLabel).join("<br>")),
    };
    const line = {color: palette.at(-1), width: 1.5};
    const largest = Math.max(mark ?? 0, ...trace.x);
    const layout = {
        height: 22 * bars.length + (title ? 54 : 16),
        margin: {l: 8, r: title ? 44 : 130, t: 8, b: title ? 46 : 8},
        bargap: 0.3,
        xaxis: {
            title: {text: title},
            visible: Boolean(title),
            range: [0, largest * 1.01],
            gridcolor: colours.grid,
            fixedrange: true,
        },
        yaxis: {
            tickvals: rows,
            ticktext: bars.map((bar) => asLabel(shortened(bar.label, labelLength))),
            ticklabelstandoff: 6,
            range: [bars.length - 0.5, -0.5],
            automargin: true,
            fixedrange: true,
            zeroline: false,
        },
        shapes: mark ? [{type: "line", layer: "below", x0: mark, x1: mark, yref: "paper", y0: 0, y1: 1, line}] : [],
    };
    const open = (n) => {
        const {name, setup} = bars[n].series;
        location.hash = address({view: "history", name, in: setup, page: "", run: "", flagged: ""});
    };
    return chart([trace], layout, open);
}

/** Too small and too many for Plotly. Its range is at least a fifth, so that noise looks like noise. */
function sparkline(values) {
    const recent = values.slice(-100), high = Math.max(...recent), low = Math.min(...recent);
    const range = Math.max(high - low, 0.2 * high), middle = (high + low) / 2;
    const points =
        recent.map((value, n) => [(80 * n) / Math.max(recent.length - 1, 1), 10 - (18 * (value - middle)) / range]);
    const [svg, line] = ["svg", "polyline"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("class", "spark");
    line.setAttribute("points", points.join(" "));
    svg.append(line);
    return svg;
}
