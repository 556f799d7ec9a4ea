// The page fits its window and can be read, light and dark.
import assert from 'node:assert/strict';

const JOBS = ['solver', 'killed', 'build', 'climate', 'stacks', 'hostile'];

// Runs in the page. Text that leaves the window, is tiny, or in a chart lies on other text.
function unreadableText() {
    const hasText = (element) => [...element.childNodes].some((child) => child.data?.trim());
    const overlap = (a, b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4 &&
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 5;
    const width = document.documentElement.clientWidth;
    const labels = find('svg text').map((label) => ({ label, box: label.getBoundingClientRect() }));
    const faulty = [
        ...find('main *').filter((each) => hasText(each) && Number.parseFloat(getComputedStyle(each).fontSize) < 11),
        ...find('table, pre, h1, svg text').filter(
            (each) => each.getBoundingClientRect().left < 0 || each.getBoundingClientRect().right > width,
        ),
        ...labels
            .filter((one) => labels.some((other) => other !== one && overlap(one.box, other.box)))
            .map(({ label }) => label),
    ];
    return [
        ...faulty.map((each) => each.textContent.slice(0, 60)),
        ...(document.documentElement.scrollWidth > width ? ['the page scrolls sideways'] : []),
    ];
}

// Runs in the page. Text whose contrast with what is behind it is under WCAG's 4.5, and the page's own luminance.
function faintText() {
    const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    function luminance(colour) {
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        const linear = (level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
        const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((level) => linear(level / 255));
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    }
    function behind(element) {
        const colour = getComputedStyle(element).backgroundColor;
        return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : luminance(colour);
    }
    const faint = find('main *:not([aria-disabled=true])').filter((element) => {
        if (![...element.childNodes].some((child) => child.data?.trim())) return false;
        const pair = [
            luminance(getComputedStyle(element)[element.matches('text') ? 'fill' : 'color']),
            behind(element),
        ];
        return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05) < 4.5;
    });
    return { faint: faint.map((each) => each.textContent), page: behind(document.body) };
}

const contrastCase = (isRight) => async (tab, open) => {
    for (const job of ['solver', 'killed', 'stacks']) {
        await open(job);
        const { faint, page } = await tab.evaluate(faintText);
        assert.deepEqual(faint, []);
        assert(isRight(page));
    }
};

export const layoutCases = {
    async 'in a window of 390 px, and as it widens, nothing sticks out or collides'(tab, open) {
        for (const job of JOBS) {
            await open(job, 390);
            await tab.click('#processes .opener');
            for (const width of [390, 700, 980]) {
                await tab.resize(width);
                assert.deepEqual(await tab.evaluate(unreadableText), [], `${job} at ${width} px`);
            }
        }
    },

    'by day all text has enough contrast on a light page': contrastCase((luminance) => luminance > 0.9),
};

export const darkCases = {
    'in dark mode all text has enough contrast on a dark page': contrastCase((luminance) => luminance < 0.05),
};
