// The page, from top to bottom.
import { answerHeader } from './answer.js';
import { nodes, run } from './data.js';
import { fill, html } from './dom.js';
import { facts } from './figures.js';
import { holdersSection } from './holders.js';
import { nodesSection } from './nodes.js';
import { processesSection } from './processes.js';
import { regionsSection } from './regions.js';
import { timelineSection } from './timeline.js';

function glossary() {
    const meanings = facts([
        ['Peak', 'All that the job held on one node at one moment, without plain page cache.'],
        ['Needed', 'The most that the kernel charged to the job and could not drop. A limit must lie above it.'],
        ['Headroom', 'What the job could still have taken before it met a limit or filled the node.'],
        [
            '≥',
            'A lower bound. The readings prove this much, and the truth may be higher. A size with ~ is partly inferred.',
        ],
    ]);
    const source = html(
        'p',
        {},
        'Run ',
        html('bdi', {}, run.id),
        `, reported by papimem ${run.version}. 1\u00a0GiB is 1,024\u00a0MiB.`,
    );
    return html('footer', { id: 'glossary' }, meanings, source);
}

const sections = [
    nodes[0].peak !== null && [timelineSection(), holdersSection()],
    processesSection(),
    nodesSection(),
    regionsSection(),
];
fill(document.querySelector('main'), answerHeader(), sections, glossary());
