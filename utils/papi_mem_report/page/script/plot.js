// A chart over time that is read and zoomed with the pointer or the keyboard.
import { AXIS_WIDTH, sizeAxis, timeAxis, verticalLine } from './axes.js';
import { clamp, fill, html, placeBeside, svg, whenResized } from './dom.js';
import { pointsBefore } from './series.js';
import { state, watch } from './state.js';
import { SECOND, timeText } from './text.js';
import { panBy, showTimes, showWholeRun, viewLength, zoomBy, zoomToPeak } from './zoom.js';

const [TOP_MARGIN, RIGHT_MARGIN, TIME_AXIS_HEIGHT] = [26, 8, 24];
const [SNAP_DISTANCE, SHORTEST_DRAG] = [8, 6];
const KEY_STEPS_IN_VIEW = 200;

// A `subject` has:
//   label, height     for the chart; `strip` is room for more between the drawing and the time axis
//   most()            the top of the scale
//   paint(frame)      its shapes
//   series()          the timeline whose points the arrow keys visit
//   landmarks()       times that draw the pointer and stop the keys
//   read(from, to)    { time, value, lines } for the highest in that stretch, or null
export class Plot {
    constructor(subject) {
        this.subject = subject;
        this.drawing = svg('svg', { 'aria-hidden': 'true' });
        this.overlay = svg('g', { 'pointer-events': 'none' });
        this.readout = html('div', { class: 'readout', role: 'status', hidden: '' });
        this.cursor = null;
        this.dragStart = null;
        const attributes = {
            class: 'plot',
            tabindex: 0,
            role: 'application',
            'aria-label': `${subject.label}. Arrow keys read it, plus and minus zoom, Escape shows the whole run.`,
            pointerdown: (event) => this.press(event),
            pointermove: (event) => this.point(event),
            pointerup: (event) => this.release(event),
            pointercancel: () => this.leave(),
            // A finger leaves as soon as it lifts, which is when its owner starts to read.
            pointerleave: (event) => event.pointerType !== 'touch' && this.leave(),
            dblclick: showWholeRun,
            wheel: (event) => this.wheel(event),
            keydown: (event) => this.key(event),
            focus: () => this.element.matches(':focus-visible') && this.goTo(this.firstStop()),
            blur: () => this.leave(),
        };
        this.element = html('div', attributes, this.drawing, this.readout);
        this.drawing.setAttribute('height', TOP_MARGIN + subject.height + subject.strip + TIME_AXIS_HEIGHT);
        whenResized(this.element, () => this.draw());
        watch(['view', ...subject.watches], () => this.draw());
    }

    draw() {
        const { height, strip } = this.subject;
        const width = Math.max(1, this.element.clientWidth - AXIS_WIDTH - RIGHT_MARGIN);
        const most = Math.max(1024, this.subject.most());
        const x = (time) => ((time - state.view.from) * width) / viewLength();
        const y = (bytes) => Math.round(10 * height * (1 - bytes / most)) / 10;
        this.frame = { width, height, most, x, y, shows: (time) => time !== null && this.isInView(time) };
        const parts = [
            sizeAxis(this.frame),
            this.subject.paint(this.frame),
            timeAxis(this.frame, state.view, height + strip + 18),
        ];
        fill(this.drawing, svg('g', { transform: `translate(${AXIS_WIDTH} ${TOP_MARGIN})` }, parts, this.overlay));
        this.show(this.cursor !== null && this.isInView(this.cursor) ? this.cursor : null);
    }

    isInView(time) {
        return time >= state.view.from && time <= state.view.to;
    }

    // Reads the stretch of that length around a time.
    show(time, length = 0) {
        const reading = time === null ? null : this.subject.read(time - length / 2, time + length / 2);
        this.cursor = reading?.time ?? time;
        this.readout.hidden = true;
        if (time === null) return void fill(this.overlay);

        const { x, y, height, width } = this.frame;
        const at = x(this.cursor);
        const dot = reading?.value >= 0 && svg('circle', { class: 'cursor', cx: at, cy: y(reading.value), r: 4 });
        const when = timeText(this.cursor, Math.min(viewLength() / width, viewLength() > 600 * SECOND ? SECOND : 1e4));
        fill(this.overlay, verticalLine('cursor', at, 0, height), dot);
        fill(this.readout, html('time', {}, when), reading?.lines ?? html('p', {}, 'nothing recorded'));
        placeBeside(this.readout, AXIS_WIDTH + at);
        // In the half that the line leaves free.
        const isHigh = reading?.value > this.frame.most / 2;
        this.readout.style.top = `${TOP_MARGIN + (isHigh ? height - this.readout.offsetHeight - 6 : 6)}px`;
    }

    leave() {
        this.dragStart = null;
        this.show(null);
    }

    placeOf(event) {
        return clamp(event.clientX - this.element.getBoundingClientRect().left - AXIS_WIDTH, 0, this.frame.width);
    }

    timeAt(place) {
        return state.view.from + (place * viewLength()) / this.frame.width;
    }

    press(event) {
        if (event.button !== 0) return;
        this.element.setPointerCapture(event.pointerId);
        this.dragStart = this.placeOf(event);
        this.point(event);
    }

    point(event) {
        const place = this.placeOf(event);
        const isNear = (time) => this.isInView(time) && Math.abs(this.frame.x(time) - place) <= SNAP_DISTANCE;
        const landmark = this.subject.landmarks().find(isNear);
        if (landmark === undefined) this.show(this.timeAt(place), viewLength() / this.frame.width);
        else this.show(landmark);
        if (this.dragStart === null) return;
        const [x, width] = [Math.min(place, this.dragStart), Math.abs(place - this.dragStart)];
        this.overlay.prepend(svg('rect', { class: 'selection', x, width, height: this.frame.height }));
    }

    release(event) {
        if (this.dragStart === null) return;
        const [left, right] = [this.dragStart, this.placeOf(event)].sort((a, b) => a - b);
        this.dragStart = null;
        if (right - left >= SHORTEST_DRAG) showTimes(this.timeAt(left), this.timeAt(right));
        this.point(event);
    }

    // The plain wheel is left to scroll the page. A touchpad's pinch arrives as the wheel with Ctrl.
    wheel(event) {
        if (event.ctrlKey || event.metaKey) {
            zoomBy(2 ** clamp(-event.deltaY / 100, -1, 1), this.timeAt(this.placeOf(event)));
        } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            panBy((event.deltaX * viewLength()) / this.frame.width);
        } else {
            return;
        }
        event.preventDefault();
    }

    firstStop() {
        return this.subject.landmarks().find((time) => this.isInView(time)) ?? state.view.from;
    }

    goTo(time) {
        if (!this.isInView(time)) panBy(time - (state.view.from + state.view.to) / 2);
        this.show(time);
    }

    // To the next point that is far enough to see, but never past a landmark.
    step(direction, count) {
        const series = this.subject.series();
        const from = this.cursor ?? this.firstStop();
        const least = from + (direction * count * viewLength()) / KEY_STEPS_IN_VIEW;
        const before = pointsBefore(series, least);
        const next =
            direction > 0 ? (series.times[before] ?? series.end) : (series.times[Math.max(0, before - 1)] ?? 0);
        const passed = this.subject.landmarks().filter((time) => (time - from) * (next - time) > 0);
        this.goTo(direction > 0 ? Math.min(next, ...passed) : Math.max(next, ...passed));
    }

    key(event) {
        const count = event.shiftKey ? 10 : 1;
        const around = this.cursor ?? undefined;
        const action = {
            arrowleft: () => this.step(-1, count),
            arrowright: () => this.step(1, count),
            home: () => this.goTo(this.subject.series().times[0] ?? 0),
            end: () => this.goTo(this.subject.series().end),
            '+': () => zoomBy(2, around),
            '=': () => zoomBy(2, around),
            '-': () => zoomBy(1 / 2, around),
            p: () => {
                zoomToPeak();
                this.show(state.node.peakTime);
            },
            escape: showWholeRun,
        }[event.key.toLowerCase()];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
    }
}
