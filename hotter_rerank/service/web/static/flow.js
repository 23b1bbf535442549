// A picture of the transport from the query's topics, on the left, to the page's.
import { shape } from "./parts.js";

const [WIDTH, ROW, LEFT, RIGHT, LONGEST] = [340, 22, 134, 206, 20];

function nameOf(words, topic) {
  let shown = words;
  while (shown.length > 1 && shown.join(", ").length > LONGEST) shown = shown.slice(0, -1);
  return shown.join(", ").slice(0, LONGEST) || `topic ${topic}`;
}

export function flowPicture(flows) {
  if (!flows.length) return null;
  const sources = new Map(flows.map((flow) => [flow.source, nameOf(flow.source_words, flow.source)]));
  const targets = new Map(flows.map((flow) => [flow.target, nameOf(flow.target_words, flow.target)]));
  const y = (side, topic) => ([...side.keys()].indexOf(topic) + 1.5) * ROW;
  const describe = (flow) =>
    `${Math.round(100 * flow.mass)}% from ${sources.get(flow.source)} to ${targets.get(flow.target)}`;
  const middle = (LEFT + RIGHT) / 2;
  const bands = flows.map((flow) => {
    const [from, to] = [y(sources, flow.source), y(targets, flow.target)];
    const band = {
      d: `M${LEFT} ${from}C${middle} ${from} ${middle} ${to} ${RIGHT} ${to}`,
      class: flow.source === flow.target ? "kept" : "moved",
      "stroke-width": 1.5 + (ROW - 2) * flow.mass,
    };
    return shape("path", band, shape("title", {}, describe(flow)));
  });
  const labels = (side, heading, place) => [
    shape("text", { ...place, y: ROW / 2, "font-weight": 600 }, heading),
    ...[...side].map(([topic, name]) => shape("text", { ...place, y: y(side, topic) }, name)),
  ];
  const viewBox = `0 0 ${WIDTH} ${(Math.max(sources.size, targets.size) + 1) * ROW}`;
  return shape(
    "svg",
    { class: "flow", viewBox, role: "img", "aria-label": `Topic flow: ${flows.map(describe).join("; ")}` },
    bands,
    labels(sources, "Query's topics", { x: LEFT - 5, "text-anchor": "end" }),
    labels(targets, "Page's topics", { x: RIGHT + 5 }),
  );
}
