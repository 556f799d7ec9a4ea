// The scales of a chart. A `frame` has the `width` and `height` of the drawing, and turns figures into `x` and `y`.
import { svg } from './dom.js';
import { SECOND, sizeText, timeText } from './text.js';

export const AXIS_WIDTH = 62;

const TIME_STEPS = [
    ...[0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30],
    ...[1, 2, 5, 10, 20, 30, 60, 120, 240, 360, 720].map((minutes) => minutes * 60),
].map((seconds) => Math.round(seconds * SECOND));
const DAY = 86400 * SECOND;

// A round number of the unit that the top of the scale is read in.
function sizeStep(most, ticks) {
    const unit = 1024 ** Math.max(0, Math.floor(Math.log2(most / 2) / 10));
    const steps = [0.5, 1, 2, 5, 10, 20, 50, 100, 200, 256, 512].map((count) => count * unit);
    return steps.find((step) => most / step <= ticks) ?? 1024 * unit;
}

export function sizeAxis({ width, height, most, y }) {
    const step = sizeStep(most, height / 36);
    return Array.from({ length: Math.floor(most / step) + 1 }, (_, tick) => {
        const level = y(tick * step) + 0.5;
        return [
            svg('line', { class: tick ? 'grid' : 'baseline', x1: 0, x2: width, y1: level, y2: level }),
            svg('text', { x: -8, y: level + 4, 'text-anchor': 'end' }, tick ? sizeText(tick * step) : '0'),
        ];
    });
}

export function timeAxis({ width, x }, { from, to }, level) {
    const wanted = ((to - from) * (to < 600 * SECOND ? 64 : 88)) / width;
    const step = TIME_STEPS.find((each) => each >= wanted) ?? Math.ceil(wanted / DAY) * DAY;
    const labels = [];
    for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
        const text = timeText(time, step);
        if (x(time) + 3.5 * text.length > width + 8) break;
        labels.push(svg('text', { class: 'time', x: x(time), y: level, 'text-anchor': 'middle' }, text));
    }
    return labels;
}

export const verticalLine = (className, x, y1, y2) => svg('line', { class: className, x1: x, x2: x, y1, y2 });
