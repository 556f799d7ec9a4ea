// What the top of the page says, and that the file keeps to itself.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { CUTS, pageOf } from '../jobs.js';

const figures = (tab) => tab.texts('#answer .figures > div');

export const answerCases = {
    async 'the name and the verdict come first, then the timeline, the holders and the ranks'(tab, open) {
        await open('solver');
        assert.deepEqual(await tab.texts('h1, h2'), [
            'solver',
            'Completed',
            'Memory over time',
            'What held the peak',
            'Ranks',
            'Regions',
        ]);
        assert.equal((await figures(tab))[0], 'Peak 3.871 GiB at 7.00 s in “factor”');
    },

    async 'the need, the headroom and the request stand beside the peak'(tab, open) {
        await open('solver');
        const [, needed, headroom, request] = await figures(tab);
        // 3,964 MiB, of which 44 are clean mapped files.
        assert.match(needed, /^Needed 3\.828 GiB /);
        assert.equal(headroom, 'Least headroom 2.129 GiB 35% of the 6 GiB limit');
        const mib = Number(request.match(/^Request (\d+) MiB/)[1]);
        assert(mib > 1.1 * 3920 && mib < 1.25 * 3920, request);
    },

    async 'a killed job names who died first, not the largest, and how each ended'(tab, open) {
        await open('killed');
        assert.match(await tab.evaluate(() => document.title), /^wing-refine: out of memory/);
        assert.match(await tab.text('.verdict'), /^Out of memory Rank 2 .* in "refine" at 6\.02 s, holding 670 MiB/);
        assert.match((await figures(tab))[1], /^Needed ≥ /);
        await tab.click('.verdict a');
        assert.deepEqual(await tab.texts('#processes .opener bdi'), [
            'rank 2',
            'rank 0',
            'rank 1',
            'rank 3',
            'mpirun 4000',
        ]);
        assert.deepEqual(await tab.texts('#processes tbody td.ending'), [
            'out of memory at 6.02 s first',
            'SIGTERM at 6.30 s',
            'SIGTERM at 6.31 s',
            'SIGTERM at 6.33 s',
            'status 137 at 6.40 s',
        ]);
    },

    async 'steady growth is told and drawn, and only then'(tab, open) {
        await open('leak');
        assert.match(await tab.text('#answer .warning'), /^Steady growth of (60|59\.9\d) MiB\/min/);
        assert.equal(await tab.text('.growth text'), 'steady growth');
        await open('solver');
        assert.equal(await tab.text('#answer .warning, .growth'), '');
    },

    async 'a peak that may have been well higher is a lower bound everywhere'(tab, open) {
        await open('bounded');
        await tab.hover(await tab.box('.peak circle'));
        assert.match((await figures(tab))[0], /^Peak ≥ 100 MiB .*at most 400 MiB/);
        for (const place of ['.peak text', '.readout', '#holders header'])
            assert.match(await tab.text(place), /≥ 100 MiB/, place);
    },

    async 'a recording of format 1 opens, and what it lacks is unknown'(tab, open) {
        await open('format1');
        assert.match((await figures(tab)).join(), /701 MiB at 0\.15 s in “factor” on alpha,Needed unknown /);
        assert.match(await tab.text('#holders'), /is unknown/);
        assert.match(await tab.text('#answer .warning'), /The recording has no end/);
    },

    async 'a recording that breaks off opens, and says so'(tab, open) {
        for (const job of CUTS) {
            await open(job);
            assert.match(await tab.text('#answer'), /Outcome unknown .* The recording has no end/, job);
            assert.doesNotMatch(
                await tab.evaluate(() => document.querySelector('main').innerHTML),
                /NaN|undefined|null|Infinity/,
                job,
            );
        }
    },

    async 'a launcher alone is not shown as the job'(tab, open) {
        await open('launcher');
        assert.match((await figures(tab))[0], /^Peak unknown/);
        assert.match(await tab.text('#answer .warning'), /^Missing: all tasks/);
        assert.deepEqual(await tab.texts('.plot'), []);
    },

    async 'a peak that no sample saw has no time, dot or holder'(tab, open) {
        await open('unseen');
        assert.match((await figures(tab))[0], /300 MiB at an unknown time/);
        assert.deepEqual(await tab.texts('.peak circle'), []);
        assert.match(await tab.text('#holders'), /is unknown: no sample saw the peak/);
    },

    async 'names and commands stay text'(tab, open) {
        await open('hostile');
        await tab.click('#processes .opener');
        await tab.hover(await tab.box('#timeline .plot'));
        const shown = '</script><img src=x onerror=alert(1)><!--"\'&amp;\\u202e\\x1b[2J';
        for (const place of [
            '#answer > pre',
            '#answer .job li:last-child',
            '.readout .named',
            '#processes .details pre',
            '#regions td.name',
        ]) {
            assert.equal(await tab.text(place), shown, place);
        }
        assert.deepEqual(await tab.evaluate(() => [document.images.length, document.scripts.length]), [0, 2]);
    },

    async 'the file asks for nothing'(tab, open) {
        await open('climate');
        assert.deepEqual(await tab.evaluate(() => performance.getEntriesByType('resource')), []);
        const page = readFileSync(pageOf('climate'), 'utf8');
        assert.match(page, /content="default-src 'none';/);
        assert.doesNotMatch(page.replace(/id="data">\n.*/, ''), /\b(src|href)=|url\(|@import/);
    },
};
