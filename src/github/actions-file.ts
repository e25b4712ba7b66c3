import { sha256 } from '../program/digest.ts';
import { DISPATCH } from './names.ts';
import { ASSOCIATIONS } from './people.ts';

export interface Wiring {
  /** Where Heddle is installed from. With none, the repository's variable `HEDDLE_PACKAGE` says. */
  source?: string;
  schedules: string[];
  secrets: string[];
  /** The project root, from the top of the repository. */
  folder: string;
}

export const ACTIONS_FILE = '.github/workflows/heddle.yml';
/** A whole commit of a git repository, or a tarball. It is also a pattern for `grep -E`. */
export const PINNED = '^(git[+](https|ssh|file)://[[:graph:]]+#[0-9a-f]{40}|https://[[:graph:]]+[.](tgz|tar[.]gz))$';
/** Off the hour, when GitHub is most likely to drop a scheduled job. */
const SWEEP = '23 * * * *';

const CHECKOUT = 'actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2';
const SETUP_NODE = 'actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0';
const CACHE_COMMIT = '27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5';

function expression(text: string): string {
  return `\${{ ${text} }}`;
}

export function stamped(text: string): string {
  return `# Written by "heddle init --github" (${sha256(text).slice(0, 8)}).\n${text}`;
}

export function actionsFile({ source, schedules, secrets, folder }: Wiring): string {
  const crons = [...new Set([SWEEP, ...schedules])].map((cron) => `    - cron: '${cron}'`);
  const variables = secrets.map((name) => `          ${name}: ${expression(`secrets.${name}`)}`);
  const variable = expression('vars.HEDDLE_PACKAGE');
  const cache = `path: ${expression('runner.temp')}/heddle-package
          key: heddle-${expression('runner.arch')}-node-24-${source ? sha256(source).slice(0, 16) : variable}`;
  const said = (field: string): string => `(github.event.comment || github.event.issue).${field}`;
  return stamped(`# Run that again after adding a schedule or a secret to a workflow.
name: Heddle

on:
  issues:
    types: [opened]
  issue_comment:
    types: [created]
  # A job that is out of time hands its run to the next.
  repository_dispatch:
    types: [${DISPATCH}]
  # Each of these also picks up waits that are over, and the runs of jobs that died.
  schedule:
${crons.join('\n')}

permissions: {}

jobs:
  heddle:
    # This only saves starting a runner. Heddle checks each author itself.
    if: >-
      !github.event.issue || (
      contains(fromJSON('${JSON.stringify(ASSOCIATIONS)}'), ${said('author_association')}) &&
      (contains(${said('body')}, '/heddle') || contains(${said('body')}, '@@')))
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    permissions:
      contents: write
      issues: write
      pull-requests: write
    # GitHub keeps one waiting job in a group and drops the others, so each job handles all the commands that are open.
    concurrency:
      group: heddle-${expression('github.event.issue.number || github.event.client_payload.issue || github.event.schedule')}
      cancel-in-progress: false
    steps:
      - uses: ${CHECKOUT}
        with:
          persist-credentials: false

      - uses: ${SETUP_NODE}
        with:
          node-version: 24
          package-manager-cache: false

      - id: cache
        uses: actions/cache/restore@${CACHE_COMMIT}
        with:
          ${cache}

      - name: Install Heddle
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          HEDDLE_PACKAGE: ${source ? JSON.stringify(source) : variable}
        run: |
          if ! grep -Eq '${PINNED}' <<< "$HEDDLE_PACKAGE"; then
            echo '::error::HEDDLE_PACKAGE has to be git+URL#COMMIT, or the URL of a tarball.'
            exit 1
          fi
          npm install --prefix "$RUNNER_TEMP/heddle-package" --no-audit --no-fund -- "$HEDDLE_PACKAGE"

      # Saved now, before any workflow's commands have run.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@${CACHE_COMMIT}
        with:
          ${cache}

      - name: Install the sandbox
        run: |
          if ! command -v bwrap || ! command -v socat; then
            sudo apt-get update -q
            sudo apt-get install -qy --no-install-recommends bubblewrap socat
          fi
          # Ubuntu 24.04 gives user namespaces only to a program whose AppArmor profile asks for them.
          if ! bwrap --unshare-all --ro-bind / / true; then
            printf '%s\\n' 'abi <abi/4.0>,' 'profile bwrap /usr/bin/bwrap flags=(unconfined) {' '  userns,' '}' |
              sudo tee /etc/apparmor.d/bwrap
            sudo apparmor_parser -r /etc/apparmor.d/bwrap
            bwrap --unshare-all --ro-bind / / true
          fi

      - name: Run Heddle${folder && `\n        working-directory: ${JSON.stringify(folder)}`}
        env:
          GITHUB_TOKEN: ${expression('github.token')}
${variables.join('\n')}
        run: exec "$RUNNER_TEMP/heddle-package/node_modules/.bin/heddle" github --minutes 330
`);
}
