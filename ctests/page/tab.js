// A browser's tab, used as a person would: with the pointer and the keyboard, and by reading what it shows.
import { pathToFileURL } from 'node:url';

// WebDriver's codes.
const KEYS = {
    Tab: '\ue004',
    Enter: '\ue007',
    Shift: '\ue008',
    Control: '\ue009',
    Escape: '\ue00c',
    End: '\ue010',
    Home: '\ue011',
    Left: '\ue012',
    Up: '\ue013',
    Right: '\ue014',
    Down: '\ue015',
};

const moveTo = ({ x, y }) => ({ type: 'pointerMove', x: Math.round(x), y: Math.round(y) });
const [PRESS, RELEASE] = ['pointerDown', 'pointerUp'].map((type) => ({ type, button: 0 }));

// Runs in the page. The innermost visible elements that match the selector, and have the text if there is one.
function find(selector, text) {
    const isVisible = (element) => element.getClientRects().length > 0;
    return [...document.querySelectorAll(selector)].filter(
        (each) => isVisible(each) && each.textContent.includes(text ?? ''),
    );
}

export class Tab {
    static async open(browser) {
        const { context } = await browser.send('browsingContext.create', { type: 'tab' });
        return new Tab(browser, context);
    }

    constructor(browser, context) {
        this.send = (method, params) => browser.send(method, { context, ...params });
        this.context = context;
        browser.onEvent = ({ method, params }) => {
            if (method === 'log.entryAdded' && params.source.context === context) this.complaints?.push(params.text);
            if (params.context === context && params.request?.url.startsWith('file:') === false)
                this.complaints?.push(`requested ${params.request.url}`);
        };
    }

    async resize(width, height = 900) {
        await this.send('browsingContext.setViewport', { viewport: { width, height } });
        await this.drawn();
    }

    // `complaints` gathers the pages' errors and requests.
    async load(file, width = 1200) {
        await this.send('browsingContext.navigate', { url: 'about:blank', wait: 'complete' });
        await this.resize(width);
        await this.act('pointer', [moveTo({ x: 1, y: 1 })]);
        this.complaints ??= [];
        await this.send('browsingContext.navigate', { url: pathToFileURL(file).href, wait: 'complete' });
        await this.drawn();
    }

    // Runs a function in the page, where it may call `find`. Arguments and result are anything that JSON holds.
    async evaluate(work, ...values) {
        const expression = `(async () => { ${find}; return JSON.stringify(await (${work})(...${JSON.stringify(values)}) ?? null); })()`;
        const answer = await this.send('script.evaluate', {
            expression,
            target: { context: this.context },
            awaitPromise: true,
        });
        if (answer.type === 'exception') throw new Error(`${answer.exceptionDetails.text}, for ${values.join(', ')}`);
        return JSON.parse(answer.result.value);
    }

    drawn() {
        return this.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    }

    texts(selector) {
        return this.evaluate(
            (chosen) => find(chosen).map((each) => (each.innerText ?? each.textContent).replace(/\s+/g, ' ').trim()),
            selector,
        );
    }

    async text(selector) {
        return (await this.texts(selector)).join(' | ');
    }

    // Where an element is in the window, once it has been scrolled there.
    box(selector, text = null) {
        const measure = (...wanted) => {
            const [element] = find(...wanted);
            const { top, bottom } = element.getBoundingClientRect();
            if (top < 0 || bottom > innerHeight) element.scrollIntoView({ block: 'center' });
            const box = element.getBoundingClientRect().toJSON();
            return { ...box, x: box.left + box.width / 2, y: box.top + box.height / 2 };
        };
        return this.evaluate(measure, selector, text);
    }

    style(selector, property) {
        return this.evaluate(
            (chosen, name) => find(chosen).map((each) => getComputedStyle(each)[name]),
            selector,
            property,
        );
    }

    focused() {
        return this.evaluate(
            () => document.activeElement.getAttribute('aria-label') ?? document.activeElement.textContent.slice(0, 80),
        );
    }

    async act(type, actions, more = {}) {
        await this.send('input.performActions', { actions: [{ type, id: more.id ?? type, actions, ...more }] });
    }

    hover(place) {
        return this.act('pointer', [moveTo(place)]);
    }

    async click(selector, text) {
        await this.act('pointer', [moveTo(await this.box(selector, text)), PRESS, RELEASE]);
    }

    doubleClick(place) {
        return this.act('pointer', [moveTo(place), PRESS, RELEASE, PRESS, RELEASE]);
    }

    drag(from, to) {
        return this.act('pointer', [moveTo(from), PRESS, moveTo(to), RELEASE]);
    }

    tap(place) {
        return this.act('pointer', [moveTo(place), PRESS, RELEASE], {
            id: 'finger',
            parameters: { pointerType: 'touch' },
        });
    }

    // Each is a character, a name from KEYS, or an array of such that are held together.
    press(...chords) {
        const actions = chords.flatMap((chord) => {
            const keys = [chord].flat().map((key) => KEYS[key] ?? key);
            return [
                ...keys.map((value) => ({ type: 'keyDown', value })),
                ...keys.reverse().map((value) => ({ type: 'keyUp', value })),
            ];
        });
        return this.act('key', actions);
    }

    // Presses Tab until the focus is on what has that name.
    async tabTo(name) {
        for (let presses = 0; presses < 100; presses++) {
            await this.press('Tab');
            if (name.test(await this.focused())) return;
        }
        throw new Error(`Tab does not reach ${name}`);
    }

    async screenshot(clip) {
        const { data } = await this.send('browsingContext.captureScreenshot', { origin: 'document', clip });
        return Buffer.from(data, 'base64');
    }
}
