// What a reader does with a report's explorer, for test_explorer.py. It knows the page only by what is drawn.
const one = query => document.querySelector(query), all = query => [...document.querySelectorAll(query)];
const settle = () => new Promise(done => setTimeout(done, 20));
const middle = node => (box => [box.left + box.width / 2, box.top + box.height / 2])(node.getBoundingClientRect());
const pointer = (type, [clientX, clientY]) =>
    document.elementFromPoint(clientX, clientY).dispatchEvent(new PointerEvent(type, {clientX, clientY, bubbles: true}));

function look() {
  const names = all('#designs th').map(heading => heading.textContent);
  const record = row => Object.fromEntries([...row.cells].map((cell, i) => [names[i], cell.textContent]));
  return {names, rows: all('#designs tbody tr').map(record), status: one('#status').textContent,
          front: all('#scatter circle.front').length, faded: all('#scatter circle.faded').length};
}

async function choose(id, value) {
  one(id).value = value;
  for (const type of ['input', 'change']) one(id).dispatchEvent(new Event(type));
  await settle();
  return look();
}

// From a little beyond one tick of an axis to a little beyond a higher one. Without ticks it is a click.
async function brush(name, ...ticks) {
  one('#parallel').scrollIntoView();
  const axis = all('.axis').find(node => node.querySelector('title').textContent == name);
  const [x, y] = middle(axis.querySelector('path'));
  const [low, high] = ticks.map(tick => middle([...axis.querySelectorAll('text')].find(t => t.textContent == tick))[1]);
  pointer('pointerdown', [x, low + 5 || y]);
  pointer('pointermove', [x, high - 5 || y]);
  pointer('pointerup', [x, high - 5 || y]);
  await settle();
  return look();
}

function hover(dot) {
  one('#scatter').scrollIntoView();
  pointer('pointermove', middle(dot));
  return Object.fromEntries(all('#card:not([hidden]) tr').map(row => [...row.cells].map(cell => cell.textContent)));
}

// The headings that are still in view at the far end of a narrow table.
function headingsInView() {
  const box = one('#designs').parentNode;
  box.style.width = '400px';
  box.scrollIntoView();
  box.scrollLeft = 10000;
  return all('#designs th').filter(heading => heading.contains(document.elementFromPoint(...middle(heading))))
      .map(heading => heading.textContent);
}

const seen = {text: document.body.innerText, start: look()};
seen.card = hover(all('#scatter circle.front').at(-1));
seen.brushed = await brush('schedulers', '1', '2');
seen.twice = await brush('policy', 'lrr', 'lrr');
await brush('policy');
seen.cleared = await brush('schedulers');
seen.early = await choose('#round', 1);
await choose('#round', one('#round').max);
await choose('#x-goal', 'power_w');
seen.other = await choose('#y-goal', 'ipc');
await choose('#colour', 'policy');
seen.colours = new Set(all('#scatter circle.plain').map(dot => dot.getAttribute('fill'))).size;
seen.inView = headingsInView();
return seen;
