// The ranks, or the processes of a job that has none: how they compare, and a table of them all.
import { comparisonChart } from './comparison.js';
import { diedFirst, endingOrder, largestOf, nodes, processes, ranks, regions, regionsOf, run } from './data.js';
import { html, section } from './dom.js';
import { endingText, facts, inRegion, regionName, sparkline } from './figures.js';
import { peakSpread } from './spread.js';
import { change, state, watch } from './state.js';
import { Table } from './table.js';
import { briefCommand, countText, shortened, sizeText, timeText, withoutFolder } from './text.js';

const MOST_REGIONS_LISTED = 12;

function endingCell(process) {
    const when = process.endedBadly && html('span', { class: 'aside' }, ` at ${timeText(process.end)}`);
    const tag = diedFirst(process) && [' ', html('span', { class: 'tag bad' }, 'first')];
    return [html('span', { class: process.endedBadly && 'bad' }, endingText(process)), when, tag];
}

function regionList(process) {
    const listed = regionsOf(process).slice(0, MOST_REGIONS_LISTED);
    const rest = process.regionCount - listed.length;
    const pairs = listed.map(({ region, peak, exact, finished }) => [
        regionName(region),
        `${sizeText(peak, !exact)}${finished ? '' : ', open at the end'}`,
    ]);
    return listed.length > 0 && facts([...pairs, ['Lower regions', rest > 0 && String(rest)]]);
}

function processDetails(process) {
    const { series, share } = process;
    return [
        html('pre', {}, process.command || 'The command is unknown.'),
        facts([
            ['Process', `${process.pid}${process.parent === null ? '' : `, child of ${process.parent}`}`],
            ['Node', process.node.label],
            ['Seen', `${timeText(process.begin)} to ${timeText(process.end)}`],
            ['Peak', [sizeText(process.peak), inRegion(process.peakRegion)]],
            ['Part of the node’s peak', share > 0 && sizeText(share)],
            ['Last sample', sizeText(series.values.at(-1) ?? null)],
            ['Ended', [endingText(process), inRegion(process.lastRegion)]],
        ]),
        regionList(process),
    ];
}

function processTable() {
    const most = largestOf(processes, (process) => process.peak).peak;
    const hasDeath = run.verdict.process !== null;
    const table = new Table({
        name: 'processes',
        items: processes,
        columns: [
            {
                title: 'Process',
                cell: (process) => [
                    html('bdi', {}, process.label),
                    process.isLauncher && html('span', { class: 'tag' }, 'launcher'),
                ],
                key: (process) => process.label,
            },
            {
                title: 'Command',
                class: 'command',
                minor: true,
                cell: (process) => briefCommand(process.command),
                key: (process) => withoutFolder(process.command),
            },
            nodes.length > 1 && {
                title: 'Node',
                minor: true,
                cell: ({ node }) => shortened(node.label, 20),
                key: ({ node }) => node.label,
            },
            { title: 'Over time', class: 'graphic', minor: true, cell: (process) => sparkline(process.series, most) },
            {
                title: 'Peak',
                numeric: true,
                sorts: !hasDeath,
                cell: (process) => sizeText(process.peak),
                key: (process) => process.peak,
            },
            regions.length > 0 && {
                title: 'In region',
                class: 'region',
                minor: true,
                cell: (process) => regionName(process.peakRegion),
                key: (process) => process.peakRegion?.name ?? null,
            },
            nodes.length === 1 && {
                title: 'At node’s peak',
                numeric: true,
                minor: true,
                cell: ({ share }) => share > 0 && sizeText(share),
                key: ({ share }) => share,
            },
            { title: 'Ended', class: 'ending', sorts: hasDeath, cell: endingCell, key: endingOrder },
        ],
        words: (process) =>
            [
                process.label,
                process.pid,
                process.command,
                process.node.label,
                process.peakRegion?.name,
                endingText(process),
            ].join('\n'),
        details: processDetails,
        chosen: () => state.process,
        choose: (process) => change('process', process),
    });
    watch(['process'], () => table.reveal(state.process));
    watch(['view'], () => table.draw());
    return table.element;
}

export function processesSection() {
    if (processes.length === 0) return null;
    const hasRanks = ranks.length > 1;
    const peers = hasRanks
        ? ranks
        : processes.filter((process) => !process.isLauncher).sort((a, b) => a.begin - b.begin);
    const description = hasRanks ? countText(peers.length, 'rank') : countText(peers.length, 'process', 'processes');
    const { summedResident, isLowerBound } = largestOf(nodes, (node) => node.summedResident);
    const explanation = [
        'Each one’s resident size, in which a shared page counts for all that use it.',
        summedResident !== null &&
            ` On ${nodes.length > 1 ? 'one' : 'the'} node they summed to ${sizeText(summedResident, isLowerBound)}.`,
    ];
    const comparison = peers.length > 1 && [peakSpread(peers, 'process', description), comparisonChart(peers)];
    return section(
        'processes',
        hasRanks ? 'Ranks' : 'Processes',
        processes.length > 1 && explanation,
        comparison,
        processTable(),
    );
}
