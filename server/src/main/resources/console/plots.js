// Plots that follow their box's width and the colour scheme.

import { colour, darkScheme, element } from './dom.js';

const PALETTE = ['accent', 'Lagging', 'Current', 'Failing', 'Stopped'];
const plots = new Map();

const sizes = new ResizeObserver((entries) => entries.forEach(({ target }) => {
  const plot = plots.get(target);
  plot?.setSize({ width: target.clientWidth, height: plot.height });
}));

darkScheme.addEventListener('change', () => plots.forEach((plot) => plot.redraw()));

/** Removes the plot from its box, if it has one. */
export function clear(box, note = '') {
  plots.get(box)?.destroy();
  plots.delete(box);
  sizes.unobserve(box);
  box.replaceChildren(element('span', { className: 'quiet' }, note));
}

/**
 * Draws series ({ label, values, colour }) over x, which ascends. The shape is "line", "points" or "bars". For bars, x holds
 * their names. With time, it holds seconds since 1970.
 */
export function draw(box, { x, xLabel, series, shape, time = false, utc = false, height }) {
  clear(box);
  const bars = shape === 'bars';
  const axis = { stroke: () => colour('quiet'), grid: { stroke: () => colour('line'), width: 1 }, ticks: { show: false } };
  const names = { values: (plot, places) => places.map((i) => x[i] ?? ''), incrs: [1, 2, 5, 10, 50, 100, 1000], grid: { show: false } };
  const options = {
    width: box.clientWidth,
    height,
    ...(utc && { tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC') }),
    scales: {
      x: { time, ...(bars && { range: [-0.5, x.length - 0.5] }) },
      y: { range: (plot, least, most) => uPlot.rangeNum(Math.min(0, least), most > 0 ? most : 1, 0.1, true) },
    },
    axes: [{ ...axis, space: 80, ...(bars && names) }, { ...axis, size: 64, values: (plot, ticks) => ticks.map(brief) }],
    series: [
      { label: xLabel, ...(bars && { value: (plot, i) => x[i] ?? '--' }) },
      ...series.map((each, i) => style(each, i, series.length, shape)),
    ],
  };
  box.replaceChildren();
  plots.set(box, new uPlot(options, [bars ? x.map((name, i) => i) : x, ...series.map((each) => each.values)], box));
  sizes.observe(box);
}

const brief = (value) => value.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 });

function style(series, place, total, shape) {
  const stroke = () => colour(series.colour ?? PALETTE[place % PALETTE.length]);
  const common = { label: series.label, stroke, width: 2 };
  if (shape === 'line') {
    return { ...common, spanGaps: true };
  }
  if (shape === 'points') {
    return { ...common, paths: () => null, points: { show: true, size: 7, fill: stroke } };
  }
  // The bars of one name share its width.
  const width = 0.8 / total;
  const disp = {
    x0: { unit: 1, values: (plot) => plot.data[0].map((i) => i - 0.4 + place * width) },
    size: { unit: 1, values: () => [width] },
  };
  return { ...common, width: 0, fill: stroke, points: { show: false }, paths: uPlot.paths.bars({ disp }) };
}
