// The run, from what data.c wrote.
import { unpackNumbers, unpackSeries } from './series.js';
import { shortened, visibleText, withoutFolder } from './text.js';

const COLOURS = 8;

const written = JSON.parse(document.getElementById('data').textContent);
const commands = [];

export const regions = written.regions.map((region) => ({ ...region, name: visibleText(region.name) }));
const regionNumbered = (number) => regions[number] ?? null;

export const largestOf = (items, figure) =>
    items.reduce((best, item) => (figure(item) > figure(best) ? item : best), items[0]);

function readCommand(textOrNumber) {
    if (typeof textOrNumber === 'number') return commands[textOrNumber];
    commands.push(visibleText(textOrNumber));
    return commands.at(-1);
}

export const programOf = (command) => shortened(withoutFolder(command).split(' ', 1)[0], 40);

function readProcess(fields, node) {
    const [pid, parent, rank, textOrNumber, isLauncher, begin, end, exited, status, signal, ...rest] = fields;
    const [
        killedForMemory,
        endedBadly,
        peak,
        peakRegion,
        share,
        lastRegion,
        regionCount,
        packedRegions,
        timeline,
        thinned,
    ] = rest;
    const command = readCommand(textOrNumber);
    return {
        label: `${programOf(command) || 'pid'} ${rank === null ? pid : `of rank ${rank}`}`,
        node,
        pid,
        parent,
        rank,
        command,
        isLauncher,
        begin,
        end,
        exited,
        status,
        signal,
        killedForMemory,
        endedBadly: endedBadly || (written.verdict.cause !== 'completed' && (status > 0 || signal !== null)),
        peak,
        peakRegion: regionNumbered(peakRegion),
        share,
        lastRegion: regionNumbered(lastRegion),
        regionCount,
        packedRegions,
        series: unpackSeries(timeline, end),
        thinned,
    };
}

export function regionsOf(process) {
    const numbers = unpackNumbers(process.packedRegions);
    return Array.from({ length: numbers.length / 6 }, (_, at) => {
        const [number, kib, exact, finished, calls, duration] = numbers.slice(6 * at, 6 * at + 6);
        return { region: regions[number], peak: kib < 0 ? null : kib * 1024, exact, finished, calls, duration };
    });
}

function readHolder(holder) {
    const readFrame = ({ function: name, file, line }) => ({
        name: visibleText(name),
        file: file && visibleText(file),
        line,
    });
    return { ...holder, name: visibleText(holder.name), stack: holder.stack.map(readFrame) };
}

function readNode(fields) {
    const node = {
        ...fields,
        label: visibleText(fields.host),
        // A job that was killed for its memory would have gone on to need more.
        neededIsLowerBound: fields.isLowerBound || written.verdict.cause === 'out_of_memory',
        holders: fields.holders.map(readHolder),
        stacks: fields.stacks.map(readHolder),
        peakRegion: regionNumbered(fields.peakRegion),
        // A launcher's own size is not the job's.
        series: unpackSeries(fields.hasOnlyLauncher ? '' : fields.timeline, fields.end),
    };
    node.processes = fields.processes.map((process) => readProcess(process, node));
    return node;
}

// Highest peak first.
export const nodes = written.nodes.map(readNode);
export const processes = nodes.flatMap((node) => node.processes);

// A rank's scripts and children have its number too, so its largest process stands for it.
function findRanks() {
    const byNumber = new Map();
    for (const process of processes) {
        if (process.rank === null || process.isLauncher) continue;
        if (!byNumber.has(process.rank) || process.peak > byNumber.get(process.rank).peak) {
            byNumber.set(process.rank, process);
        }
    }
    return [...byNumber.values()].sort((a, b) => a.rank - b.rank);
}
export const ranks = findRanks();
for (const process of ranks) process.label = `rank ${process.rank}`;

function readVerdict({ cause, sentence, node, process, time }) {
    return { cause, sentence, time, node: nodes[node] ?? null, process: nodes[node]?.processes[process] ?? null };
}

const linesOf = (text) => text.split('\n').filter(Boolean);
const textOf = (name) => visibleText(written[name] ?? '');

export const run = {
    version: written.version,
    began: written.began,
    duration: Math.max(1000, largestOf(nodes, (node) => node.end).end),
    id: textOf('id'),
    // Format 1 has only the commands of the processes.
    command: textOf('command') || (processes[0]?.command ?? ''),
    jobName: textOf('jobName'),
    jobId: textOf('jobId'),
    stepId: textOf('stepId'),
    verdict: readVerdict(written.verdict),
    advice: linesOf(written.advice),
    warnings: linesOf(written.missingRanks + written.growth + written.remoteRanks),
};

export const diedFirst = (process) => process === run.verdict.process;

// The first to die, the others that ended badly, and then the rest, each in order of time.
export const endingOrder = (process) =>
    diedFirst(process) ? -1 : process.end + (process.endedBadly ? 0 : run.duration + 1);

// The regions that peaked highest get the colours, the first going to that of the job's peak.
export const colouredRegions = [...new Set([nodes[0].peakRegion, ...[...regions].sort((a, b) => b.peak - a.peak)])]
    .filter((region) => region !== null)
    .slice(0, COLOURS);

// A class of the style sheet. A job without regions is drawn in the first colour.
export function colourOf(region) {
    if (!region) return regions.length > 0 ? 'colour-none' : 'colour-0';
    return colouredRegions.includes(region) ? `colour-${colouredRegions.indexOf(region)}` : 'colour-other';
}
