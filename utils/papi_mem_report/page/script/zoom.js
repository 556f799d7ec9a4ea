// Changing the stretch of time that the charts show.
import { run } from './data.js';
import { clamp, html, setUsable } from './dom.js';
import { pointsBefore } from './series.js';
import { change, state, watch } from './state.js';
import { SECOND } from './text.js';

const SHORTEST_VIEW = Math.min(run.duration, SECOND / 100);

export const viewLength = () => state.view.to - state.view.from;

export function showTimes(from, to) {
    const length = clamp(Math.round(to - from), SHORTEST_VIEW, run.duration);
    const begin = clamp(Math.round((from + to - length) / 2), 0, run.duration - length);
    change('view', { from: begin, to: begin + length });
}

export const showWholeRun = () => showTimes(0, run.duration);

export const panBy = (time) => showTimes(state.view.from + time, state.view.to + time);

// The time `around` stays where it is on the screen.
export function zoomBy(factor, around = state.view.from + viewLength() / 2) {
    const ratio = Math.max(1 / factor, SHORTEST_VIEW / viewLength());
    showTimes(around - (around - state.view.from) * ratio, around + (state.view.to - around) * ratio);
}

// The second around the peak; less of a short run, and more where the points are far apart.
export function zoomToPeak() {
    const { peakTime, series } = state.node;
    if (peakTime === null) return;
    const gap = peakTime - (series.times[pointsBefore(series, peakTime) - 1] ?? peakTime);
    const reach = Math.min(run.duration / 8, Math.max(SECOND / 2, 2 * gap));
    showTimes(peakTime - reach, peakTime + reach);
}

export function zoomButtons() {
    const isZoomed = () => viewLength() < run.duration;
    const actions = [
        ['‹', 'Earlier', () => panBy(-viewLength() / 2), () => state.view.from > 0],
        ['›', 'Later', () => panBy(viewLength() / 2), () => state.view.to < run.duration],
        ['−', 'Zoom out', () => zoomBy(1 / 2), isZoomed],
        ['+', 'Zoom in', () => zoomBy(2), () => viewLength() > SHORTEST_VIEW],
        ['Peak', 'Zoom to the peak', zoomToPeak, () => state.node.peakTime !== null],
        ['Whole run', 'Show the whole run', showWholeRun, isZoomed],
    ];
    const buttons = actions.map(([text, title, click, isUsable]) => {
        const button = html('button', { type: 'button', title, 'aria-label': title, click }, text);
        setUsable(button, isUsable());
        watch(['view', 'node'], () => setUsable(button, isUsable()));
        return button;
    });
    return html('div', { class: 'buttons', role: 'group', 'aria-label': 'Zoom' }, buttons);
}
