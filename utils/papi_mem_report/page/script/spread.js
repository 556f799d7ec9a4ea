// The peaks of ranks or nodes side by side: the least, the median and the most, and a bar for each.
import { AXIS_WIDTH, sizeAxis } from './axes.js';
import { largestOf } from './data.js';
import { clamp, fill, html, placeBeside, svg, whenResized } from './dom.js';
import { figure } from './figures.js';
import { spreadOf } from './series.js';
import { change, state, watch } from './state.js';
import { percentText, shortened, sizeText } from './text.js';

const [BARS_TOP, BARS_HEIGHT, NARROWEST_BAR, WIDEST_BAR] = [8, 84, 3, 96];

// Where there are more members than room, a bar is the highest of several neighbours.
function barGroups(members, width) {
    const count = clamp(Math.floor(width / NARROWEST_BAR), 1, members.length);
    const edge = (at) => Math.floor((at * members.length) / count);
    return Array.from({ length: count }, (_, at) => members.slice(edge(at), edge(at + 1)));
}

const highestMember = (members) => largestOf(members, (member) => member.peak);

function barLabels(members, pitch, width) {
    const label = (member, x, anchor) =>
        svg('text', { x, y: BARS_HEIGHT + 16, 'text-anchor': anchor }, shortened(member.label, 20));
    if (members.every((member) => 7 * member.label.length < pitch)) {
        return members.map((member, at) => label(member, (at + 0.5) * pitch, 'middle'));
    }
    return [label(members[0], 0, 'start'), label(members.at(-1), width, 'end')];
}

// The table beside it offers the same choice to the keyboard.
function peakBars(members, key, spread) {
    const drawing = svg('svg', { height: BARS_TOP + BARS_HEIGHT + 22, 'aria-hidden': 'true' });
    const readout = html('div', { class: 'readout', hidden: '' });
    const element = html('div', { class: 'bars' }, drawing, readout);

    function draw() {
        const room = element.clientWidth - AXIS_WIDTH;
        const groups = barGroups(members, room);
        const pitch = Math.min(WIDEST_BAR, room / groups.length);
        const [width, gap, most] = [pitch * groups.length, Math.max(1, pitch / 5), Math.max(1024, spread.most)];
        const y = (bytes) => BARS_HEIGHT * (1 - bytes / most);
        const bars = groups.map((group, at) => {
            const highest = highestMember(group);
            const pointerenter = () => {
                const others = group.length > 1 && html('p', {}, `the highest of ${group.length} in this bar`);
                fill(
                    readout,
                    html('p', {}, html('b', {}, sizeText(highest.peak, highest.isLowerBound)), ' ', highest.label),
                    others,
                );
                placeBeside(readout, AXIS_WIDTH + (at + 0.5) * pitch);
            };
            const shape = { x: at * pitch + gap / 2, width: pitch - gap, y: y(highest.peak) };
            return svg(
                'g',
                {
                    class: group.includes(state[key]) ? 'member chosen' : 'member',
                    pointerenter,
                    click: () => change(key, highest),
                },
                svg('rect', { class: 'target', x: at * pitch, width: pitch, height: BARS_HEIGHT }),
                svg('rect', { ...shape, height: BARS_HEIGHT - shape.y }),
            );
        });
        const median = svg('line', { class: 'median', x1: 0, x2: width, y1: y(spread.median), y2: y(spread.median) });
        const parts = [
            sizeAxis({ width, height: BARS_HEIGHT * 2, most, y }),
            bars,
            median,
            barLabels(members, pitch, width),
        ];
        fill(drawing, svg('g', { transform: `translate(${AXIS_WIDTH} ${BARS_TOP})` }, parts));
    }
    element.addEventListener('pointerleave', () => readout.toggleAttribute('hidden', true));
    whenResized(element, draw);
    watch([key], draw);
    return element;
}

function excessText({ most, median }) {
    if (median === 0 || most < 1.005 * median) return null;
    return most < 2 * median
        ? `, ${percentText(most - median, median)} over the median`
        : `, ${(most / median).toFixed(1)} times the median`;
}

// `key` is the part of the state that holds the chosen member.
export function peakSpread(candidates, key, description) {
    const members = candidates.filter((member) => member.peak !== null);
    if (members.length < 2) return null;
    const spread = spreadOf(members.map((member) => member.peak));
    const [lowest, highest] = [largestOf(members, (member) => -member.peak), highestMember(members)];
    const chooser = (member) =>
        html('button', { type: 'button', class: 'link', click: () => change(key, member) }, member.label);
    const hasBounds = members.some((member) => member.isLowerBound);
    const figures = html(
        'dl',
        { class: 'figures' },
        figure('Least peak', sizeText(spread.least, hasBounds), chooser(lowest)),
        figure('Median', sizeText(spread.median, hasBounds), `of ${description}`),
        figure('Most', sizeText(spread.most, hasBounds), [chooser(highest), excessText(spread)]),
    );
    return html('div', { class: 'spread' }, figures, peakBars(members, key, spread));
}
