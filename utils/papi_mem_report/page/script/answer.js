// The top of the page: which job this was, how it ended, and the figures that people ask for.
import { endingOrder, largestOf, nodes, processes, programOf, ranks, run } from './data.js';
import { html } from './dom.js';
import { endingText, figure, inRegion } from './figures.js';
import { countText, percentText, requestText, shortened, sizeText, timeText, withoutFolder } from './text.js';

const MOST_ENDINGS = 5;
const INTERPRETED = /^(?:(?:ba|da|z)?sh|python[\d.]*|perl|Rscript|julia) ([^\s-]\S*)/;
const VERDICTS = {
    completed: { title: 'Completed', tone: 'good' },
    failed: { title: 'Failed', tone: 'bad' },
    out_of_memory: { title: 'Out of memory', tone: 'bad' },
    signal: { title: 'Killed', tone: 'bad' },
    unknown: { title: 'Outcome unknown', tone: 'unsure' },
};

// Without a name from the scheduler: the program or script that did the work, not the launcher that started it.
function jobName() {
    const command = ranks.length > 0 ? largestOf(ranks, (rank) => rank.peak).command : run.command;
    const script = withoutFolder(command).match(INTERPRETED)?.[1];
    return shortened(run.jobName || programOf(script ?? command) || run.id, 60);
}

function jobFacts() {
    const began = new Date(run.began / 1000).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'long' });
    const parts = [
        run.jobId && `job ${run.jobId}${run.stepId && `.${run.stepId}`}`,
        began,
        run.verdict.cause !== 'completed' && `ran ${timeText(run.duration)}`,
        ranks.length > 1 ? countText(ranks.length, 'rank') : countText(processes.length, 'process', 'processes'),
        nodes.length > 1 ? countText(nodes.length, 'node') : nodes[0].label,
    ];
    return html(
        'ul',
        { class: 'job' },
        parts.filter(Boolean).map((part) => html('li', {}, html('bdi', {}, part))),
    );
}

// How many processes ended in each way, the bad ways first.
function endings() {
    const groups = new Map();
    for (const process of [...processes].sort((a, b) => endingOrder(a) - endingOrder(b))) {
        if (!groups.has(endingText(process))) groups.set(endingText(process), []);
        groups.get(endingText(process)).push(process);
    }
    const who = (group) => (group.length === 1 ? group[0].label : countText(group.length, 'process', 'processes'));
    const items = [...groups]
        .slice(0, MOST_ENDINGS)
        .map(([ending, group]) => html('li', {}, html('bdi', {}, who(group)), ': ', html('b', {}, ending)));
    return html('ul', { class: 'endings' }, items, html('li', {}, html('a', { href: '#processes' }, 'See each')));
}

const asSentence = (line) => line.replace(/^pid /, 'process ').replace(/^./, (first) => first.toUpperCase());

// The terminal's sentence begins with the title, which stands apart here.
function verdictBox() {
    const { title, tone } = VERDICTS[run.verdict.cause];
    const [, colon, rest] = run.verdict.sentence.slice(title.length).match(/^(:?) ?(.*)/s);
    const showsEndings = tone !== 'good' && processes.length > 1 && processes.some((process) => process.endedBadly);
    const parts = [html('h2', {}, title), html('p', {}, colon ? asSentence(rest) : rest), showsEndings && endings()];
    return html('div', { class: `verdict ${tone}` }, parts);
}

function peakFigure(node) {
    const when = node.peakTime === null ? 'at an unknown time' : `at ${timeText(node.peakTime)}`;
    const where = nodes.length > 1 && [' on ', html('bdi', {}, node.label)];
    const range = node.isLowerBound && node.atMost !== null && `; at most ${sizeText(node.atMost)}`;
    const remark =
        node.peak === null
            ? node.hasOnlyLauncher && 'only the launcher was seen'
            : [when, inRegion(node.peakRegion), where, range];
    return figure(nodes.length > 1 ? 'Peak of a node' : 'Peak', sizeText(node.peak, node.isLowerBound), remark);
}

function neededFigure(node) {
    const remark = node.needed === null ? 'not in this recording' : 'a limit must lie above this';
    return figure('Needed', sizeText(node.needed, node.neededIsLowerBound), remark);
}

function headroomFigure(node) {
    const ceiling = node.limit ?? node.total;
    if (node.headroom === null || !ceiling) return figure('Least headroom', sizeText(node.headroom));
    const whose = node.limit === null ? `the node’s ${sizeText(ceiling)}` : `the ${sizeText(ceiling)} limit`;
    const remark = [
        `${percentText(node.headroom, ceiling)} of ${whose}`,
        nodes.length > 1 && [' on ', html('bdi', {}, node.label)],
    ];
    return figure('Least headroom', sizeText(node.headroom), remark, node.headroom < ceiling / 10 && 'bad');
}

function requestFigure(node) {
    const remark = node.request !== null && `${nodes.length > 1 ? 'for each node' : 'next time'}, with a margin`;
    return figure('Request', requestText(node.request, node.requestIsLowerBound), remark);
}

function notes() {
    const note = (className) => (line) => html('li', { class: className }, asSentence(line));
    const unended = nodes.some((node) => !node.ended)
        ? ['the recording has no end: papi_mem_run was killed, ran out of disk, or still runs']
        : [];
    return html(
        'ul',
        { class: 'notes' },
        [...unended, ...run.warnings].map(note('warning')),
        run.advice.map(note('advice')),
    );
}

export function answerHeader() {
    const name = jobName();
    document.title = `${name}: ${VERDICTS[run.verdict.cause].title.toLowerCase()}, peak ${sizeText(nodes[0].peak, nodes[0].isLowerBound)}`;
    const figures = [
        peakFigure(nodes[0]),
        neededFigure(largestOf(nodes, (node) => node.needed ?? -1)),
        headroomFigure(largestOf(nodes, (node) => -(node.headroom ?? Infinity))),
        requestFigure(largestOf(nodes, (node) => node.request ?? -1)),
    ];
    return html(
        'header',
        { id: 'answer' },
        html('p', { class: 'kind' }, 'Memory report'),
        html('h1', {}, html('bdi', {}, name)),
        run.command && html('pre', {}, run.command),
        jobFacts(),
        verdictBox(),
        html('dl', { class: 'figures' }, figures),
        notes(),
    );
}
