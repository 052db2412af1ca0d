import { graphlib, layout } from '@dagrejs/dagre';
import { useMemo } from 'preact/hooks';
import { componentId } from '../common/api';
import { counted, since, time } from '../common/format';
import type { Lineage, LineageNode } from '../common/model';

const BOX = { width: 236, height: 76 };

interface Point {
  x: number;
  y: number;
}

/** The boxes are a list, in the order of the flow, and each names its sources for those who cannot see the arrows. */
export function LineageGraph({ lineage }: { lineage: Lineage }) {
  const { width, height, centres, arrows } = useMemo(() => arrange(lineage), [lineage]);
  const names = new Map(lineage.nodes.map((node) => [node.id, node.name.join('.')]));
  const placed = lineage.nodes
    .map((node) => ({ node, centre: centres.get(node.id) ?? { x: 0, y: 0 } }))
    .sort((a, b) => a.centre.x - b.centre.x || a.centre.y - b.centre.y);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="scroller graph" aria-label="Lineage graph" tabIndex={0}>
      <svg width={width} height={height} aria-hidden="true">
        <marker id="arrow" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="7" markerHeight="7" orient="auto">
          <path d="M0 0 L10 5 L0 10 z" />
        </marker>
        {arrows.map((path) => (
          <path key={path} class="edge" d={path} marker-end="url(#arrow)" />
        ))}
      </svg>
      <ul>
        {placed.map(({ node, centre }) => (
          <Box
            key={node.id}
            node={node}
            centre={centre}
            sources={lineage.edges.filter((edge) => edge.to === node.id).map((edge) => names.get(edge.from) ?? '')}
          />
        ))}
      </ul>
    </section>
  );
}

function Box({
  node: { name, database, maker },
  centre,
  sources,
}: {
  node: LineageNode;
  centre: Point;
  sources: string[];
}) {
  const schema = name.at(-2);
  return (
    <li
      class="node"
      style={inPixels({ ...BOX, left: centre.x - BOX.width / 2, top: centre.y - BOX.height / 2 })}
      data-status={maker && (maker.failed ? 'FAILED' : 'SUCCESS')}
      aria-current={maker?.processorId === componentId}
      title={[name.join('.'), database, maker && `Made by ${maker.name}, ${time(maker.refreshedAt)}`]
        .filter(Boolean)
        .join('\n')}
    >
      <p class="strong">{name.at(-1)}</p>
      <p class="subtitle">{[schema, maker?.type ?? 'source'].filter(Boolean).join(' · ')}</p>
      {maker ? (
        <p class={maker.failed ? 'failure' : 'subtitle'}>
          {maker.failed ? 'Failed. As of' : 'Refreshed'} {since(maker.refreshedAt)}
          {!maker.failed && maker.changed > 0 && `, ${counted(maker.changed, 'row')}`}
        </p>
      ) : (
        <p class="subtitle">{database?.replace('jdbc:', '')}</p>
      )}
      {sources.length > 0 && <p class="unseen">Reads {sources.join(', ')}</p>}
    </li>
  );
}

function inPixels(lengths: Record<string, number>): Record<string, string> {
  return Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));
}

function arrange({ nodes, edges }: Lineage) {
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 56, marginx: 16, marginy: 16 });
  for (const node of nodes) {
    graph.setNode(node.id, { ...BOX });
  }
  for (const edge of edges) {
    graph.setEdge(edge.from, edge.to, {});
  }
  layout(graph);
  const centres = new Map<string, Point>(nodes.map((node) => [node.id, graph.node(node.id)]));
  const arrows = edges.map((edge) => {
    const from: Point = graph.node(edge.from);
    const to: Point = graph.node(edge.to);
    // The layout's own bends lead an arrow around the boxes of the ranks that it skips.
    const bends: Point[] = graph.edge(edge.from, edge.to).points.slice(2, -2);
    return curve([
      { x: from.x + BOX.width / 2, y: from.y },
      ...bends.flatMap(across),
      { x: to.x - BOX.width / 2, y: to.y },
    ]);
  });
  return { width: graph.graph().width, height: graph.graph().height, centres, arrows };
}

/** Every other bend is in a rank of boxes, which the arrow crosses level. */
function across(bend: Point, index: number): Point[] {
  return index % 2 === 0 ? [-1, 1].map((side) => ({ x: bend.x + (side * BOX.width) / 2, y: bend.y })) : [];
}

function curve(points: Point[]): string {
  return points
    .map((point, index) => {
      const last = points[index - 1];
      const middle = ((last?.x ?? 0) + point.x) / 2;
      return last ? `C${middle} ${last.y} ${middle} ${point.y} ${point.x} ${point.y}` : `M${point.x} ${point.y}`;
    })
    .join(' ');
}
