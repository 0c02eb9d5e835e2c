// The designs that pass the filters. The goals come first, and stay in view while the rest scrolls.
// A click on a heading sorts by its column, and another reverses that. Missing values stay last.
function orderedColumns() {
  const withRole = role => columns.filter(column => column.role == role);
  return [...new Set([...state.goals, ...withRole('choice'), ...withRole('round'), ...withRole('metric'), ...columns])];
}

function makeTable(table, onPoint) {
  const PAGE_ROWS = 100;
  const front = {name: 'front', about: 'no other is as good in both goals, and better in one', words: ['yes']};
  let sorted = null; // a column, or null for the best first
  let sign = 1, limit = PAGE_ROWS;

  function sortedRows() {
    const column = sorted ?? state.goals[0], direction = sorted ? sign : column.isMax ? -1 : 1;
    const key = row => column.values[row];
    const order = (a, b) => column.words.length ? column.words[a].localeCompare(column.words[b], 'en', {numeric: true})
                                                : a - b;
    const compare = (a, b) => a === null || b === null ? (a === null) - (b === null) : direction * order(a, b);
    return [...state.selected].sort((a, b) => compare(key(a), key(b)));
  }

  function cell(tag, column, place, ...children) {
    const classes = [column.words.length ? '' : 'n', ['first goal', 'second goal'][place] ?? ''];
    return html(tag, {class: classes.join(' ').trim()}, ...children);
  }

  function heading(column, place) {
    const button = html('button', {title: column.about}, column.name), node = cell('th', column, place, button);
    if (column == sorted) node.ariaSort = sign > 0 ? 'ascending' : 'descending';
    button.onclick = () => {
      [sorted, sign] = [column, column == sorted ? -sign : 1];
      draw();
      table.querySelectorAll('th button')[place].focus();
    };
    return node;
  }

  function line(shown, row) {
    const texts = shown.map(column => valueText(column, column.values[row]));
    const node = html('tr', {}, ...texts.map((text, place) => cell('td', shown[place], place, text)));
    node.onpointerenter = () => onPoint(row);
    node.onpointerleave = () => onPoint(null);
    return node;
  }

  function footer(width) {
    const button = html('button', {}, `Show more of the ${state.selected.length.toLocaleString('en')}`);
    button.onclick = () => (limit *= 4, draw());
    return html('tfoot', {}, html('tr', {}, html('td', {colspan: width}, button)));
  }

  function draw() {
    const onFront = new Set(state.front), shown = orderedColumns();
    front.values = allRows.map(row => onFront.has(row) ? 0 : null);
    shown.splice(new Set(state.goals).size, 0, front);
    table.replaceChildren(html('thead', {}, html('tr', {}, ...shown.map(heading))),
                          html('tbody', {}, ...sortedRows().slice(0, limit).map(row => line(shown, row))));
    if (state.selected.length > limit) table.append(footer(shown.length));
    table.style.setProperty('--first-width', `${table.querySelector('th').getBoundingClientRect().width}px`);
  }

  return {draw};
}

