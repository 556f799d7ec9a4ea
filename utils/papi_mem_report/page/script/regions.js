// The phases that the program marked.
import { colourOf, largestOf, regions } from './data.js';
import { html, section } from './dom.js';
import { regionName, shareBar } from './figures.js';
import { Table } from './table.js';
import { sizeText, timeText } from './text.js';

export function regionsSection() {
    if (regions.length === 0) return null;
    const most = largestOf(regions, (region) => region.peak).peak;
    const owner = (region) => (region.rank === null ? `pid ${region.pid}` : `rank ${region.rank}`);
    const table = new Table({
        name: 'regions',
        items: regions,
        columns: [
            {
                title: 'Region',
                class: 'name',
                cell: (region) => [
                    regionName(region),
                    !region.finished && html('span', { class: 'tag' }, 'open at the end'),
                ],
                key: (region) => region.name,
            },
            {
                title: 'Peak',
                numeric: true,
                sorts: true,
                cell: (region) => sizeText(region.peak, !region.exact),
                key: (region) => region.peak,
            },
            {
                title: '',
                class: 'graphic',
                minor: true,
                cell: (region) => shareBar(region.peak / most, colourOf(region)),
            },
            { title: 'Largest in', cell: owner, key: owner },
            {
                title: 'Calls',
                numeric: true,
                minor: true,
                cell: (region) => region.calls?.toLocaleString('en'),
                key: (region) => region.calls,
            },
            {
                title: 'Time inside',
                numeric: true,
                minor: true,
                cell: (region) => timeText(region.duration),
                key: (region) => region.duration,
            },
        ],
        words: (region) => region.name,
    });
    const explanation = 'The phases that the program marked, each in the process that was largest there.';
    return section('regions', 'Regions', explanation, table.element);
}
