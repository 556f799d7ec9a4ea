// Finding, choosing and comparing processes and nodes.
import assert from 'node:assert/strict';
import { compilerCommand } from '../jobs.js';

const rows = (tab, section) => tab.texts(`${section} tbody tr:not(.details)`);
const spread = (tab, section) => tab.texts(`${section} .spread .figures > div`);
const CHOSEN_LINE = '#processes path.chosen';

export const tableCases = {
    async 'the largest of 300 compilers comes first, and opens to its whole command'(tab, open) {
        await open('build');
        assert.match((await rows(tab, '#processes'))[0], /^cc1plus 5217 cc1plus … unit217\.cpp .* 1\.172 GiB/);
        await tab.click('#processes tbody tr', '5217');
        assert.equal(await tab.text('#processes .details pre'), compilerCommand(217));
        assert(await tab.evaluate(() => find('.details pre').every((each) => each.scrollWidth <= each.clientWidth)));
    },

    async 'a heading sorts, both ways, and the pages follow on'(tab, open) {
        await open('build');
        await tab.click('#processes th button', 'Peak');
        assert.match((await rows(tab, '#processes'))[0], /^make 4000 /);
        await tab.click('#processes th button', 'Process');
        await tab.click('#processes button', 'Next');
        assert.match((await rows(tab, '#processes'))[0], /^cc1plus 5010 /);
        assert.equal(await tab.text('#processes .controls [role=status]'), '11–20 of 300');
    },

    async 'the keyboard alone filters by any part of the command, and opens a row'(tab, open) {
        await open('build');
        await tab.tabTo(/^Filter the processes/);
        await tab.press(...'UNIT42.cpp lib23');
        assert.equal((await rows(tab, '#processes')).length, 1);
        await tab.tabTo(/^cc1plus 5042/);
        await tab.press('Enter');
        assert.equal(await tab.text('#processes .details pre'), compilerCommand(42));
        assert.match(await tab.focused(), /^cc1plus 5042/);
        await tab.press('Enter');
        assert.equal(await tab.text('#processes .details'), '');
        await tab.click('#processes input');
        await tab.press('End', 'x');
        assert.equal(await tab.text('#processes .controls [role=status]'), 'none found');
    },

    async 'eight ranks have their least, median and most, at the peak and at any time'(tab, open) {
        await open('solver');
        assert.deepEqual(await spread(tab, '#processes'), [
            'Least peak 400 MiB rank 0',
            'Median 470 MiB of 8 ranks',
            'Most 700 MiB rank 5, 49% over the median',
        ]);
        const chart = await tab.box('#processes .plot');
        await tab.hover({ x: chart.left + 0.85 * chart.width, y: chart.y });
        assert.match(
            await tab.text('#processes .plot .readout'),
            / 430 MiB rank 5 solve most 430 MiB median 315 MiB least 280 MiB/,
        );
    },

    async 'a chosen process stands out in the chart, the bars and the table'(tab, open) {
        await open('solver');
        const { height } = await tab.box(CHOSEN_LINE);
        await tab.click('#processes tbody tr', 'rank 0');
        assert.match(await tab.text('#processes .legend'), /^rank 0 median/);
        // From 20 MiB up to 400, where it was up to 700.
        assert(Math.abs((await tab.box(CHOSEN_LINE)).height / height - 380 / 680) < 0.05);
        const fills = await tab.style('#processes .member', 'fill');
        assert.deepEqual(
            fills.map((fill) => fill === fills[1]),
            [false, ...Array(7).fill(true)],
        );
        assert.equal(fills[0], (await tab.style(CHOSEN_LINE, 'stroke'))[0]);
        await tab.click('#processes .member:nth-of-type(4)');
        assert.match(await tab.text('#processes tr[aria-current]'), /^rank 3 /);
    },

    async 'of 64 nodes the highest is shown, and another can be chosen'(tab, open) {
        await open('climate');
        // Rank 358 is the largest, and each node has eight.
        assert.match(await tab.text('#timeline header p'), / on nid0045,/);
        assert.match((await spread(tab, '#nodes'))[2], /nid0045/);
        await tab.click('#nodes input');
        await tab.press(...'0007');
        await tab.click('#nodes tbody tr', 'nid0007');
        assert.match(await tab.text('#timeline header p'), / on nid0007,/);
        assert.match(await tab.text('#by-process li'), /^rank (4[89]|5[0-5]) /);
        await tab.click('#nodes a');
        await tab.tabTo(/^Node$/);
        await tab.press('Down');
        assert.match(await tab.text('#nodes tr[aria-current]'), /^nid0008 /);
    },

    async 'among 10,000 ranks the largest is named, and any is found'(tab, open) {
        await open('crowd');
        assert.match(await tab.text('#answer .job'), /10,000 ranks 100 nodes/);
        assert.match((await spread(tab, '#processes'))[2], /^Most 3 GiB rank 7000,/);
        await tab.click('#processes input');
        await tab.press(...'rank 9999');
        assert.match((await rows(tab, '#processes')).join(), /^rank 9999 [^,]* nid0100 [^,]*$/);
    },

    async 'a region whose peak was only sampled is a lower bound'(tab, open) {
        await open('solver');
        const [first, second] = await rows(tab, '#regions');
        assert.equal(first, 'factor 700 MiB rank 5 1 3.00 s');
        assert.equal(second, 'solve ≥ 430 MiB rank 5 1 3.50 s');
    },
};
