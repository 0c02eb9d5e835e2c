'use strict';
// The designs, and what the reader has chosen. The other files draw this state, and page.js joins them.
// A column has `name`, `label` (with its unit), `about`, `isMax`, `values` and `role`: choice, metric, round or detail.
// A missing value is null. In a column of words, a value is a place in `words`. Row 0 is the best design.
// Users' text only ever becomes a text node or an attribute's value.
const data = JSON.parse(document.getElementById('data').textContent);
const columns = data.columns;
const allRows = columns[0].values.map((value, row) => row);
const rounds = columns.find(column => column.role == 'round');
const varies = column => column.values.some(value => value !== column.values[0]);

const state = {
  goals: [],          // two columns: up the side, and along the bottom
  colour: null,       // a column
  brushes: new Map(), // from a column to the least and the greatest place that passes, on its axis
  lastRound: Infinity,
  selected: [],       // the rows that pass
  front: [],          // of those rows, in the order of the second goal
};

// The value, with the sign that makes less better.
const cost = (column, row) => column.isMax ? -column.values[row] : column.values[row];
const hasGoals = row => state.goals.every(goal => goal.values[row] !== null);

// Designs with equal goals are on it together.
function findFront(rows) {
  const [y, x] = state.goals;
  const front = [];
  for (const row of rows.filter(hasGoals).sort((a, b) => cost(x, a) - cost(x, b) || cost(y, a) - cost(y, b))) {
    const last = front.at(-1);
    const isTie = front.length && cost(x, row) == cost(x, last) && cost(y, row) == cost(y, last);
    if (!front.length || cost(y, row) < cost(y, last) || isTie) front.push(row);
  }
  return front;
}

function passesBrush(column, [low, high], row) {
  const place = axisScale(column).place(column.values[row]);
  return place >= low && place <= high;
}

function select() {
  const brushes = [...state.brushes];
  state.selected = allRows.filter(row => !(rounds?.values[row] > state.lastRound) &&
                                         brushes.every(([column, brush]) => passesBrush(column, brush, row)));
  state.front = findFront(state.selected);
}

// A metric has four digits, and a parameter all of its own.
function valueText(column, value) {
  if (value === null) return '';
  if (column.words.length) return column.words[value];
  if (column.role == 'choice' || Number.isInteger(value)) return String(value);
  return Math.abs(value) >= 1000 ? value.toFixed(0) : value.toPrecision(4);
}

const count = (number, noun) => `${number.toLocaleString('en')} ${noun}${number == 1 ? '' : 's'}`;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

