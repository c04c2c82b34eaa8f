// Which days a search must read. `render/search/files.py` makes the filters: by day, one for each session.
const searchFilters = (() => {
  const runsOf = (term) => [...term.text.matchAll(/(?=([a-z0-9]{4}))/g)].map(([, run]) => parseInt(run, 36));

  const mayHold = (bits, runs) => runs.every((run) => {
    const at = run % (8 * bits.length - 1);
    return bits.charCodeAt(at >> 3) & (1 << (at & 7));
  });

  const dayOf = (name) => name.slice("search/".length, -".js".length);

  const canSkip = (query) => query.terms.some((term) => runsOf(term).length);

  // A session may have its words on different days, and any of them on a day that has no filters.
  function needed(query, names, filters) {
    const terms = query.terms.map(runsOf);
    const held = new Map();
    const days = names.map((name) => {
      const own = filters[dayOf(name)];
      return own && Object.entries(own).flatMap(([session, encoded]) => {
        const bits = atob(encoded);
        const found = terms.filter((runs) => mayHold(bits, runs));
        held.set(session, new Set([...held.get(session) ?? [], ...found]));
        return found.length ? [session] : [];
      });
    });
    const least = days.includes(undefined) ? 1 : terms.length;
    return names.filter((_, at) => days[at]?.some((session) => held.get(session).size >= least) ?? true);
  }

  // The days on which any of these sessions may have been worked on.
  const daysOf = (sessions, names, filters) => names.filter((name) => {
    const own = filters[dayOf(name)];
    return !own || sessions.some((session) => Object.hasOwn(own, session));
  });

  return { canSkip, needed, daysOf };
})();
