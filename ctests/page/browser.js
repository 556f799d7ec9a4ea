// Starts Chromium or Firefox with no way out to the network, and speaks WebDriver BiDi to it over loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const WebSocket = createRequire(resolve(process.env.BUILD ?? 'build', 'page/package.json'))('ws');

const CHROMIUM_OPTIONS = [
    '--headless',
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--hide-scrollbars',
    '--remote-debugging-pipe',
    '--host-resolver-rules=MAP * ^NOTFOUND',
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
];

// Under remote control Firefox turns off most of its services by itself.
const FIREFOX_SETTINGS = {
    'network.dns.disabled': true,
    'network.trr.mode': 5,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'dom.push.connection.enabled': false,
    'datareporting.policy.dataSubmissionEnabled': false,
    'app.normandy.enabled': false,
    'browser.region.network.url': '',
    'media.gmp-manager.updateEnabled': false,
};

// Resolves to the first group of `pattern`, once the program has printed that.
function announcement(child, pattern) {
    return new Promise((found, failed) => {
        let printed = '';
        const read = (text) => {
            printed += text;
            if (pattern.test(printed)) found(printed.match(pattern)[1]);
        };
        child.stdout.on('data', read);
        child.stderr.on('data', read);
        child.on('error', (error) => failed(new Error(`${error.message}; run ctests/install-packages page`)));
        child.on('exit', () => failed(new Error(`${child.spawnfile} ended:\n${printed}`)));
    });
}

export class Browser {
    static async start(name, { dark = false } = {}) {
        const browser = new Browser();
        await { chromium: browser.startChromium, firefox: browser.startFirefox }[name].call(browser, dark);
        await browser.send('session.subscribe', { events: ['log.entryAdded', 'network.beforeRequestSent'] });
        return browser;
    }

    home = mkdtempSync(join(tmpdir(), 'papimem-browser-'));
    pending = new Map();
    lastId = 0;
    onEvent = () => {};

    // In a process group of its own, so that the browser's helpers end with it.
    launch(program, options) {
        this.child = spawn(program, options, {
            detached: true,
            env: { ...process.env, HOME: this.home, TMPDIR: this.home },
        });
        process.on('exit', () => this.stop());
        process.on('SIGINT', () => process.exit(130));
        process.on('SIGTERM', () => process.exit(143));
        return this.child;
    }

    async startChromium(dark) {
        const port = await announcement(this.launch('chromedriver', ['--port=0']), /successfully on port (\d+)\./);
        const args = [...CHROMIUM_OPTIONS, `--blink-settings=preferredColorScheme=${dark ? 0 : 1}`];
        const capabilities = { alwaysMatch: { webSocketUrl: true, 'goog:chromeOptions': { args } } };
        const request = { method: 'POST', body: JSON.stringify({ capabilities }) };
        const { value } = await (await fetch(`http://127.0.0.1:${port}/session`, request)).json();
        if (value.error) throw new Error(value.message);
        await this.connect(value.capabilities.webSocketUrl.replace('localhost', '127.0.0.1'));
    }

    async startFirefox(dark) {
        const settings = { ...FIREFOX_SETTINGS, 'layout.css.prefers-color-scheme.content-override': dark ? 0 : 1 };
        const lines = Object.entries(settings).map(
            ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
        );
        writeFileSync(join(this.home, 'user.js'), lines.join(''));
        const options = [
            '--headless',
            '--no-remote',
            '--profile',
            this.home,
            '--remote-debugging-port=0',
            'about:blank',
        ];
        const address = await announcement(
            this.launch(process.env.FIREFOX ?? 'firefox-esr', options),
            /BiDi listening on (\S+)\n/,
        );
        await this.connect(`${address}/session`);
        await this.send('session.new', { capabilities: {} });
    }

    async connect(address) {
        this.socket = new WebSocket(address);
        this.socket.on('message', (text) => {
            const message = JSON.parse(text);
            if (message.type === 'event') return this.onEvent(message);
            const { done, failed } = this.pending.get(message.id);
            this.pending.delete(message.id);
            return message.error ? failed(new Error(`${message.error}: ${message.message}`)) : done(message.result);
        });
        this.socket.on('close', () => {
            for (const { failed } of this.pending.values()) failed(new Error('the browser has gone'));
        });
        await once(this.socket, 'open');
    }

    send(method, params) {
        const id = ++this.lastId;
        this.socket.send(JSON.stringify({ id, method, params }));
        return new Promise((done, failed) => this.pending.set(id, { done, failed }));
    }

    stop() {
        this.socket?.terminate();
        if (this.child.pid && this.child.exitCode === null && !this.isStopped) process.kill(-this.child.pid, 'SIGKILL');
        this.isStopped = true;
        rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
    }
}
