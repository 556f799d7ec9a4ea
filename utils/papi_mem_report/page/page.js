'use strict';
// Names and commands only ever reach the page as text nodes.
const report = JSON.parse(document.getElementById('data').textContent);
const WIDTH = 1000, LEFT = 84, RIGHT = 12, MOST_LANES = 4, MOST_ROWS = 8;
const PALETTE = ['#e8833a', '#3b7dd8', '#3aa376', '#9467bd', '#c9a227', '#2aa7b8', '#d16ba5', '#8c6d52'];
const OUTSIDE = '#aab3bf', OTHER = '#6f7a89', INK = '#1c2430', RED = '#b3261e';

function make(tag, attributes, ...children) {
    const drawn = ['svg', 'path', 'line', 'text', 'circle', 'rect'].includes(tag);
    const element = drawn ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, value);
    for (const child of children.flat())
        if (child !== null)
            element.append(child);
    return element;
}

function size(bytes) {
    if (bytes === null)
        return 'unknown';
    const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
    let unit = 0;
    for (; bytes >= 1024; unit++)
        bytes /= 1024;
    return `${+bytes.toPrecision(bytes < 1000 ? 3 : 4)} ${units[unit]}`;
}

function clock(microseconds) {
    if (microseconds === null)
        return 'an unknown time';
    const seconds = microseconds / 1e6, two = number => String(Math.floor(number) % 60).padStart(2, '0');
    return seconds < 600 ? `${+seconds.toFixed(seconds < 1 ? 3 : 2)} s` : `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

const cut = (text, length) => text.length > length ? text.slice(0, length) + '\u2026' : text;
const inRegion = name => name === null ? '' : ` in \u201c\u2068${cut(name, 80)}\u2069\u201d`;
const label = process => process.rank === null ? `pid ${process.pid}` : `rank ${process.rank}`;
const descending = (items, figure) => [...items].sort((a, b) => figure(b) - figure(a));
const highest = (items, figure) => items.reduce((best, item) => figure(item) > figure(best) ? item : best, items[0]);

// A timeline as steps that each hold from begin to end.
function steps(owner) {
    const flat = owner.timeline, result = [];
    for (let i = 0; i < flat.length; i += 3) {
        const begin = flat[i] * 1000, end = i + 3 < flat.length ? flat[i + 3] * 1000 : owner.end_us;
        result.push({begin, end: Math.max(begin, end), bytes: flat[i + 1] * 1024, region: report.names[flat[i + 2]] ?? null});
    }
    return result;
}

const stepAt = (timeline, time) => timeline.find(step => step.begin <= time && time < step.end);

const processes = report.nodes.flatMap(node => node.processes.map(process => Object.assign(process, {node})));
const duration = Math.max(1, highest(report.nodes, node => node.end_us).end_us);
const x = time => LEFT + (WIDTH - LEFT - RIGHT) * time / duration;

const regions = new Map();
for (const process of processes) {
    for (const region of process.regions) {
        if (!(regions.get(region.name)?.peak_bytes >= region.peak_bytes))
            regions.set(region.name, {...region, process});
    }
}
const regionsByPeak = descending(regions.values(), region => region.peak_bytes);
// The region of the peak gets the first colour.
const coloured = [...new Set([report.nodes[0].peak_region, ...regionsByPeak.map(region => region.name)])]
    .filter(name => name !== null).slice(0, PALETTE.length);
const colour = name => name === null ? OUTSIDE : PALETTE[coloured.indexOf(name)] ?? OTHER;
const swatch = fill => make('span', {class: 'swatch', style: `background:${fill}`});
const named = name => name === null ? '' : make('span', {}, swatch(colour(name)), cut(name, 200));
const bar = (part, fill) => make('div', {class: 'bar', style: `width:${100 * part}%;background:${fill}`});

function explainOnHover(element, explain) {
    const tip = document.getElementById('tip');
    element.onmouseleave = () => tip.hidden = true;
    element.onmousemove = event => {
        const box = element.getBoundingClientRect();
        const time = ((event.clientX - box.left) / box.width * WIDTH - LEFT) / (WIDTH - LEFT - RIGHT) * duration;
        const [who, timeline] = explain((event.clientY - box.top) / box.height);
        const step = stepAt(timeline, time);
        tip.hidden = !step;
        tip.textContent = step ? `${who}: ${size(step.bytes)}${inRegion(step.region)} at ${clock(time)}` : '';
        tip.style.left = `${Math.min(event.clientX + 14, innerWidth - 330)}px`;
        tip.style.top = `${event.clientY + 14}px`;
    };
    return element;
}

// The area under a timeline, in bands that have the colour of the region.
function bands(timeline, y) {
    const outlines = new Map();
    for (const step of timeline) {
        const left = x(step.begin), right = Math.max(x(step.end), left + 1), fill = colour(step.region);
        outlines.set(fill, (outlines.get(fill) ?? '') + `M${left} ${y(0)}V${y(step.bytes)}H${right}V${y(0)}Z`);
    }
    return [...outlines].map(([fill, d]) => make('path', {d, fill, 'shape-rendering': 'crispEdges'}));
}

// Each region's name on its widest band, where it fits.
function bandNames(timeline, y) {
    const runs = [], widest = new Map();
    for (const step of timeline) {
        if (runs.length > 0 && runs[runs.length - 1].region === step.region)
            runs[runs.length - 1].end = step.end;
        else
            runs.push({...step});
    }
    for (const run of descending(runs, run => run.begin - run.end))
        widest.set(run.region, run);
    return [...widest.values()].filter(run => run.region !== null).map(run => {
        const middle = (run.begin + run.end) / 2, height = y(0) - y(stepAt(timeline, middle)?.bytes ?? 0);
        return height < 40 || x(run.end) - x(run.begin) < 8 * run.region.length + 4 ? null :
            make('text', {x: x(middle), y: y(0) - 8, class: 'band', 'text-anchor': 'middle'}, run.region);
    });
}

function roundStep(range, ticks, steps) {
    return steps.find(step => range / step <= ticks) ?? range / ticks;
}

function timeAxis(y) {
    const seconds = [0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];
    const step = roundStep(duration, 10, seconds.map(second => second * 1e6)), marks = [];
    for (let time = 0; x(time) < WIDTH - 24; time += step)
        marks.push(make('text', {x: x(time), y, 'text-anchor': 'middle'}, clock(time)));
    return marks;
}

const peakLine = (node, top, bottom) => node.peak_time_us === null ? null : make('line',
    {x1: x(node.peak_time_us), x2: x(node.peak_time_us), y1: top, y2: bottom, stroke: INK, 'stroke-dasharray': '3 3'});

function nodeChart(node) {
    const height = 270, top = 30, bottom = height - 22, timeline = steps(node);
    const limit = node.limit_bytes ?? node.total_bytes, peak = node.peak_bytes ?? 0;
    const limitFits = limit !== null && limit <= 3 * peak;
    const scale = Math.max(1024, peak * 1.1, limitFits ? limit : 0), y = bytes => bottom - (bottom - top) * bytes / scale;
    const parts = [];
    const step = roundStep(scale, 6, Array.from({length: 50}, (_, power) => 2 ** power));
    for (let bytes = 0; bytes <= scale; bytes += step) {
        parts.push(make('line', {x1: LEFT, x2: WIDTH - RIGHT, y1: y(bytes), y2: y(bytes), stroke: '#e4e8ee'}),
                   make('text', {x: LEFT - 8, y: y(bytes) + 4, 'text-anchor': 'end'}, size(bytes)));
    }
    parts.push(...bands(timeline, y), peakLine(node, y(peak), bottom - 22), ...bandNames(timeline, y), ...timeAxis(height - 4));
    const peakOnLeft = x(node.peak_time_us) < WIDTH / 2;
    if (limit !== null) {
        const level = limitFits ? y(limit) : 18, name = node.limit_bytes === null ? 'the node has' : 'limit';
        parts.push(make('line', {x1: LEFT, x2: WIDTH - RIGHT, y1: level, y2: level, stroke: limitFits ? RED : OTHER, 'stroke-width': limitFits ? 2 : 1,
                                 'stroke-dasharray': limitFits ? 'none' : '2 5'}),
                   make('text', {x: peakOnLeft ? WIDTH - RIGHT : LEFT, y: level - 6, class: limitFits ? 'limit' : '', 'text-anchor': peakOnLeft ? 'end' : 'start'},
                        `${name} ${size(limit)}${limitFits ? '' : ', far above this chart'}`));
    }
    if (node.peak_time_us !== null) {
        const at = x(node.peak_time_us);
        parts.push(make('circle', {cx: at, cy: y(peak), r: 5, fill: INK}),
                   make('text', {x: at + (peakOnLeft ? 9 : -9), y: y(peak) - 7, class: 'strong', 'text-anchor': peakOnLeft ? 'start' : 'end'},
                        `peak ${size(peak)}`));
    }
    return explainOnHover(make('svg', {viewBox: `0 0 ${WIDTH} ${height}`, role: 'img', 'aria-label': 'Memory of the node over time'}, parts),
                          () => [node.host, timeline]);
}

function lane(process, scale) {
    const height = 72, y = bytes => height - 2 - (height - 20) * bytes / scale, timeline = steps(process);
    const fate = process.signal === null ? '' : `, killed by signal ${process.signal}`;
    return explainOnHover(make('svg', {viewBox: `0 0 ${WIDTH} ${height}`},
        make('line', {x1: LEFT, x2: WIDTH - RIGHT, y1: y(0), y2: y(0), stroke: '#e4e8ee'}),
        bands(timeline, y), peakLine(process.node, 18, height),
        make('text', {x: 0, y: 13, class: 'strong'}, label(process)),
        make('text', {x: LEFT + 8, y: 13, class: fate ? 'limit' : ''},
             `own peak ${size(process.peak_bytes)}${inRegion(process.peak_region)}${fate} \u00b7 ${cut(process.command ?? '', 70)}`)),
        () => [label(process), timeline]);
}

// Every process of the run as a thin row. Where several share a row, the largest shows.
function overview() {
    const ordered = [...processes].sort((a, b) => (a.rank ?? 1e12) - (b.rank ?? 1e12));
    const rows = Math.min(ordered.length, 100), rowHeight = Math.min(12, Math.floor(200 / rows)), groups = [];
    ordered.forEach((process, index) => (groups[Math.floor(index * rows / ordered.length)] ??= []).push(process));
    const shown = groups.map(group => highest(group, process => process.peak_bytes));
    const largest = highest(shown, process => process.peak_bytes);
    const canvas = make('canvas', {width: 2 * WIDTH, height: 2 * rows * rowHeight}), pen = canvas.getContext('2d');
    pen.scale(2, 2);
    shown.forEach((process, row) => {
        for (const step of steps(process)) {
            const left = Math.round(x(step.begin)), width = Math.max(1, Math.round(x(step.end)) - left);
            pen.globalAlpha = 0.06 + 0.94 * (step.bytes / largest.peak_bytes) ** 2;
            pen.fillStyle = colour(step.region);
            pen.clearRect(left, row * rowHeight, width, rowHeight);
            pen.fillRect(left, row * rowHeight, width, rowHeight);
        }
    });
    pen.globalAlpha = 1;
    pen.textAlign = 'right';
    const place = row => Math.min(Math.max((row + 0.5) * rowHeight + 4, 10), rows * rowHeight - 2), marked = shown.indexOf(largest);
    for (const row of new Set([0, rows - 1, marked])) {
        pen.font = `${row === marked ? 'bold ' : ''}12px system-ui, sans-serif`;
        pen.fillStyle = row === marked ? INK : '#5b6675';
        if (row === marked || Math.abs(place(row) - place(marked)) > 12)
            pen.fillText(row === marked ? `${label(largest)} \u25b8` : label(ordered[row && ordered.length - 1]), LEFT - 4, place(row), LEFT - 4);
    }
    explainOnHover(canvas, part => {
        const process = shown[Math.min(rows - 1, Math.max(0, Math.floor(part * rows)))];
        return [`${label(process)} on ${process.node.host}`, steps(process)];
    });
    return [heading(`All ${processes.length} processes`, 'darker is larger'), canvas,
            make('svg', {viewBox: `0 0 ${WIDTH} 18`}, timeAxis(14))];
}

const heading = (title, note) => make('h2', {}, title, ' ', make('small', {}, note));

function table(titles, items, cells, onChoice) {
    const body = make('tbody', {}), more = make('button', {}, `Show all ${items.length}`);
    const add = item => {
        const row = body.appendChild(make('tr', onChoice ? {class: 'choice', tabindex: 0} : {}, cells(item).map(cell => make('td', {}, cell))));
        row.onclick = () => onChoice?.(item);
        row.onkeydown = event => event.key === 'Enter' && row.click();
    };
    items.slice(0, MOST_ROWS).forEach(add);
    more.onclick = () => (items.slice(MOST_ROWS).forEach(add), more.remove());
    return [make('table', {}, make('thead', {}, make('tr', {}, titles.map(title => make('th', {}, title)))), body),
            items.length > MOST_ROWS ? more : null];
}

function showNode(node, chosen) {
    const byPeak = descending(node.processes, process => process.peak_bytes), scale = Math.max(1, byPeak[0]?.peak_bytes ?? 0);
    // Launchers and shells would only push the ranks out of sight.
    const large = byPeak.filter(process => process.peak_bytes > scale / 20).slice(0, MOST_LANES);
    const lanes = node.processes.filter(process => large.includes(process) || process === chosen);
    const keys = coloured.map(name => make('span', {class: 'key'}, swatch(colour(name)), cut(name, 40)));
    if (regions.size > coloured.length)
        keys.push(make('span', {class: 'key'}, swatch(OTHER), 'other regions'));
    if (regions.size > 0)
        keys.push(make('span', {class: 'key'}, swatch(OUTSIDE), 'no region'));
    document.getElementById('node').replaceChildren(make('div', {},
        heading(`Node ${node.host}`, 'all its processes together, shared pages counted once'), nodeChart(node), make('p', {}, keys),
        node.processes.length > 1 ? [heading('Its largest processes', 'resident size, shared pages included'),
                                     ...lanes.map(process => lane(process, scale))] : []));
}

function choose(node, process) {
    showNode(node, process);
    document.getElementById('node').scrollIntoView();
}

function shares(holders) {
    const rest = holders.slice(holders.length > 3 ? 2 : 3);
    const parts = holders.slice(0, holders.length - rest.length)
        .map((process, index) => `${size(process.node_peak_share_bytes)} ${index ? '' : 'was '}in ${label(process)}`);
    if (rest.length > 0)
        parts.push(`${size(rest.reduce((sum, process) => sum + process.node_peak_share_bytes, 0))} in ${rest.length} other processes`);
    return new Intl.ListFormat('en-GB').format(parts);
}

function showAnswer() {
    const node = report.nodes[0], tightest = highest(report.nodes, node => -(node.headroom_bytes ?? Infinity));
    const limit = tightest.limit_bytes ?? tightest.total_bytes, many = report.nodes.length > 1;
    const title = `Peak ${size(node.peak_bytes)}${inRegion(node.peak_region)}`;
    const lines = [make('p', {}, `On ${node.host}${many ? `, the highest of ${report.nodes.length} nodes,` : ''} at ${clock(node.peak_time_us)}. `,
        make('span', {class: tightest.headroom_bytes !== null && tightest.headroom_bytes < limit / 10 ? 'alarm' : ''},
             `Least headroom ${size(tightest.headroom_bytes)}${limit === null ? '' : ` of ${size(limit)}`}${many ? `, on ${tightest.host}` : ''}.`))];
    const holders = descending(node.processes.filter(process => process.node_peak_share_bytes > 0), process => process.node_peak_share_bytes);
    if (holders.length > 1)
        lines.push(make('p', {}, `Of the peak, ${shares(holders)}.`));
    const largest = highest(processes, process => process.peak_bytes);
    if (processes.length > MOST_ROWS && largest !== holders[0])
        lines.push(make('p', {}, `The largest process is ${label(largest)} on ${largest.node.host}, with ${size(largest.peak_bytes)}.`));
    const SIGPIPE = 13;
    const stopped = processes.filter(process => (process.signal ?? SIGPIPE) !== SIGPIPE || process.regions.some(region => !region.finished));
    if (stopped.length > 0) {
        const first = highest(stopped, process => process.last_bytes);
        const fate = first.signal !== null ? `was killed by signal ${first.signal}` : first.exited ? 'ended' : 'was last seen';
        lines.push(make('p', {class: 'alarm'}, `${label(first)} ${fate}${inRegion(first.last_region)} at ${clock(first.end_us)}, holding ${size(first.last_bytes)}` +
            (first.peak_bytes > first.last_bytes * 17 / 16 ? ` when last sampled; its peak was ${size(first.peak_bytes)}.` : '.') +
            (stopped.length > 1 ? ` Smaller processes that did not finish either: ${stopped.length - 1}.` : '')));
    }
    if (report.nodes.some(node => !node.complete))
        lines.push(make('p', {class: 'alarm'}, 'The recording has no end: papi_mem_run was killed, ran out of disk, or still runs.'));
    document.title = title;
    document.getElementById('answer').append(make('h1', {}, title), ...lines);
}

function showRun() {
    const parts = processes.length > MOST_ROWS ? overview() : [];
    const top = highest(processes, process => process.peak_bytes)?.peak_bytes;
    if (report.nodes.length > 1) {
        parts.push(heading('Nodes', 'choose one to see its timeline'), ...table(['Node', 'Peak', '', 'In region', 'At', 'Least headroom'], report.nodes,
            node => [node.host, size(node.peak_bytes), bar(node.peak_bytes / report.nodes[0].peak_bytes, colour(node.peak_region)),
                     named(node.peak_region), clock(node.peak_time_us), size(node.headroom_bytes)], node => choose(node)));
    }
    if (regions.size > 0) {
        parts.push(heading('Regions', 'the highest resident size of any one process'), ...table(['Region', 'Peak', '', 'Measured', 'Process', 'Calls', 'Time'], regionsByPeak,
            region => [named(region.name), size(region.peak_bytes), bar(region.peak_bytes / top, colour(region.name)),
                       (region.exact ? 'exact' : 'sampled') + (region.finished ? '' : ', still open'), label(region.process),
                       String(region.calls), clock(region.duration_us)]));
    }
    parts.push(heading('Processes', 'choose one to see its timeline'), ...table(['Process', 'Node', 'Own peak', 'In region', 'At node peak', 'Command'],
        descending(processes, process => process.peak_bytes),
        process => [label(process), process.node.host, size(process.peak_bytes), named(process.peak_region),
                    process.node_peak_share_bytes ? size(process.node_peak_share_bytes) : '', cut(process.command ?? '', 60)],
        process => choose(process.node, process)));
    parts.push(make('p', {class: 'note'}, `Run ${report.run_id}, begun ${new Date(report.start_unix_us / 1000).toLocaleString()}, sampled every ${report.interval_us / 1000} ms at most.`));
    document.getElementById('run').append(make('div', {}, parts));
}

showAnswer();
showNode(report.nodes[0]);
showRun();
