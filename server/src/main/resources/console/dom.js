// Every name and value enters the page through here, as a text node.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const darkScheme = matchMedia('(prefers-color-scheme: dark)');

/** A colour of the style sheet, for what is drawn on a canvas. */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export function dot(state) {
  const node = element('span', { className: 'dot' });
  node.style.background = `var(--${state})`;
  return node;
}

export const count = (n, noun) => `${Number(n).toLocaleString('en')} ${noun}${Number(n) === 1 ? '' : 's'}`;

/** Returns a function that tells whether its argument differs from the last one. Redrawing would lose focus and selection. */
export function changeDetector() {
  let last;
  return (value) => last !== (last = JSON.stringify(value));
}
