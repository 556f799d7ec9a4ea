// Writes the recordings of an imagined job, whose figures are so known by construction.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const MIB = 2 ** 20;
export const GIB = 2 ** 30;

// Numbers from 0 to 1 that the seed fixes.
export function seededRandom(seed) {
    let state = seed;
    return () => {
        state = (state * 48271) % 2147483647;
        return state / 2147483647;
    };
}

const encoded = (text) => text.replace(/[^ -$&-~]+/g, encodeURIComponent);
const micro = (seconds) => Math.round(seconds * 1e6);
const inPages = (bytes) => Math.round(bytes / 4096) * 4096;

// The lines of one process, tick by tick. It has a pid, a command, and sizeAt(seconds); it may have a rank, a begin, an
// end, a status or signal, regionAt(seconds), and `isOomVictim`. It shares no pages.
class ProcessLines {
    regions = new Map();

    constructor(process, number, lines) {
        Object.assign(this, { process, number, lines });
        lines.push(`process ${number} ${process.pid} 1 ${process.rank ?? '-'} ${encoded(process.command)}`);
    }

    enter(name, time) {
        const left = this.open;
        if (left) left.duration += micro(time) - left.since;
        if (name && !this.regions.has(name)) {
            this.lines.push(`name ${this.number} ${this.regions.size} ${encoded(name)}`);
            this.regions.set(name, { name, number: this.regions.size, calls: 0, duration: 0, peak: 0 });
        }
        this.open = this.regions.get(name);
        if (this.open) Object.assign(this.open, { since: micro(time), calls: this.open.calls + 1 });
    }

    sample(time) {
        const size = inPages(this.process.sizeAt(time));
        const name = this.process.regionAt?.(time);
        if (size === this.size && name === this.open?.name) return;
        if (name !== this.open?.name) this.enter(name, time);
        if (this.open) this.open.peak = Math.max(this.open.peak, size);
        this.size = size;
        this.highest = Math.max(this.highest ?? 0, size);
        this.lines.push(`sample ${this.number} ${size} ${size} ${this.open?.number ?? '-'}`);
    }

    // Only the region of the process's own peak is exact, as the kernel's high-water mark is known to have risen there.
    exit(time) {
        const { signal, status } = this.process;
        if (!signal) this.enter(undefined, time);
        for (const region of this.regions.values()) {
            const totals = [region.calls, region.duration, region.peak, Number(region.peak === this.highest)];
            this.lines.push(
                `region ${this.number} ${region.number} ${totals.join(' ')} ${region === this.open ? region.since : '-'}`,
            );
        }
        if (this.process.isOomVictim) this.lines.push(`oom ${this.number}`);
        const ending = signal ? `- ${signal}` : `${status ?? 0} -`;
        this.lines.push(`exit ${this.number} ${micro(time)} ${ending} ${this.open?.number ?? '-'}`);
    }
}

const HOLDER_KINDS = { allocation: 1, allocator: 2, static: 6 };
const PICTURE_WITH_STACKS = 2;

// Each of the `holders` has a kind, its bytes, and a name or a stack of [function, file, line] from the outermost.
// They are the same in all the processes of a node.
function pictureLines(holders, processCount, time) {
    const lines = [];
    const counts = {};
    function define(word, ...fields) {
        counts[word] = (counts[word] ?? -1) + 1;
        lines.push([word, counts[word], ...fields].join(' '));
        return counts[word];
    }
    const text = (value) => define('text', encoded(value));
    function frame(caller, [name, file, line]) {
        const code = define('code', text('/home/ada/program'), lines.length);
        lines.push(`source ${code} 0 ${text(name)} ${text(file)} ${line}`);
        return define('frame', caller, code);
    }
    for (const { kind, name, stack = [] } of holders) {
        define('holder', HOLDER_KINDS[kind], name ? text(name) : '-', stack.reduce(frame, '-'));
    }
    for (let process = 0; process < processCount; process++) {
        lines.push(
            ...holders.map(({ bytes, allocated = '-' }, number) => `held ${process} ${number} ${bytes} ${allocated} 0`),
        );
        lines.push(`picture ${process} ${micro(time)} ${PICTURE_WITH_STACKS}`);
    }
    return lines;
}

const SERIES = ['anonymous', 'files', 'needed', 'at_most'];

// A job's `files` are clean mapped bytes on each node, and its `unproven` bytes may have been held besides.
function nodeLines(job, { host, processes, last = [] }) {
    const { interval, duration, limit, total = 256 * GIB, files = 0, unproven = 0 } = job;
    const facts = { command: processes[0].command, ...job.facts };
    const lines = [
        'papimem-recording 2',
        'run 20270104-091500-1',
        `host 1799054100000000 0 ${micro(interval)} ${encoded(host)}`,
        ...Object.entries(facts).map(([name, value]) => `fact ${name}=${encoded(String(value))}`),
        ...SERIES.map((name, number) => `series ${number} ${name}`),
    ];
    const waiting = [...processes].sort((a, b) => (b.begin ?? 0) - (a.begin ?? 0));
    const live = new Set();
    for (let tick = 0; waiting.length + live.size > 0; tick++) {
        const time = micro(tick * interval) / 1e6;
        lines.push(`time ${micro(time)}`);
        while (waiting.length > 0 && (waiting.at(-1).begin ?? 0) <= time) {
            live.add(new ProcessLines(waiting.at(-1), processes.length - waiting.length, lines));
            waiting.pop();
        }
        let held = 0;
        for (const each of live) {
            const end = each.process.end ?? duration;
            if (time < end) {
                each.sample(time);
                held += each.size;
            } else {
                each.exit(end);
                live.delete(each);
            }
        }
        if (time === job.pictureTime) lines.push(...pictureLines(job.holders, processes.length, time));
        const clean = Math.min(files, held);
        lines.push(
            ...[held - clean, clean, held - clean, held + unproven].map(
                (bytes, number) => `value ${number} - ${bytes}`,
            ),
        );
        lines.push(`limit ${limit ?? '-'} ${Math.max(0, (limit ?? total) - held)} ${total} 0`);
    }
    return [...lines, ...last, 'end'];
}

export function writeRecordings(folder, job) {
    mkdirSync(folder, { recursive: true });
    job.nodes.forEach((node, number) => {
        writeFileSync(
            join(folder, `node${number}.rec`),
            `${nodeLines(job, node).slice(0, job.lineCount).join('\n')}\n`,
        );
    });
}
