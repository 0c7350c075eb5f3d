//===- PageAssets.h - The style sheet and script of the HTML report -*- C++
//-*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_REPORT_PAGEASSETS_H
#define TILE_LIB_REPORT_PAGEASSETS_H

#include "llvm/ADT/StringRef.h"

namespace tile::report {

constexpr llvm::StringLiteral PageStyle = R"(
:root {
  color-scheme: light dark;
  --text: light-dark(#1c2430, #dfe4ea); --faint: light-dark(#5f6b7a, #98a3b1);
  --page: light-dark(#fff, #161a20); --lane: light-dark(#f1f3f6, #222831);
  --rule: light-dark(#d9dee5, #39424e); --chosen: light-dark(#ffe9a8, #5c4a12);
  --color: #4a7fd4;
}
.memory { --color: #1f9e89; } .matrix { --color: #8a5cd0; }
.vector { --color: #4a7fd4; } .stall { --color: #dd6b3d; }
body {
  font: 14px/1.4 system-ui, sans-serif; color: var(--text);
  background: var(--page); max-width: 1240px; margin: 0 auto; padding: 8px 20px;
}
h1 { font-size: 20px; margin: 10px 0 4px; overflow-wrap: anywhere; }
h2 { font-size: 14px; margin: 14px 0 4px; }
p { margin: 2px 0; }
summary { cursor: pointer; font-weight: 600; margin-top: 10px; }
footer, th, h1 span, .gap, .count { color: var(--faint); font-weight: normal; }
footer { margin: 18px 0; }
.columns { display: flex; flex-wrap: wrap; gap: 0 28px; }
.columns > * { flex: 1 1 320px; min-width: 0; }
.table { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: 12.5px; }
th, td { padding: 1px 6px; text-align: left; white-space: nowrap; }
th { border-bottom: 1px solid var(--rule); }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.code { font: 11.5px/1.45 ui-monospace, monospace; white-space: pre; }
.share {
  min-width: 64px; background: linear-gradient(to right,
    color-mix(in srgb, var(--color) 35%, transparent) var(--share), transparent 0);
}
svg { width: 100%; display: block; font-size: 12px; }
.timeline { min-width: 760px; } .roofline { max-width: 480px; }
text { fill: var(--faint); } text.matrix, text.vector { fill: var(--color); }
.end { text-anchor: end; } .middle { text-anchor: middle; }
.upright { transform: rotate(-90deg); }
.lane { fill: var(--lane); } .area, .dot { fill: var(--color); }
.grid { stroke: var(--rule); } .axis { stroke: var(--faint); }
.roof { fill: none; stroke: var(--color); stroke-width: 2; }
.pane {
  position: relative; max-height: 420px; overflow: auto;
  border: 1px solid var(--rule);
}
.pane thead th { position: sticky; top: 0; background: var(--page); }
.pane td { vertical-align: top; } .pane td:last-child { width: 100%; }
.pane tbody th { font-weight: 600; background: var(--lane); }
.bundles tbody tr { border-bottom: 1px solid var(--lane); }
.bundles .code { white-space: normal; }
.bundles span { display: inline-block; }
.bundles b { color: #dd6b3d; font-weight: normal; }
[data-line] { cursor: pointer; }
.chosen { background: var(--chosen); }
)";

/// The page is whole without it. It links the source to the bundles.
constexpr llvm::StringLiteral PageScript = R"(
function choose(listing, line, clicked) {
  for (const part of listing.querySelectorAll("[data-line]"))
    part.classList.toggle("chosen", part.dataset.line === line);
  for (const pane of listing.querySelectorAll(".pane")) {
    const rows = [...pane.querySelectorAll(".chosen")].map((p) => p.closest("tr"));
    if (rows.length === 0 || pane.contains(clicked)) continue;
    const dearest = rows.reduce((a, b) => (+b.dataset.cycles > +a.dataset.cycles ? b : a));
    pane.scrollTop = dearest.offsetTop - pane.clientHeight / 3;
  }
}
for (const listing of document.querySelectorAll(".listing")) {
  choose(listing, "0", null);
  listing.addEventListener("click", ({ target }) => {
    const part = target.closest("[data-line]");
    if (part) choose(listing, part.dataset.line, part);
  });
}
)";

} // namespace tile::report

#endif // TILE_LIB_REPORT_PAGEASSETS_H
