import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartDataset,
  Legend,
  LinearScale,
  Tooltip,
} from 'chart.js';
import { useEffect, useRef } from 'preact/hooks';
import { count, duration, runTitle, time } from '../common/format';
import type { RunSummary } from '../common/model';
import { Section } from '../common/States';
import { colour, useTheme } from '../common/theme';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);
Chart.defaults.font.family = 'Inter, sans-serif';

type Series = (runs: RunSummary[]) => ChartDataset<'bar'>[];

const durations: Series = (runs) =>
  (['success', 'failed'] as const).map((result) => ({
    label: result,
    data: runs.map((run) => ((run.status === 'SUCCESS') === (result === 'success') ? run.millis : null)),
    backgroundColor: colour(result),
  }));

const rows: Series = (runs) =>
  (['inserted', 'updated', 'deleted'] as const).map((kind) => ({
    label: kind,
    data: runs.map((run) => run.rows[kind]),
    backgroundColor: colour(kind),
  }));

interface Props {
  /** Newest first. */
  runs: RunSummary[];
  open: (runId: string) => void;
}

export function RunCharts({ runs, open }: Props) {
  return (
    <div class="columns">
      <Bars title="Duration" runs={runs} open={open} series={durations} format={duration} />
      <Bars title="Rows changed" runs={runs} open={open} series={rows} format={count} />
    </div>
  );
}

function Bars({
  title,
  runs,
  open,
  series,
  format,
}: Props & { title: string; series: Series; format: (value: number) => string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useTheme();
  useEffect(() => {
    if (!canvas.current) {
      return;
    }
    const inOrder = runs.toReversed();
    const datasets = series(inOrder);
    const color = colour('muted');
    const chart = new Chart(canvas.current, {
      type: 'bar',
      data: { labels: inOrder.map((run) => time(run.startedAt).slice(5, 16)), datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: 'index', intersect: false },
        datasets: { bar: { maxBarThickness: 28 } },
        onClick: (_, [bar]) => {
          const run = bar && inOrder[bar.index];
          if (run) {
            open(run.runId);
          }
        },
        scales: {
          x: { stacked: true, grid: { display: false }, ticks: { color, maxTicksLimit: 5, maxRotation: 0 } },
          y: {
            stacked: true,
            grid: { color: colour('line') },
            ticks: { color, precision: 0, maxTicksLimit: 5, callback: (value) => format(Number(value)) },
          },
        },
        plugins: {
          legend: { position: 'bottom', labels: { color, boxWidth: 12 } },
          tooltip: {
            filter: (bar) => bar.raw !== null,
            callbacks: {
              title: ([bar]) => {
                const run = bar && inOrder[bar.dataIndex];
                return run ? `${runTitle(run)}, ${time(run.startedAt)}` : '';
              },
              label: (bar) => `${bar.dataset.label}: ${format(Number(bar.raw))}`,
            },
          },
        },
      },
    });
    return () => chart.destroy();
  }, [runs, open, series, format, theme]);
  return (
    <Section title={title}>
      <div class="chart">
        <canvas ref={canvas} aria-label={`${title} of ${runs.length} runs. Each run's page has the figures.`} />
      </div>
    </Section>
  );
}
