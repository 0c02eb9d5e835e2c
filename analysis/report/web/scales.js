// From values to places and colours. A scale has `place(value)`, which runs from 0 to 1, and `ticks`, which are values.
// The rules and the colours are those of analysis/plot.
const FEW_LEVELS = 12;
const WORD_COLOURS = ['#0072B2', '#E69F00', '#009E73', '#D55E00', '#56B4E9', '#CC79A7', '#C9BC1F', '#555555'];
const VIRIDIS = [[68, 1, 84], [65, 68, 135], [42, 120, 142], [34, 168, 132], [122, 209, 81], [253, 231, 37]];
const PLAIN_COLOUR = '#4C94C4', FRONT_COLOUR = '#D55E00', FADED_COLOUR = '#DDDDDD';

// Each of a column's values once: a missing one, and then the rest in rising or alphabetical order.
function levelsOf(column) {
  const order = column.words.length ? (a, b) => column.words[a].localeCompare(column.words[b], 'en', {numeric: true})
                                    : (a, b) => a - b;
  return column.levels ??= [...new Set(column.values)].sort((a, b) => (a !== null) - (b !== null) || order(a, b));
}

function linearTicks(least, most) {
  const unit = 10 ** Math.floor(Math.log10((most - least) / 8));
  const step = unit * [1, 2, 5, 10].find(factor => (most - least) / (factor * unit) <= 8);
  const first = Math.ceil(least / step);
  return Array.from({length: Math.floor(most / step) - first + 1}, (_, i) => +((first + i) * step).toPrecision(12));
}

function logTicks(least, most) {
  const decades = Math.log10(most / least), ticks = [];
  for (let power = Math.floor(Math.log10(least)); 10 ** power <= most; power += Math.ceil(decades / 8))
    for (const factor of decades > 3 ? [1] : decades > 1 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7])
      ticks.push(+`${factor}e${power}`);
  return ticks.filter(tick => tick >= least && tick <= most);
}

function numberScale(values, logFromRatio) {
  const known = values.filter(value => value !== null);
  const least = Math.min(...known), most = Math.max(...known);
  if (!(most > least)) return {place: value => value === null ? NaN : 0.5, ticks: known.slice(0, 1)};
  const isLog = least > 0 && most >= logFromRatio * least;
  const bend = isLog ? Math.log : value => value;
  return {
    place: value => value === null ? NaN : (bend(value) - bend(least)) / (bend(most) - bend(least)),
    ticks: (isLog ? logTicks : linearTicks)(least, most),
    isLog,
  };
}

function levelScale(levels) {
  const places = new Map(levels.map((level, i) => [level, levels.length > 1 ? i / (levels.length - 1) : 0.5]));
  return {place: value => places.get(value), ticks: levels.filter((_, i) => i % Math.ceil(levels.length / 14) == 0)};
}

// Words, and the few values of a parameter, are spaced evenly.
function axisScale(column) {
  const hasLevels = () => column.words.length || (column.role != 'metric' && levelsOf(column).length <= FEW_LEVELS);
  return column.scale ??= hasLevels() ? levelScale(levelsOf(column)) : numberScale(column.values, 8);
}

const tickText = (column, value) => value === null ? 'none' : column.words[value] ?? String(+value.toPrecision(9));

function valueColour(column, value) {
  const place = axisScale(column).place(value);
  if (value === null) return '#999999';
  if (column.words.length && column.words.length <= WORD_COLOURS.length) return WORD_COLOURS[value];
  const step = place * (VIRIDIS.length - 1), below = Math.min(Math.floor(step), VIRIDIS.length - 2);
  const mixed = VIRIDIS[below].map((part, i) => Math.round(part + (step - below) * (VIRIDIS[below + 1][i] - part)));
  return `rgb(${mixed})`;
}

function rowColour(row, isOnFront) {
  if (state.colour) return valueColour(state.colour, state.colour.values[row]);
  return isOnFront ? FRONT_COLOUR : PLAIN_COLOUR;
}

