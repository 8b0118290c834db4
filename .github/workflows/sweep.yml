# The smoke suite on pull requests, a night in four parts, and a kernel edit on request. docs/nightly.md lists the
# variables that point it at cards.
name: sweep

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      patch:
        description: A patch of TT-NN's kernels, as a path in this repository. With one, no night is run
      ops:
        description: The ops to try it on, with spaces between them; by default all

permissions:
  contents: read

# Nights queue, so that each adds to the history that the last one saved.
concurrency:
  group: sweep-${{ github.event.pull_request.number || 'night' }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  DEVICE: ${{ vars.SWEEP_DEVICE || 'model' }}
  NIGHT: night-${{ github.run_number }}
  PARTS: 4
  PYTHON: ${{ vars.SWEEP_PYTHON }}
  CHIP: ${{ vars.SWEEP_CHIP }}
  KNOWN: ${{ vars.SWEEP_KNOWN }}

jobs:
  wheel:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: scripts/wheel
      - uses: actions/upload-artifact@v6
        with:
          name: wheel
          path: dist/*.whl
          overwrite: true
          retention-days: 7

  # Always on the model and a hosted runner: a pull request's code must not reach the team's machines.
  smoke:
    if: github.event_name == 'pull_request'
    needs: wheel
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/install
      - id: sweep
        run: sweep run --all --suite smoke --device model
      - if: ${{ !cancelled() && steps.sweep.outcome != 'skipped' }}
        run: sweep export --format markdown >>"$GITHUB_STEP_SUMMARY"

  # Only those who may start a workflow get here, since the patch runs on the team's machine.
  edit:
    if: inputs.patch
    needs: wheel
    runs-on: ${{ vars.SWEEP_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 120
    env:
      KERNELS: ${{ vars.SWEEP_KERNELS }}
      PATCH: ${{ github.workspace }}/${{ inputs.patch }}
      OPS: ${{ inputs.ops }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/install
      - name: Run the base, which may be red
        run: |
          read -ra ops <<<"$OPS"
          ((${#ops[@]})) && ops=("${ops[@]/#/--op=}") || ops=(--all)
          sweep run "${ops[@]}" --suite accuracy --device ttnn --probes 0 \
            ${PYTHON:+--python "$PYTHON"} ${KNOWN:+--known "$KNOWN"} || [[ $? == 1 ]]
      - id: patch
        run: |
          patch=(patch --directory="${KERNELS:?set the variable SWEEP_KERNELS}" --strip=1 --forward --batch --input="$PATCH")
          "${patch[@]}" --dry-run
          "${patch[@]}" --no-backup-if-mismatch
      - run: sweep run --changed
      - if: ${{ !cancelled() && steps.patch.outcome == 'success' }}
        run: sweep diff --markdown >>"$GITHUB_STEP_SUMMARY" || [[ $? == 1 ]]
      - if: ${{ always() && steps.patch.outcome == 'success' }}
        run: patch --directory="$KERNELS" --strip=1 --reverse --batch --no-backup-if-mismatch --input="$PATCH"

  # A host with many cores and no card fills the kernel cache that the cards' runners share with it.
  warm:
    if: github.event_name != 'pull_request' && !inputs.patch && vars.SWEEP_WARM_RUNNER
    needs: wheel
    runs-on: ${{ vars.SWEEP_WARM_RUNNER }}
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/install
      - run: |
          sweep-nightly --device "$DEVICE" --warm-only \
            ${CHIP:+--chip "$CHIP"} ${PYTHON:+--python "$PYTHON"} ${KNOWN:+--known "$KNOWN"}

  part:
    needs: [wheel, warm]
    if: ${{ !cancelled() && needs.wheel.result == 'success' && github.event_name != 'pull_request' && !inputs.patch }}
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3, 4] # As many as PARTS.
    runs-on: ${{ vars.SWEEP_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/install
      - name: Run this part
        timeout-minutes: 320 # Leaves time to upload what was done.
        env:
          PART: ${{ matrix.part }}
          SERIES: ${{ vars.SWEEP_SERIES }}
        # Failures (1) are for the report job to show, and a part may hold nothing (4).
        run: |
          sweep-nightly --device "$DEVICE" --night "$NIGHT" --part "$PART/$PARTS" \
            ${CHIP:+--chip "$CHIP"} ${SERIES:+--series "$SERIES"} \
            ${PYTHON:+--python "$PYTHON"} ${KNOWN:+--known "$KNOWN"} || [[ $? == [14] ]]
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: part-${{ matrix.part }}
          path: nightly/parts
          overwrite: true
          retention-days: 90 # Later nights merge it into the last snapshot of the history.

  report:
    needs: part
    if: ${{ !cancelled() && github.event_name != 'pull_request' && !inputs.patch }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      actions: read
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/install
      - name: Take over a history that an older workflow left in the cache
        uses: actions/cache/restore@v5
        with:
          path: history.db
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - name: Restore the history
        id: history
        env:
          GH_TOKEN: ${{ github.token }}
        run: .github/restore-history sweep history.db
      - uses: actions/download-artifact@v7
        with:
          pattern: part-*
          merge-multiple: true
          path: nightly/parts
      - name: Merge and report
        env:
          OWNERS: ${{ vars.SWEEP_OWNERS }}
        run: |
          sweep-nightly --device "$DEVICE" --night "$NIGHT" --join "$PARTS" --db history.db --keep 100 \
            ${OWNERS:+--owners "$OWNERS"}
      - if: ${{ !cancelled() && hashFiles('nightly/summary.md') != '' }}
        run: cat nightly/summary.md >>"$GITHUB_STEP_SUMMARY"
      # A red night belongs to the history too.
      - name: Save a snapshot of the history, once a week
        if: ${{ !cancelled() && steps.history.outputs.snapshot == 'due' && hashFiles('history.db') != '' }}
        uses: actions/upload-artifact@v6
        with:
          name: history
          path: history.db
          overwrite: true
          retention-days: 90
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: night
          path: |
            nightly
            !nightly/parts
          overwrite: true
