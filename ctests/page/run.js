// Runs every case in each of $BROWSERS. An argument narrows them to those whose names contain it.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { Browser } from './browser.js';
import { answerCases } from './cases/answer.js';
import { chartCases } from './cases/chart.js';
import { holderCases } from './cases/holders.js';
import { darkCases, layoutCases } from './cases/layout.js';
import { tableCases } from './cases/tables.js';
import { pageOf } from './jobs.js';
import { Tab } from './tab.js';

function describeIn(name, dark, cases) {
    const chosen = Object.entries(cases).filter(([title]) => title.includes(process.argv[2] ?? ''));
    if (chosen.length === 0) return;
    describe(`${name}, ${dark ? 'dark' : 'light'}`, () => {
        let browser;
        let tab;
        before(async () => {
            browser = await Browser.start(name, { dark });
            tab = await Tab.open(browser);
        });
        after(() => browser?.stop());
        for (const [title, check] of chosen) {
            it(title, { timeout: 120000 }, async () => {
                await check(tab, (job, width) => tab.load(pageOf(job), width));
                assert.deepEqual(tab.complaints.splice(0), []);
            });
        }
    });
}

for (const name of process.env.BROWSERS.split(' ')) {
    describeIn(name, false, { ...answerCases, ...chartCases, ...tableCases, ...holderCases, ...layoutCases });
    describeIn(name, true, darkCases);
}
