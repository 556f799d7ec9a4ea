// The small parts that several sections show.
import { colourOf, regions } from './data.js';
import { html, svg } from './dom.js';
import { runsOf, stepsOf } from './series.js';
import { state } from './state.js';
import { shortened, signalText } from './text.js';

export const swatch = (colour) => html('span', { class: `swatch ${colour}` });

export const regionName = (region) =>
    region && html('span', { class: 'named' }, swatch(colourOf(region)), html('bdi', {}, shortened(region.name, 120)));

export const inRegion = (region) => region && [' in “', html('bdi', {}, shortened(region.name, 60)), '”'];

export const shareBar = (part, colour) =>
    html('span', { class: `bar ${colour}` }, html('span', { style: `width:${Math.min(100, 100 * part || 0)}%` }));

// One of a row of large figures, in a <dl class="figures">.
export function figure(name, value, remark, className = value === 'unknown' && 'unknown') {
    const parts = [html('dd', { class: 'value' }, value), html('dd', {}, remark)];
    return html('div', { class: className }, html('dt', {}, name), parts);
}

// Pairs of a name and a value. Those without a value are left out.
export function facts(pairs) {
    const known = pairs.filter(([, value]) => value);
    const items = known.map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value)));
    return html('dl', { class: 'facts' }, items);
}

export function endingText({ exited, status, signal, killedForMemory }) {
    if (killedForMemory) return 'out of memory';
    if (signal !== null) return signalText(signal);
    if (status !== null) return `status ${status}`;
    return exited ? 'status unknown' : 'no end seen';
}

// A path along the tops of some steps, without its first command.
export const alongSteps = (steps, y) => steps.map((step) => `V${y(step.value)}H${step.right}`).join('');

// A timeline's steps as an area in the colours of its regions.
export function regionAreas(steps, y) {
    const paths = new Map();
    let level = steps[0]?.value;
    for (const { region, left, steps: own } of runsOf(steps)) {
        const colour = colourOf(regions[region]);
        const { area, line } = paths.get(colour) ?? { area: '', line: '' };
        const top = alongSteps(own, y);
        paths.set(colour, {
            area: `${area}M${left} ${y(0)}${top}V${y(0)}Z`,
            line: `${line}M${left} ${y(level)}${top}`,
        });
        level = own.at(-1).value;
    }
    return [...paths].map(([colour, { area, line }]) =>
        svg('g', { class: colour }, svg('path', { class: 'area', d: area }), svg('path', { class: 'line', d: line })),
    );
}

export function sparkline(series, most) {
    const [width, height] = [150, 24];
    const y = (bytes) => height - ((height - 1) * bytes) / Math.max(1, most);
    const areas = regionAreas(stepsOf(series, state.view, width), y);
    return svg('svg', { class: 'sparkline', width, height, 'aria-hidden': 'true' }, areas);
}
