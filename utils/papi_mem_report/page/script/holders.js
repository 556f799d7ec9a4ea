// What held the chosen node's peak: by kind of memory, by process, by name, and by call stack.
import { nodes } from './data.js';
import { fill, html, section } from './dom.js';
import { facts, shareBar, swatch } from './figures.js';
import { flameGraph, placeText } from './flame.js';
import { state, watch } from './state.js';
import { Table } from './table.js';
import { countText, percentText, shortened, sizeText, timeText } from './text.js';

const MOST_SHARES = 6;
// The kinds of a node's memory, and the finer ones of its holders.
const KINDS = {
    allocation: { title: 'allocated', colour: 'colour-0' },
    heap: { title: 'heap', colour: 'colour-0' },
    anonymous: { title: 'anonymous', colour: 'colour-0' },
    allocator: { title: 'kept by malloc', colour: 'colour-6' },
    static: { title: 'static data', colour: 'colour-1' },
    shared: { title: 'shared memory', colour: 'colour-2' },
    hugetlb: { title: 'hugetlb', colour: 'colour-7' },
    file: { title: 'mapped file', colour: 'colour-3' },
    files: { title: 'mapped files', colour: 'colour-3' },
    thread_stacks: { title: 'thread stacks', colour: 'colour-5' },
    page_tables: { title: 'page tables', colour: 'colour-other' },
    swapped: { title: 'swapped out', colour: 'colour-4' },
    kernel: { title: 'kernel', colour: 'colour-none' },
    unexplained: { title: 'unexplained', colour: 'colour-none' },
};

const lookOf = (kind) => KINDS[kind] ?? { title: kind, colour: 'colour-other' };

const totalOf = (parts) => parts.reduce((sum, part) => sum + part.bytes, 0);

// One bar of parts, each with a title, a colour and bytes.
function breakdown(id, title, parts) {
    const whole = totalOf(parts);
    const pieces = parts.map((part) =>
        html('span', { class: part.colour, style: `flex:${part.bytes / whole}`, title: part.title }),
    );
    const keys = parts.map((part) =>
        html(
            'li',
            {},
            swatch(part.colour),
            html('bdi', {}, part.title),
            ' ',
            html('span', { class: 'aside' }, sizeText(part.bytes)),
        ),
    );
    return html(
        'div',
        { id },
        html('h3', {}, title),
        html('div', { class: 'parts' }, pieces),
        html('ul', { class: 'legend' }, keys),
    );
}

const largestFirst = (items) => items.filter((item) => item.bytes > 0).sort((a, b) => b.bytes - a.bytes);

function byKind({ kinds }) {
    const parts = largestFirst(Object.entries(kinds).map(([kind, bytes]) => ({ ...lookOf(kind), bytes })));
    return parts.length > 0 && breakdown('by-kind', 'By kind of memory', parts);
}

function byProcess({ processes, peak }) {
    const shares = largestFirst(processes.map((process) => ({ title: process.label, bytes: process.share })));
    if (shares.length < 2) return null;
    const rest = shares.splice(shares.length > MOST_SHARES + 1 ? MOST_SHARES : shares.length);
    const parts = shares.map((share, at) => ({ ...share, colour: `shade-${at}` }));
    const unowned = peak - totalOf(shares) - totalOf(rest);
    if (rest.length > 0)
        parts.push({ title: countText(rest.length, 'other'), colour: 'colour-none', bytes: totalOf(rest) });
    if (unowned > peak / 100) parts.push({ title: 'in no process', colour: 'colour-other', bytes: unowned });
    return breakdown('by-process', 'By process', parts);
}

function spreadFacts(spread) {
    const largest = spread.most_rank === null ? `pid ${spread.most_pid}` : `rank ${spread.most_rank}`;
    return [
        ['Held by', countText(spread.processes, 'process', 'processes')],
        ['Least in one', sizeText(spread.least_bytes)],
        ['Most in one', `${sizeText(spread.most_bytes)}, ${largest}`],
    ];
}

function holderDetails(holder) {
    const { stack, spread } = holder;
    const stackCount = state.node.stacks.filter(({ name }) => name === holder.name).length;
    const calls = stack.map(({ name, file, line }) =>
        html('li', {}, html('bdi', {}, name), ' ', html('bdi', { class: 'aside' }, placeText(file, line))),
    );
    return [
        stack.length > 0 ? html('ol', { class: 'stack' }, calls) : html('pre', {}, holder.name),
        facts([
            ['Kind', lookOf(holder.kind).title],
            ['Stacks', stackCount > 1 && `${stackCount} that differ further out; one is shown`],
            ['Resident', sizeText(holder.bytes)],
            ['Of that, inferred', holder.estimated_bytes > 0 && sizeText(holder.estimated_bytes)],
            ['Allocated', holder.allocated_bytes > 0 && sizeText(holder.allocated_bytes)],
            ['Gained just before the peak', holder.grew_last_bytes > 0 && sizeText(holder.grew_last_bytes)],
            ...(spread?.processes > 1 ? spreadFacts(spread) : []),
        ]),
    ];
}

function holderTable({ holders, peak }) {
    const table = new Table({
        name: 'holders',
        items: holders,
        rows: 8,
        columns: [
            {
                title: 'Holder',
                class: 'name wide',
                cell: (holder) => html('bdi', {}, shortened(holder.name, 200)),
                key: (holder) => holder.name,
            },
            {
                title: 'Kind',
                minor: true,
                cell: (holder) => lookOf(holder.kind).title,
                key: (holder) => lookOf(holder.kind).title,
            },
            {
                title: 'Held',
                numeric: true,
                sorts: true,
                cell: (holder) => `${holder.estimated_bytes > holder.bytes / 20 ? '~' : ''}${sizeText(holder.bytes)}`,
                key: (holder) => holder.bytes,
            },
            { title: 'Share', numeric: true, cell: (holder) => percentText(holder.bytes, peak) },
            {
                title: '',
                class: 'graphic',
                minor: true,
                cell: (holder) => shareBar(holder.bytes / holders[0].bytes, lookOf(holder.kind).colour),
            },
        ],
        words: (holder) =>
            [holder.name, lookOf(holder.kind).title, ...holder.stack.flatMap(({ name, file }) => [name, file])].join(
                '\n',
            ),
        details: holderDetails,
    });
    return table.element;
}

function stackPart({ stacks, withoutStacks, isLowerBound }) {
    const missing =
        withoutStacks > 0 &&
        html(
            'p',
            { class: 'hint' },
            `${countText(withoutStacks, 'process', 'processes')} could not load the allocation sampler, and so gave no stacks.`,
        );
    if (stacks.length === 0) {
        return (
            missing ||
            html(
                'p',
                { class: 'hint' },
                'To see the lines that allocated it, record the job with ',
                html('code', {}, 'papi_mem_run --stacks'),
                '.',
            )
        );
    }
    const coloured = stacks.map((holder) => ({ ...holder, colour: lookOf(holder.kind).colour }));
    return [html('h3', {}, 'By call stack'), flameGraph(coloured, isLowerBound), missing];
}

function holdersOf(node) {
    const bars = html('div', { class: 'breakdowns' }, byKind(node), byProcess(node));
    if (node.holders.some((holder) => holder.kind !== 'unexplained')) return [bars, holderTable(node), stackPart(node)];
    const why = node.peakTime === null ? 'no sample saw the peak' : 'this recording does not say';
    return [bars, html('p', { class: 'hint' }, `Which data held it is unknown: ${why}.`)];
}

export function holdersSection() {
    const [explanation, body] = [html('span'), html('div')];
    function draw() {
        const { label, peak, peakTime, isLowerBound } = state.node;
        const where = nodes.length > 1 && [' on ', html('bdi', {}, label)];
        fill(
            explanation,
            peak !== null && [
                sizeText(peak, isLowerBound),
                where,
                peakTime !== null && ` at ${timeText(peakTime)}`,
                '.',
            ],
        );
        fill(body, holdersOf(state.node));
    }
    draw();
    watch(['node'], draw);
    return section('holders', 'What held the peak', explanation, body);
}
