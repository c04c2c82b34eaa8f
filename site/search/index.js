/* generator: daybook */
daybook.found(...[[],["search/2026-05-17.js","search/2026-05-15.js","search/2026-05-14.js","search/2026-05-13.js","search/2026-05-12.js","search/2026-05-11.js"]]);
