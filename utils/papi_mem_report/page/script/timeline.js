// The chosen node's memory over time, in the colours of its regions, with its peak, its limit and where the job died.
import { verticalLine } from './axes.js';
import { colouredRegions, colourOf, nodes, regions, run } from './data.js';
import { clamp, fill, html, section, svg } from './dom.js';
import { regionAreas, regionName, swatch } from './figures.js';
import { Plot } from './plot.js';
import { highestPoint, runsOf, stepsOf } from './series.js';
import { change, state, watch } from './state.js';
import { compareText, percentText, shortened, sizeText } from './text.js';
import { zoomButtons } from './zoom.js';

const STRIP_HEIGHT = regions.length > 0 ? 24 : 0;
const LETTER_WIDTH = 7;

const ceilingOf = (node) => node.limit ?? node.total;
// One that is further off would flatten the timeline.
const showsCeiling = (node) => ceilingOf(node) !== null && ceilingOf(node) <= 2.5 * node.peak;
const deathOn = (node) => (run.verdict.node === node ? run.verdict.time : null);

function regionStrip(steps, { height }) {
    return runsOf(steps).map(({ region: number, left, right }) => {
        const region = regions[number];
        if (!region) return null;
        const letters = Math.floor((right - left - 4) / LETTER_WIDTH);
        const fits = letters >= Math.min(region.name.length, 8);
        return [
            svg('rect', { class: `strip ${colourOf(region)}`, x: left, width: right - left, y: height + 3, height: 4 }),
            fits &&
                svg('text', { class: 'phase', x: (left + right) / 2, y: height + 21 }, shortened(region.name, letters)),
        ];
    });
}

// On the side away from the peak, to keep clear of its label.
function ceilingMark(node, { width, x, y }) {
    if (ceilingOf(node) === null) return null;
    const name = `${node.limit === null ? 'the node has' : 'limit'} ${sizeText(ceilingOf(node))}${node.limitIsPolled ? ', polled' : ''}`;
    const side = x(node.peakTime) < width / 2 ? { x: width, 'text-anchor': 'end' } : { x: 0 };
    if (!showsCeiling(node)) return svg('text', { ...side, y: -12 }, `↑ ${name}`);
    const level = y(ceilingOf(node));
    return svg(
        'g',
        { class: 'limit' },
        svg('line', { x1: 0, x2: width, y1: level, y2: level }),
        svg('text', { ...side, y: level - 7 }, name),
    );
}

function peakMark(node, { width, height, x, y, shows }) {
    const text = `peak ${sizeText(node.peak, node.isLowerBound)}`;
    const level = y(node.peak);
    if (node.peakTime === null) {
        const line = svg('line', { x1: 0, x2: width, y1: level, y2: level });
        return svg('g', { class: 'peak' }, line, svg('text', { x: 6, y: level + 17 }, `${text}, at an unknown time`));
    }
    if (!shows(node.peakTime)) return null;
    const at = x(node.peakTime);
    const side = at < width / 2 ? { x: at + 8 } : { x: at - 8, 'text-anchor': 'end' };
    // Where the limit's line would strike the label through, the label goes above both.
    const ceiling = showsCeiling(node) ? y(ceilingOf(node)) : level;
    const above = level - ceiling < 24 ? Math.min(level, ceiling) : level;
    const dot = svg('circle', { cx: at, cy: level, r: 5 });
    return svg(
        'g',
        { class: 'peak' },
        verticalLine(null, at, level, height),
        dot,
        svg('text', { ...side, y: above - 8 }, text),
    );
}

function deathMark(node, { width, height, x, shows }) {
    if (!shows(deathOn(node))) return null;
    const at = x(deathOn(node));
    const side = at < width / 2 ? { x: at + 7 } : { x: at - 7, 'text-anchor': 'end' };
    const label = svg(
        'text',
        { ...side, y: height - 38 },
        `${shortened(run.verdict.process?.label ?? 'a process', 24)} ${run.verdict.cause === 'failed' ? 'failed' : 'died'}`,
    );
    return svg('g', { class: 'death' }, verticalLine(null, at, 0, height), label);
}

function growthMark({ growth }, { width, height, x }) {
    if (!growth) return null;
    const [left, right] = [growth.begin, growth.end].map((time) => clamp(x(time), 0, width));
    if (right === left) return null;
    const label = right - left > 110 && svg('text', { x: (left + right) / 2, y: 16 }, 'steady growth');
    return svg(
        'g',
        { class: 'growth', transform: `translate(0 ${height - 32})` },
        svg('path', { d: `M${left} 18v8v-4H${right}v-4v8` }),
        label,
    );
}

// The line ends where the job died. What the others held until they ended too is a faint area.
function areasUntilDeath(node, steps, { x, y }) {
    const death = deathOn(node);
    // A peak is noted at the first tick after it, which a process that is killed may not live to see.
    const end = death === null ? Infinity : Math.floor(x(Math.max(death, node.peakTime)));
    const before = steps
        .filter((step) => step.left <= end)
        .map((step) => ({ ...step, right: Math.min(step.right, end + 1) }));
    const after = steps
        .filter((step) => step.right > end + 1)
        .map((step) => ({ ...step, left: Math.max(step.left, end + 1) }));
    return [regionAreas(before, y), svg('g', { class: 'aftermath' }, regionAreas(after, y))];
}

function paintNode(frame) {
    const { node } = state;
    const steps = stepsOf(node.series, state.view, frame.width);
    const marks = [
        growthMark(node, frame),
        ceilingMark(node, frame),
        deathMark(node, frame),
        node.peak !== null && peakMark(node, frame),
    ];
    return [areasUntilDeath(node, steps, frame), regionStrip(steps, frame), marks];
}

function readNodeAt(from, to) {
    const { series, peak, peakTime, peakRegion, isLowerBound, limit } = state.node;
    const isPeak = peakTime !== null && from <= peakTime && peakTime <= to;
    const point = highestPoint(series, from, to);
    if (point < 0 && !isPeak) return null;
    const value = isPeak ? peak : series.values[point];
    const region = isPeak ? peakRegion : regions[series.regions[point]];
    const lines = [
        html('p', {}, html('b', {}, sizeText(value, isPeak && isLowerBound)), isPeak && ' the peak'),
        regions.length > 0 && html('p', {}, regionName(region) ?? 'no region'),
        limit > 0 && !state.node.limitIsPolled && html('p', {}, `${percentText(value, limit)} of the limit`),
    ];
    return { time: isPeak ? peakTime : Math.max(series.times[point], from), value, lines };
}

function regionLegend() {
    const key = (colour, name) => html('span', { class: 'named' }, swatch(colour), name);
    const others = regions.length > colouredRegions.length && key('colour-other', 'other regions');
    const keys = [colouredRegions.map(regionName), others, regions.length > 0 && key('colour-none', 'no region')];
    return html('p', { class: 'legend' }, keys);
}

function nodeMenu() {
    const byName = [...nodes].sort((a, b) => compareText(a.label, b.label));
    const options = byName.map((node) =>
        html('option', {}, `${shortened(node.label, 40)} · ${sizeText(node.peak, node.isLowerBound)}`),
    );
    const menu = html(
        'select',
        { 'aria-label': 'Node', change: () => change('node', byName[menu.selectedIndex]) },
        options,
    );
    const update = () => {
        menu.selectedIndex = byName.indexOf(state.node);
    };
    update();
    watch(['node'], update);
    return menu;
}

export function timelineSection() {
    const plot = new Plot({
        label: 'Memory of the node over time',
        height: 250,
        strip: STRIP_HEIGHT,
        watches: ['node'],
        most: () =>
            Math.max(1.04 * state.node.peak, showsCeiling(state.node) ? ceilingOf(state.node) : 1.12 * state.node.peak),
        paint: paintNode,
        series: () => state.node.series,
        landmarks: () => [state.node.peakTime, deathOn(state.node)].filter((time) => time !== null),
        read: readNodeAt,
    });
    const explanation = html('span');
    const explain = () => {
        const thinned = state.node.thinned && ' The long timeline is thinned, keeping its highs.';
        if (state.node.peak === null) return void fill(explanation, 'What the job held on this node is unknown.');
        fill(
            explanation,
            'All that the job held on ',
            html('bdi', {}, state.node.label),
            ', shared pages counted once.',
            thinned,
        );
    };
    explain();
    watch(['node'], explain);

    const key = (name) => html('kbd', {}, name);
    const hint = html(
        'p',
        { class: 'hint' },
        'Drag to zoom',
        html(
            'span',
            { class: 'keys' },
            ' · ',
            key('←'),
            key('→'),
            ' read · ',
            key('+'),
            key('−'),
            ' zoom · ',
            key('Esc'),
            ' return',
        ),
    );
    const element = section(
        'timeline',
        'Memory over time',
        explanation,
        plot.element,
        html('footer', {}, regionLegend(), hint),
    );
    element.firstChild.append(html('div', { class: 'controls' }, nodes.length > 1 && nodeMenu(), zoomButtons()));
    return element;
}
