// The chosen process over time, against the least, the median and the most of its peers.
import { verticalLine } from './axes.js';
import { largestOf, processes, regions } from './data.js';
import { clamp, fill, html, svg } from './dom.js';
import { alongSteps, regionName } from './figures.js';
import { Plot } from './plot.js';
import { highestPoint, spreadOf, stepsOf } from './series.js';
import { state, watch } from './state.js';
import { countText, sizeText } from './text.js';

// With thousands of peers the columns widen, so that a drawing stays quick.
const [READINGS_PER_DRAWING, FEWEST_COLUMNS] = [600000, 40];

// For each stretch of time, the spread of the peers that ran in it, each at its highest.
// Taking one peer at a time keeps its timeline in the CPU's cache.
function spreadsIn(peers, stretches) {
    const tallies = stretches.map(({ from, to }) => ({ from, to, values: new Float64Array(peers.length), count: 0 }));
    for (const { series } of peers) {
        for (const tally of tallies) {
            const point = highestPoint(series, tally.from, tally.to);
            if (point >= 0) tally.values[tally.count++] = series.values[point];
        }
    }
    return tallies.map(({ values, count }) => spreadOf(values.subarray(0, count)));
}

// Runs of columns, with a gap wherever no peer ran.
function peerColumns(peers, width) {
    const count = Math.min(width, clamp(Math.floor(READINGS_PER_DRAWING / peers.length), FEWEST_COLUMNS, width));
    const { from, to } = state.view;
    const timeAt = (column) => from + ((to - from) * column) / count;
    const runs = [[]];
    const stretches = Array.from({ length: count }, (_, at) => ({ from: timeAt(at), to: timeAt(at + 0.999) }));
    for (const [at, spread] of spreadsIn(peers, stretches).entries()) {
        if (spread) runs.at(-1).push({ ...spread, left: (at * width) / count, right: ((at + 1) * width) / count });
        else runs.push([]);
    }
    return runs.filter((columns) => columns.length > 0);
}

function peerBand(columns, y) {
    const along = (figure) => columns.map((column) => `V${y(column[figure])}H${column.right}`).join('');
    const line = (figure) => `M${columns[0].left} ${y(columns[0][figure])}${along(figure)}`;
    const back = columns.map((column) => `V${y(column.least)}H${column.left}`).reverse();
    return [
        svg('path', { class: 'band', d: `${line('most')}${back.join('')}Z` }),
        svg('path', { class: 'band-edge', d: line('most') + line('least') }),
        svg('path', { class: 'median', d: line('median') }),
    ];
}

function chosenLine({ width, y }) {
    const steps = stepsOf(state.process.series, state.view, width);
    if (steps.length === 0) return null;
    const last = steps.at(-1);
    const endsHere = state.process.end <= state.view.to;
    return [
        svg('path', { class: 'chosen', d: `M${steps[0].left} ${y(steps[0].value)}${alongSteps(steps, y)}` }),
        endsHere &&
            svg('circle', {
                class: state.process.endedBadly ? 'ending bad' : 'ending',
                cx: last.right,
                cy: y(last.value),
                r: 4,
            }),
    ];
}

function readPeersAt(peers, from, to) {
    const { series, label } = state.process;
    const point = highestPoint(series, from, to);
    const [spread] = spreadsIn(peers, [{ from, to }]);
    if (point < 0 && !spread) return null;
    const row = (name) => html('p', { class: 'row' }, html('span', {}, name), ' ', sizeText(spread[name]));
    const lines = [
        html('p', {}, html('b', {}, point < 0 ? 'not running:' : sizeText(series.values[point])), ' ', label),
        point >= 0 && html('p', {}, regionName(regions[series.regions[point]])),
        spread?.count > 1 && [
            ['most', 'median', 'least'].map(row),
            html('p', {}, `of ${countText(spread.count, 'running', 'running')}`),
        ],
    ];
    return { time: (from + to) / 2, value: series.values[point], lines };
}

export function comparisonChart(peers) {
    const most = 1.06 * largestOf(processes, (process) => process.peak).peak;
    let band = {};
    function paint(frame) {
        if (band.view !== state.view || band.width !== frame.width) {
            band = { view: state.view, width: frame.width, runs: peerColumns(peers, frame.width) };
        }
        const { peakTime } = state.node;
        const peak =
            frame.shows(peakTime) &&
            svg('g', { class: 'peak' }, verticalLine(null, frame.x(peakTime), 0, frame.height));
        return [band.runs.map((columns) => peerBand(columns, frame.y)), peak, chosenLine(frame)];
    }
    const plot = new Plot({
        label: 'Resident size of the chosen process and of the others over time',
        height: 170,
        strip: 0,
        watches: ['process', 'node'],
        most: () => most,
        paint,
        series: () => state.process.series,
        landmarks: () => [state.node.peakTime].filter((time) => time !== null),
        read: (from, to) => readPeersAt(peers, from, to),
    });

    const key = (kind, name) => html('span', { class: 'named' }, html('span', { class: `sample ${kind}` }), name);
    const legend = html('p', { class: 'legend' });
    const explain = () =>
        fill(
            legend,
            key('chosen', html('b', {}, state.process.label)),
            key('median', 'median'),
            key('band', 'least to most'),
            state.node.peakTime !== null && key('peak', 'the node’s peak'),
        );
    explain();
    watch(['process', 'node'], explain);
    const isThinned = peers.some((peer) => peer.thinned);
    return [
        plot.element,
        html(
            'footer',
            {},
            legend,
            isThinned && html('p', { class: 'hint' }, 'Long timelines are thinned, keeping their highs.'),
        ),
    ];
}
