// The nodes of a job that has several.
import { nodes, regions } from './data.js';
import { html, section } from './dom.js';
import { facts, inRegion, regionName, sparkline } from './figures.js';
import { peakSpread } from './spread.js';
import { change, state, watch } from './state.js';
import { Table } from './table.js';
import { compareText, countText, shortened, sizeText, timeText } from './text.js';

function nodeDetails(node) {
    return [
        facts([
            ['Node', node.label],
            ['Peak', [sizeText(node.peak, node.isLowerBound), inRegion(node.peakRegion)]],
            ['At', timeText(node.peakTime)],
            ['At most', sizeText(node.atMost)],
            ['Needed', sizeText(node.needed, node.neededIsLowerBound)],
            ['Summed resident size', sizeText(node.summedResident)],
            ['Limit', node.limit !== null && sizeText(node.limit)],
            ['Node’s memory', sizeText(node.total)],
            ['Least headroom', sizeText(node.headroom)],
            ['Processes', String(node.processes.length)],
        ]),
        html('a', { href: '#timeline' }, 'Go to its timeline'),
    ];
}

export function nodesSection() {
    if (nodes.length < 2) return null;
    const table = new Table({
        name: 'nodes',
        items: nodes,
        columns: [
            { title: 'Node', cell: (node) => html('bdi', {}, shortened(node.label, 40)), key: (node) => node.label },
            {
                title: 'Over time',
                class: 'graphic',
                minor: true,
                cell: (node) => sparkline(node.series, nodes[0].peak),
            },
            {
                title: 'Peak',
                numeric: true,
                sorts: true,
                cell: (node) => sizeText(node.peak, node.isLowerBound),
                key: (node) => node.peak,
            },
            regions.length > 0 && {
                title: 'In region',
                class: 'region',
                minor: true,
                cell: (node) => regionName(node.peakRegion),
                key: (node) => node.peakRegion?.name ?? null,
            },
            {
                title: 'At',
                numeric: true,
                minor: true,
                cell: (node) => timeText(node.peakTime),
                key: (node) => node.peakTime,
            },
            {
                title: 'Least headroom',
                numeric: true,
                cell: (node) => sizeText(node.headroom),
                key: (node) => node.headroom,
            },
        ],
        words: (node) => `${node.label}\n${node.peakRegion?.name ?? ''}`,
        details: nodeDetails,
        chosen: () => state.node,
        choose: (node) => change('node', node),
    });
    watch(['node'], () => table.reveal(state.node));
    watch(['view'], () => table.draw());
    const byName = [...nodes].sort((a, b) => compareText(a.label, b.label));
    const explanation = 'Choose one to see its timeline and what held its peak.';
    return section(
        'nodes',
        'Nodes',
        explanation,
        peakSpread(byName, 'node', countText(nodes.length, 'node')),
        table.element,
    );
}
