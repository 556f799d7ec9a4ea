// The peak as a flame graph: callers above, and below them what they called, each as wide as what it held.
import { fill, html } from './dom.js';
import { percentText, sizeText } from './text.js';

const ROW_HEIGHT = 26;
// Of the width shown. Narrower frames appear when their caller is chosen.
const NARROWEST_FRAME = 0.003;

export const placeText = (file, line) => (file ? `${file}${line ? `:${line}` : ''}` : '');

const newFrame = (name, file, caller) => ({ name, file, caller, lines: new Set(), bytes: 0, callees: new Map() });

// Stacks that pass through one function share its frame. A holder without a stack is a frame of its own.
function mergeStacks(holders) {
    const root = newFrame('the peak', null, null);
    for (const holder of holders) {
        const path = holder.stack.length > 0 ? [...holder.stack].reverse() : [{ name: holder.name, file: null }];
        let frame = root;
        root.bytes += holder.bytes;
        for (const { name, file, line } of path) {
            const key = `${name}\n${file}`;
            if (!frame.callees.has(key)) frame.callees.set(key, newFrame(name, file, frame));
            frame = frame.callees.get(key);
            frame.bytes += holder.bytes;
            frame.colour = holder.colour;
            if (line) frame.lines.add(line);
        }
    }
    return root;
}

const calleesOf = (frame) => [...frame.callees.values()].sort((a, b) => b.bytes - a.bytes);

// The chosen frame and its callers fill the width. In order of depth, and then from the left.
function layOut(chosen) {
    const boxes = [];
    for (let frame = chosen; frame; frame = frame.caller) boxes.unshift({ frame, left: 0, width: 1 });
    for (const [depth, box] of boxes.entries()) box.depth = depth;
    for (let at = boxes.length - 1; at < boxes.length; at++) {
        let { left } = boxes[at];
        for (const frame of calleesOf(boxes[at].frame)) {
            const width = frame.bytes / chosen.bytes;
            if (width >= NARROWEST_FRAME) boxes.push({ frame, left, width, depth: boxes[at].depth + 1 });
            left += width;
        }
    }
    return boxes;
}

export function flameGraph(holders, isLowerBound) {
    const root = mergeStacks(holders);
    const graph = html('div', {
        class: 'frames',
        role: 'group',
        'aria-label': 'Flame graph. Arrow keys move, Enter widens a frame, Escape returns.',
    });
    const caption = html('p', { class: 'caption' });
    let boxes = [];

    const sizeOf = (frame) => sizeText(frame.bytes, isLowerBound && frame === root);
    const whereIs = ({ file, lines }) => placeText(file, [...lines].sort((a, b) => a - b).join(', '));
    const amount = (frame) => `${sizeOf(frame)}, ${percentText(frame.bytes, root.bytes)}`;
    const describe = (frame) =>
        fill(
            caption,
            html('b', {}, amount(frame)),
            ' ',
            html('bdi', {}, frame.name),
            ' ',
            html('bdi', { class: 'aside' }, whereIs(frame)),
        );

    // One frame at a time takes part in the page's order of tabs.
    function moveTo(box) {
        for (const each of boxes) each.button.tabIndex = each === box ? 0 : -1;
        box.button.focus();
    }

    function widen(frame) {
        draw(frame);
        moveTo(boxes.find((box) => box.frame === frame));
    }

    function key(event, box) {
        const beside = boxes.filter((each) => each.depth === box.depth);
        const targets = {
            ArrowLeft: beside[beside.indexOf(box) - 1],
            ArrowRight: beside[beside.indexOf(box) + 1],
            ArrowUp: boxes.find((each) => each.frame === box.frame.caller),
            ArrowDown: boxes.find((each) => each.frame.caller === box.frame),
        };
        if (event.key === 'Escape') widen(root);
        else if (!(event.key in targets)) return;
        else moveTo(targets[event.key] ?? box);
        event.preventDefault();
    }

    function frameButton(box) {
        const { frame, left, width, depth } = box;
        const attributes = {
            type: 'button',
            class: frame.colour ?? 'colour-none',
            tabindex: frame === root ? 0 : -1,
            style: `left:${100 * left}%;width:${100 * width}%;top:${depth * ROW_HEIGHT}px`,
            'aria-label': `${frame.name} ${whereIs(frame)} ${amount(frame)}`,
            click: () => widen(frame),
            keydown: (event) => key(event, box),
            pointerenter: () => describe(frame),
            focus: () => describe(frame),
        };
        return html(
            'button',
            attributes,
            html('span', {}, html('bdi', {}, frame.name), ' ', html('span', { class: 'aside' }, sizeOf(frame))),
        );
    }

    function draw(chosen) {
        boxes = layOut(chosen);
        for (const box of boxes) box.button = frameButton(box);
        graph.style.height = `${(boxes.at(-1).depth + 1) * ROW_HEIGHT}px`;
        fill(
            graph,
            boxes.map((box) => box.button),
        );
    }

    draw(root);
    fill(caption, 'Callers are above what they called. Choose a frame to widen it, and the top one to return.');
    return html('div', { class: 'flame' }, graph, caption);
}
