// Keeps a list in its order while one of its rows is open, so that acting on a row does not move it out of view.

export function steadyOrder() {
  let before = { list: null, places: new Map() };
  /** `opened` holds ids. `variables` are those of the list's query: other ones make another list. */
  return (notes, opened, variables) => {
    const list = JSON.stringify(variables);
    const places = list === before.list && notes.some(({ id }) => opened.has(id)) ? before.places : new Map();
    const held = notes.filter(({ id }) => places.has(id)).sort((a, b) => places.get(a.id) - places.get(b.id));
    const ordered = notes.map((note) => (places.has(note.id) ? held.shift() : note));
    before = { list, places: new Map(ordered.map(({ id }, place) => [id, place])) };
    return ordered;
  };
}
