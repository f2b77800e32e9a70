# Runs tox's TensorFlow lanes, one job each, and merges their results into the job summary.
# A push runs the lanes labelled `landmarks`; the schedule runs every lane, and nightly.
# GPU lanes run once the repository variable TFCOMPAT_GPU_RUNNER holds the label of a runner with an NVIDIA GPU.
name: TensorFlow lanes

on:
  push:
    branches: [main, master]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tfcompat-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

env:
  TOX_CONFIG_FILE: tox.ini
  # A pull request may come from a fork, whose code must not reach a self-hosted runner.
  GPU_RUNNER: ${{ github.event_name != 'pull_request' && vars.TFCOMPAT_GPU_RUNNER || '' }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      lanes: ${{ steps.lanes.outputs.lanes }}
      cpu: ${{ steps.lanes.outputs.cpu }}
      gpu: ${{ steps.lanes.outputs.gpu }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install tox tox-uv
      - id: lanes
        name: List the lanes
        shell: bash
        env:
          WHOLE: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
        run: |
          if [ "$WHOLE" = true ]; then
            cpu_label=cpu gpu_label=gpu nightly=tfnightly-cpu
          else
            cpu_label=landmarks gpu_label=landmarks-gpu nightly=
          fi
          list() { tox list --no-desc -m "$1" | paste -sd, -; }
          cpu=$(list "$cpu_label")
          gpu=
          if [ -n "$GPU_RUNNER" ]; then gpu=$(list "$gpu_label"); fi
          lanes=$(echo "$cpu,$gpu,$nightly" | sed -E 's/,+/,/g; s/,$//; s/,/","/g')
          {
            echo "lanes=[\"$lanes\"]"
            echo "cpu=${cpu//-cpu/}"
            echo "gpu=${gpu//-gpu/}"
          } >> "$GITHUB_OUTPUT"
      - run: tox run -e baselines

  lane:
    needs: plan
    if: ${{ !cancelled() && needs.plan.outputs.lanes != '' }}
    name: ${{ matrix.lane }}
    strategy:
      fail-fast: false
      matrix:
        lane: ${{ fromJSON(needs.plan.outputs.lanes) }}
    runs-on: ${{ endsWith(matrix.lane, '-gpu') && vars.TFCOMPAT_GPU_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 45
    env:
      LANE: ${{ matrix.lane }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install tox tox-uv
      - name: Cache the environment
        # Nightly changes every day, and a GPU runner keeps its cache on its own disk.
        if: ${{ endsWith(matrix.lane, '-cpu') && !startsWith(matrix.lane, 'tfnightly') }}
        uses: actions/cache@v5
        with:
          path: ~/.cache/tfcompat
          key: tfcompat-${{ matrix.lane }}-${{ hashFiles(env.TOX_CONFIG_FILE, 'tfcompat.toml', 'pyproject.toml', 'matrix/locks/*') }}
      - run: tox run -e "$LANE"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.lane }}
          path: results/

  merge:
    needs: [plan, lane]
    if: ${{ !cancelled() && needs.plan.outputs.lanes != '' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install tox tox-uv
      - uses: actions/download-artifact@v8
        with:
          pattern: tf*
          path: results
          merge-multiple: true
      - name: Merge, and write the summary
        shell: bash
        env:
          CPU: ${{ needs.plan.outputs.cpu }}
          GPU: ${{ needs.plan.outputs.gpu }}
        run: |
          status=0
          merge() {
            tox run -e merge -- results/*-"$1".json --expect "$2" --device "$1" -o "results/$1.md" || status=$?
          }
          merge cpu "$CPU"
          if [ -n "$GPU" ]; then merge gpu "$GPU"; fi
          cat results/*.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
