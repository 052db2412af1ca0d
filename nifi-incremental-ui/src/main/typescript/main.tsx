import './styles/theme.css';
import './styles/page.css';
import './styles/controls.css';
import './styles/runs.css';
import './styles/lineage.css';
import { render } from 'preact';
import { ComponentPage } from './ComponentPage';
import { followTheme } from './common/theme';
import { QueuedReport } from './runs/QueuedReport';

const content = new URLSearchParams(location.search).get('ref');
const root = document.getElementById('pages');

followTheme();
if (root) {
  render(content === null ? <ComponentPage /> : <QueuedReport address={content} />, root);
}
