// screenshots.js FOLDER [JOB or FILE.html]...: pictures of whole pages, light and dark, wide and narrow, to look at.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Browser } from './browser.js';
import { pageOf } from './jobs.js';
import { Tab } from './tab.js';

const [folder, ...chosen] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });

for (const name of process.env.BROWSERS.split(' ')) {
    for (const scheme of ['light', 'dark']) {
        const browser = await Browser.start(name, { dark: scheme === 'dark' });
        const tab = await Tab.open(browser);
        for (const job of chosen.length > 0 ? chosen : ['solver', 'killed', 'build', 'climate']) {
            for (const width of [1200, 390]) {
                await tab.load(pageOf(job), width);
                const file = join(folder, `${basename(job, '.html')}-${name}-${scheme}-${width}.png`);
                writeFileSync(file, await tab.screenshot());
                console.log(file, ...tab.complaints);
            }
        }
        browser.stop();
    }
}
