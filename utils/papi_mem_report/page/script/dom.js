// Making elements. Strings only ever become text nodes and attribute values, so no name in a recording is markup.

// Children may be nested in arrays. Those that are null, undefined or false are left out, as are such attributes.
const isPresent = (value) => value !== null && value !== undefined && value !== false;

export function fill(element, ...children) {
    element.replaceChildren(...children.flat(Infinity).filter(isPresent));
    return element;
}

function furnish(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === 'function') element.addEventListener(name, value);
        else if (isPresent(value)) element.setAttribute(name, value);
    }
    return fill(element, children);
}

// An attribute that is a function listens for the event of its name.
export const html = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
    furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function section(id, title, explanation, ...children) {
    const heading = html('div', {}, html('h2', { id: `${id}-title` }, title), html('p', {}, explanation));
    return html('section', { id, 'aria-labelledby': `${id}-title` }, html('header', {}, heading), children);
}

// A button that is disabled would drop the keyboard's focus, so it only says that it is.
export function setUsable(button, isUsable) {
    button.setAttribute('aria-disabled', String(!isUsable));
}

// Calls `draw` with the element's width once it is laid out, and again when that changes.
export function whenResized(element, draw) {
    let drawnWidth = 0;
    new ResizeObserver(() => {
        if (element.clientWidth === drawnWidth || element.clientWidth === 0) return;
        drawnWidth = element.clientWidth;
        draw(drawnWidth);
    }).observe(element);
}

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

// Shows a box beside the place `x` of its parent, on the side that has room.
export function placeBeside(box, x) {
    const gap = 14;
    const room = box.parentElement.clientWidth;
    box.hidden = false;
    const left = x + gap + box.offsetWidth > room ? x - gap - box.offsetWidth : x + gap;
    box.style.left = `${clamp(left, 0, room - box.offsetWidth)}px`;
}
