// Parallel coordinates: an axis for each goal and each parameter, the most important first, and a line for each design.
// A drag along an axis filters. The lines are many, so they are on a canvas, under the axes.
function makeParallel(container, onBrush) {
  const HEIGHT = 300, TOP = 78, BOTTOM = 14, LEFT = 60, RIGHT = 90, LEAST_PITCH = 56, AXIS_LIMIT = 40, LEAST_DRAG = 3;
  const SLACK = 0.03; // a brush may pass the ends of an axis by so much, to take in the values there
  const canvas = html('canvas', {}), axesLayer = svg('g', {}), pointed = svg('path', {class: 'pointed'});
  const picture = svg('svg', {height: HEIGHT}, pointed, axesLayer);
  container.append(canvas, picture);
  let axes, pitch;

  const xOf = axis => LEFT + axis * pitch;
  const yOf = place => HEIGHT - BOTTOM - place * (HEIGHT - TOP - BOTTOM);
  const shorten = (text, limit) => text.length > limit ? `${text.slice(0, limit - 1)}\u2026` : text;

  function placeAt(event) {
    const place = (yOf(0) - (event.clientY - picture.getBoundingClientRect().top)) / (yOf(0) - yOf(1));
    return Math.min(Math.max(place, -SLACK), 1 + SLACK);
  }

  function startBrush(column, start) {
    const from = placeAt(start);
    const move = event => {
      if (Math.abs(event.clientY - start.clientY) < LEAST_DRAG) state.brushes.delete(column);
      else state.brushes.set(column, [from, placeAt(event)].sort((a, b) => a - b));
      onBrush();
    };
    const drag = new AbortController(), options = {signal: drag.signal};
    addEventListener('pointermove', move, options);
    addEventListener('pointerup', event => (move(event), drag.abort()), options);
    addEventListener('pointercancel', () => drag.abort(), options);
    start.preventDefault();
  }

  function makeAxis(column, axis) {
    const scale = axisScale(column), limit = Math.floor(Math.min(pitch, LEFT + 20) / 6.2);
    const top = yOf(1 + 2 * SLACK);
    const grip = svg('rect', {class: 'grip', x: -16, width: 32, y: top, height: HEIGHT - top});
    grip.onpointerdown = event => startBrush(column, event);
    return svg('g', {class: state.goals.includes(column) ? 'axis goal' : 'axis', transform: `translate(${xOf(axis)})`},
               svg('title', {}, column.name), svg('path', {d: `M0 ${yOf(0)}V${yOf(1)}`}),
               svg('text', {class: 'name', transform: `translate(0 ${TOP - 14}) rotate(-28)`},
                   shorten(column.name, 18)),
               ...scale.ticks.map(tick => svg('text', {x: -5, y: yOf(scale.place(tick)) + 4},
                                              shorten(tickText(column, tick), limit))),
               svg('rect', {class: 'brush', x: -7, width: 14}), grip);
  }

  // A brush goes with its axis, so that no filter is out of sight.
  function layOut() {
    const ranked = data.ranking.map(place => columns[place]);
    const choices = columns.filter(column => column.role == 'choice');
    const others = [state.colour, ...ranked, ...choices].filter(column => column && varies(column));
    const wanted = [...new Set([...state.goals, ...others])].slice(0, AXIS_LIMIT);
    axes = [...new Set([...wanted, ...state.brushes.keys()])];
    pitch = Math.max((container.clientWidth - LEFT - RIGHT) / Math.max(axes.length - 1, 1), LEAST_PITCH);
    const width = Math.floor(xOf(axes.length - 1) + RIGHT);
    picture.setAttribute('width', width);
    Object.assign(canvas, {width: width * devicePixelRatio, height: HEIGHT * devicePixelRatio});
    canvas.style.width = `${width}px`;
    axesLayer.replaceChildren(...axes.map(makeAxis));
  }

  // It has a gap where a value is missing.
  function pathOf(row) {
    const heights = axes.map(column => yOf(axisScale(column).place(column.values[row])));
    const segment = (y, axis) => isNaN(y) ? '' : `${isNaN(heights[axis - 1]) ? 'M' : 'L'}${xOf(axis)} ${y}`;
    return heights.map(segment).join('');
  }

  function drawLines() {
    const pen = canvas.getContext('2d'), selected = new Set(state.selected);
    const stroke = (rows, opacity, colourOf) => {
      pen.globalAlpha = Math.min(Math.max(opacity / Math.sqrt(rows.length), 0.05), 0.85);
      for (const row of rows) {
        pen.strokeStyle = colourOf(row);
        pen.stroke(new Path2D(pathOf(row)));
      }
    };
    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.scale(devicePixelRatio, devicePixelRatio);
    stroke(allRows.filter(row => !selected.has(row)), 4, () => FADED_COLOUR);
    stroke(state.selected, 3, row => rowColour(row));
    stroke(state.front, 3, row => rowColour(row, true));
  }

  function draw() {
    drawLines();
    axes.forEach((column, axis) => {
      const [low, high] = state.brushes.get(column) ?? [0, 0];
      fill(axesLayer.children[axis].querySelector('.brush'), {y: yOf(high), height: yOf(low) - yOf(high)}, []);
    });
  }

  return {layOut, draw, point: row => pointed.setAttribute('d', row === null ? '' : pathOf(row))};
}

