// The controls, and what each change redraws.
const element = id => document.getElementById(id);
const scatter = makeScatter(element('scatter'), point);
const parallel = makeParallel(element('parallel'), redrawSoon);
const table = makeTable(element('designs'), point);
const legend = html('span', {id: 'legend'});

function point(row) {
  scatter.point(row);
  parallel.point(row);
}

// "sms 4 to 16", in the values that the brush takes in.
function describeBrush([column, [low, high]]) {
  const {place} = axisScale(column);
  const levels = levelsOf(column).filter(value => place(value) >= low && place(value) <= high);
  const texts = levels.map(value => valueText(column, value) || 'none');
  if (!texts.length) return `no ${column.name}`;
  const isShort = texts.length <= (column.words.length ? 5 : 2);
  return `${column.name} ${isShort ? texts.join(' or ') : `${texts[0]} to ${texts.at(-1)}`}`;
}

function drawStatus() {
  const all = count(allRows.length, data.noun), filters = [...state.brushes].map(describeBrush);
  if (state.lastRound < Infinity) filters.push(`up to round ${state.lastRound}`);
  const passing = `${state.selected.length.toLocaleString('en')} of ${all}, with ${filters.join(', ')}`;
  const some = filters.length ? passing : all;
  const clear = html('button', {}, 'Clear the brushes');
  clear.onclick = () => (state.brushes.clear(), redraw());
  element('status').replaceChildren(`${some}; ${state.front.length} on the front. `, state.brushes.size ? clear : '');
}

function drawLegend() {
  const column = state.colour;
  const swatch = (colour, text) => html('span', {}, html('i', {style: `background: ${colour}`}), text);
  const ofValue = value => swatch(valueColour(column, value), tickText(column, value));
  legend.replaceChildren(...column ? axisScale(column).ticks.map(ofValue)
                                   : [swatch(FRONT_COLOUR, 'on the front'), swatch(PLAIN_COLOUR, 'the others')]);
}

function redraw() {
  select();
  for (const view of [scatter, parallel, table]) view.draw();
  drawStatus();
  drawLegend();
}

// A drag has many more events than there is time to draw.
let timer = null;
function redrawSoon() {
  timer ??= setTimeout(() => (timer = null, redraw()));
}

function rebuild() {
  parallel.layOut();
  redraw();
}

// `options` are pairs of a text and what `choose` gets.
function menu(id, label, options, chosen, choose) {
  const node = html('select', {id, 'aria-label': label}, ...options.map(([text]) => html('option', {}, text)));
  node.selectedIndex = options.findIndex(([, value]) => value === chosen);
  node.onchange = () => (choose(options[node.selectedIndex][1]), rebuild());
  return node;
}

const named = list => list.map(column => [column.name, column]);

function goalControl(place, id, label) {
  const offered = columns.filter((column, i) => column.role == 'metric' || data.goals.includes(i));
  const direction = menu(`${id}-direction`, `${label}: direction`, [['least', false], ['most', true]],
                         state.goals[place].isMax, isMax => state.goals[place].isMax = isMax);
  const goal = menu(`${id}-goal`, label, named(offered), state.goals[place], column => {
    state.goals[place] = column;
    direction.selectedIndex = +column.isMax;
  });
  return html('span', {}, `${label} `, direction, goal);
}

function colourControl() {
  const options = [['front', null], ...named(columns.filter(varies))];
  return html('label', {}, 'Colour ', menu('colour', 'Colour', options, state.colour, column => state.colour = column));
}

function roundControl() {
  const last = levelsOf(rounds).at(-1), first = levelsOf(rounds).find(round => round !== null);
  const slider = html('input', {id: 'round', type: 'range', min: first, max: last, value: last});
  const shown = html('output', {}, String(last));
  slider.oninput = () => {
    shown.value = slider.value;
    state.lastRound = slider.valueAsNumber < last ? slider.valueAsNumber : Infinity;
    redrawSoon();
  };
  return html('label', {}, 'Up to round ', slider, ' ', shown);
}

// A second goal that is the same in all designs, as the area may be, gives way to a metric that is not.
function chooseGoals() {
  const goals = data.goals.map(place => columns[place]), metrics = columns.filter(column => column.role == 'metric');
  state.goals = [goals[0], [...goals, ...metrics].find(column => column != goals[0] && varies(column)) ?? goals[1]];
  state.colour = goals.slice(2).find(column => !state.goals.includes(column) && varies(column)) ?? null;
}

chooseGoals();
element('controls').append(
    goalControl(0, 'y', 'Goal'), goalControl(1, 'x', 'against'), colourControl(),
    rounds ? roundControl() : '', legend);
rebuild();
addEventListener('resize', rebuild);
