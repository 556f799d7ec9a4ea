// Figures and names as people read them. Sizes are bytes, times are microseconds, and null is unknown.

export const SECOND = 1e6;
const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
// Only the signals that have one number on every CPU.
const SIGNALS = {
    1: 'SIGHUP',
    2: 'SIGINT',
    3: 'SIGQUIT',
    4: 'SIGILL',
    6: 'SIGABRT',
    8: 'SIGFPE',
    9: 'SIGKILL',
    11: 'SIGSEGV',
    13: 'SIGPIPE',
    14: 'SIGALRM',
    15: 'SIGTERM',
};

export function sizeText(bytes, isLowerBound = false) {
    if (bytes === null) return 'unknown';
    let unit = 0;
    while (bytes >= 1024 ** (unit + 1)) unit++;
    return `${isLowerBound ? '≥\u00a0' : ''}${Number((bytes / 1024 ** unit).toPrecision(4))}\u00a0${UNITS[unit]}`;
}

// In the whole units that a scheduler takes.
export function requestText(bytes, isLowerBound) {
    if (bytes === null || bytes % 2 ** 30 === 0) return sizeText(bytes, isLowerBound);
    return `${isLowerBound ? '≥\u00a0' : ''}${bytes / 2 ** 20}\u00a0MiB`;
}

// With enough decimals to tell apart times that lie `step` apart.
export function timeText(time, step = time < 600 * SECOND ? SECOND / 100 : SECOND) {
    if (time === null) return 'unknown';
    const decimals = Math.min(3, Math.max(0, Math.ceil(Math.log10(SECOND / step))));
    if (time < 600 * SECOND && step < 60 * SECOND) return `${(time / SECOND).toFixed(decimals)}\u00a0s`;
    const clock = new Date(time / 1000).toISOString().slice(14, decimals ? 20 + decimals : 19);
    return `${Math.floor(time / 3600 / SECOND)}:${clock}`;
}

export function percentText(part, whole) {
    const percent = (100 * part) / whole;
    return percent > 0 && percent < 0.5 ? '<1%' : `${Math.round(percent)}%`;
}

export const countText = (count, one, many = `${one}s`) => `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

export const signalText = (signal) => SIGNALS[signal] ?? `signal ${signal}`;

// Characters that would be invisible, or would reorder the text around them, are spelled out.
export function visibleText(text) {
    return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
        const code = character.charCodeAt(0).toString(16);
        return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`;
    });
}

export const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

// "/usr/bin/cc -c a.c" becomes "cc -c a.c".
export const withoutFolder = (command) => command.replace(/^\S*\/(?=\S)/, '');

// In a long command it is mostly the names of files that tell one process from the next, so the rest gives way.
export function briefCommand(command) {
    const brief = withoutFolder(command);
    const [program, ...words] = brief.split(' ');
    const files = new Set(words.filter((word) => /^[^-].*\.[a-z]\w*$/i.test(word)).map(withoutFolder));
    return shortened(brief.length > 80 && files.size > 0 ? `${program} … ${[...files].join(' ')}` : brief, 200);
}

export const compareText = new Intl.Collator('en', { numeric: true }).compare;
