// A table that is sorted, filtered and paged, so that it draws a few rows however many there are.
import { fill, html, setUsable, whenResized } from './dom.js';
import { compareText } from './text.js';

// Unknown figures come last, whichever way a column is sorted.
function compareKeys(a, b, direction) {
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === 'string' ? compareText(a, b) : a - b);
}

// The `options` are:
//   name, items   and `rows` for a page, if not ten
//   columns       each with a title and cell(item); key(item) sorts it, from the top if it is `numeric`;
//                 a `minor` one is left out where room is short, and the one that `sorts` does so at first
//   words(item)   the text that the filter searches
//   details(item) what a row opens to show, if it does; choose(item) is told, and chosen() is marked
export class Table {
    constructor(options) {
        this.options = options;
        this.columns = options.columns.filter(Boolean);
        this.pageLength = options.rows ?? 10;
        this.opened = null;
        this.body = html('tbody');
        this.headings = this.columns.map((column) => this.heading(column));
        this.range = html('span', { role: 'status' });
        this.previous = html('button', { type: 'button', click: () => this.turnTo(this.page - 1) }, 'Previous');
        this.next = html('button', { type: 'button', click: () => this.turnTo(this.page + 1) }, 'Next');
        const label = `Filter the ${options.name}`;
        this.filter = html('input', {
            type: 'search',
            placeholder: label,
            'aria-label': label,
            input: () => this.select(),
        });

        const head = html('thead', {}, html('tr', {}, this.headings));
        const pager = html('div', { class: 'buttons' }, this.previous, this.next);
        const isLong = options.items.length > this.pageLength;
        this.element = html(
            'div',
            { class: 'table' },
            isLong && html('div', { class: 'controls' }, this.filter, this.range, pager),
            html('table', { 'aria-label': options.name }, head, this.body),
        );
        this.sortBy(this.columns.find((column) => column.sorts));
        whenResized(this.element, () => this.fit());
    }

    classOf(column) {
        return [column.class, column.numeric && 'numeric'].filter(Boolean).join(' ');
    }

    heading(column) {
        const button = column.key && html('button', { type: 'button', click: () => this.sortBy(column) }, column.title);
        return html(column.title ? 'th' : 'td', { scope: 'col', class: this.classOf(column) }, button || column.title);
    }

    sortBy(column) {
        this.direction = column === this.sorter ? -this.direction : column.numeric ? -1 : 1;
        this.sorter = column;
        const keyed = this.options.items.map((item) => ({ item, key: column.key(item) }));
        this.sorted = keyed.sort((a, b) => compareKeys(a.key, b.key, this.direction)).map(({ item }) => item);
        for (const heading of this.headings) heading.removeAttribute('aria-sort');
        const order = this.direction > 0 ? 'ascending' : 'descending';
        this.headings[this.columns.indexOf(column)].setAttribute('aria-sort', order);
        this.select();
    }

    // Rows that have the filter's words as one phrase, or if there are none, each somewhere.
    select() {
        const phrase = this.filter.value.trim().toLowerCase();
        const having = (words) =>
            this.sorted.filter((item) => {
                const text = this.options.words(item).toLowerCase();
                return words.every((word) => text.includes(word));
            });
        this.shown = phrase ? having([phrase]) : this.sorted;
        if (this.shown.length === 0) this.shown = having(phrase.split(/\s+/));
        this.turnTo(0);
    }

    turnTo(page) {
        const count = this.shown.length;
        const lastPage = Math.max(0, Math.ceil(count / this.pageLength) - 1);
        if (page < 0 || page > lastPage) return;
        this.page = page;
        const numbers = [page * this.pageLength + 1, Math.min(count, (page + 1) * this.pageLength), count];
        const [first, last, all] = numbers.map((number) => number.toLocaleString('en'));
        fill(this.range, count ? `${first}–${last} of ${all}` : 'none found');
        setUsable(this.previous, page > 0);
        setUsable(this.next, page < lastPage);
        this.draw();
    }

    // Turns to the page of an item that was chosen elsewhere.
    reveal(item) {
        if (!this.shown.includes(item)) {
            this.filter.value = '';
            this.select();
        }
        this.turnTo(Math.floor(this.shown.indexOf(item) / this.pageLength));
    }

    draw() {
        const items = this.shown.slice(this.page * this.pageLength, (this.page + 1) * this.pageLength);
        fill(
            this.body,
            items.map((item) => this.rows(item)),
        );
        this.fit();
    }

    // Leaves out minor columns, from the right, until the rest fit. An open row shows their figures.
    fit() {
        const table = this.body.parentElement;
        const rows = [...table.querySelectorAll('tr:not(.details)')];
        for (const cell of rows.flatMap((row) => [...row.cells])) cell.hidden = false;
        for (let at = this.columns.length - 1; at > 0 && table.offsetWidth > this.element.clientWidth; at--) {
            for (const row of rows) row.cells[at].hidden = Boolean(this.columns[at].minor);
        }
    }

    toggle(item) {
        // The end of a drag that selects text is a click too.
        if (!getSelection().isCollapsed && this.body.contains(getSelection().anchorNode)) return;
        this.opened = this.opened === item ? null : item;
        this.options.choose?.(item);
        this.draw();
        this.body
            .querySelectorAll('.opener')
            [this.shown.indexOf(item) % this.pageLength].focus({ preventScroll: true });
    }

    rows(item) {
        const { details, chosen } = this.options;
        const isOpen = item === this.opened;
        const cells = this.columns.map((column, at) => {
            const opener = { type: 'button', class: 'opener', 'aria-expanded': String(isOpen) };
            const content = at === 0 && details ? html('button', opener, column.cell(item)) : column.cell(item);
            return html('td', { class: this.classOf(column) }, content);
        });
        const attributes = {
            'aria-current': item === chosen?.() && 'true',
            click: details && (() => this.toggle(item)),
        };
        return [
            html('tr', attributes, cells),
            isOpen && html('tr', { class: 'details' }, html('td', { colspan: cells.length }, details(item))),
        ];
    }
}
