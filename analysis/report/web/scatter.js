// The two goals against each other: a dot for each design, the front of those that pass the filters, and a card for the
// dot that the reader points at.
function makeScatter(container, onPoint) {
  const WIDTH = 900, HEIGHT = 380, LEFT = 76, RIGHT = 16, TOP = 10, BOTTOM = 46, INSET = 12, REACH = 24;
  const frame = svg('g', {class: 'frame'}), dots = svg('g', {});
  const ring = svg('circle', {class: 'ring', r: 8, visibility: 'hidden'});
  const picture = svg('svg', {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img'}, frame, dots, ring);
  const card = html('table', {id: 'card', hidden: ''});
  container.append(picture, card);
  let xOf, yOf; // from a value to the picture

  const placeOf = row => [xOf(state.goals[1].values[row]), yOf(state.goals[0].values[row])];

  // A brush on one of the two goals zooms in.
  const isInView = row => hasGoals(row) && state.goals.every(goal => !state.brushes.has(goal) ||
                                                                     passesBrush(goal, state.brushes.get(goal), row));

  function drawFrame(rows) {
    const [y, x] = state.goals;
    const [yScale, xScale] = state.goals.map(goal => numberScale(rows.map(row => goal.values[row]), 4));
    xOf = value => LEFT + INSET + xScale.place(value) * (WIDTH - LEFT - RIGHT - 2 * INSET);
    yOf = value => HEIGHT - BOTTOM - INSET - yScale.place(value) * (HEIGHT - TOP - BOTTOM - 2 * INSET);
    const title = (column, scale) => column.label + (scale.isLog ? ', log scale' : '');
    picture.setAttribute('aria-label', `${y.name} against ${x.name}`);
    frame.replaceChildren(
        ...xScale.ticks.flatMap(tick => [
          svg('path', {d: `M${xOf(tick)} ${TOP}V${HEIGHT - BOTTOM}`}),
          svg('text', {x: xOf(tick), y: HEIGHT - BOTTOM + 17}, tickText(x, tick))]),
        ...yScale.ticks.flatMap(tick => [
          svg('path', {d: `M${LEFT} ${yOf(tick)}H${WIDTH - RIGHT}`}),
          svg('text', {class: 'end', x: LEFT - 6, y: yOf(tick) + 4}, tickText(y, tick))]),
        svg('path', {class: 'edge', d: `M${LEFT} ${TOP}V${HEIGHT - BOTTOM}H${WIDTH - RIGHT}`}),
        svg('text', {x: (LEFT + WIDTH) / 2, y: HEIGHT - 7}, title(x, xScale)),
        svg('text', {transform: `translate(13 ${(HEIGHT - BOTTOM) / 2}) rotate(-90)`}, title(y, yScale)));
  }

  function dot(row, kind, radius, colour) {
    const [cx, cy] = placeOf(row);
    return svg('circle', {class: kind, cx, cy, r: radius, fill: colour});
  }

  // As steps, since nothing lies between two designs.
  const frontPath = () => state.front.map(placeOf).map(([x, y], i) => i ? `H${x}V${y}` : `M${x} ${y}`).join('');

  function draw() {
    const rows = allRows.filter(isInView);
    drawFrame(rows);
    const radius = rows.length > 1000 ? 2 : 3.5;
    const selected = new Set(state.selected), front = new Set(state.front);
    const others = rows.filter(row => selected.has(row) && !front.has(row));
    dots.replaceChildren(
        ...rows.filter(row => !selected.has(row)).map(row => dot(row, 'faded', radius, FADED_COLOUR)),
        ...others.map(row => dot(row, 'plain', radius, rowColour(row))),
        svg('path', {class: 'steps', d: frontPath()}),
        ...state.front.map(row => dot(row, 'front', radius + 1.5, rowColour(row, true))));
  }

  function nearestRow(event) {
    const box = picture.getBoundingClientRect(), zoom = WIDTH / box.width;
    let nearest = null, least = REACH;
    for (const row of state.selected.filter(hasGoals)) {
      const [x, y] = placeOf(row);
      const distance = Math.hypot(x - (event.clientX - box.left) * zoom, y - (event.clientY - box.top) * zoom);
      if (distance < least) [nearest, least] = [row, distance];
    }
    return nearest;
  }

  // It stands at the far side, so that it hides neither its dot nor the dot's neighbours.
  function showCard(row) {
    card.hidden = row === null;
    if (row === null) return;
    const line = column => html('tr', {class: state.goals.includes(column) ? 'goal' : column.role},
                                html('th', {}, column.role == 'metric' ? column.label : column.name),
                                html('td', {}, valueText(column, column.values[row])));
    card.replaceChildren(...orderedColumns().filter(column => column.values[row] !== null).map(line));
    card.className = placeOf(row)[0] < 0.6 * WIDTH ? 'right' : 'left';
  }

  function point(row) {
    const isDrawn = row !== null && isInView(row);
    ring.setAttribute('visibility', isDrawn ? 'visible' : 'hidden');
    if (isDrawn) ring.setAttribute('transform', `translate(${placeOf(row)})`);
  }

  function pointAt(row) {
    showCard(row);
    onPoint(row);
  }

  picture.onpointermove = picture.onpointerdown = event => pointAt(nearestRow(event));
  picture.onpointerleave = event => event.pointerType == 'touch' || pointAt(null); // a tap's card stays
  return {draw, point};
}

