name: Install sweep
description: Puts the wheel that this run built on the PATH, in an environment of its own.
runs:
  using: composite
  steps:
    - uses: actions/download-artifact@v7
      with:
        name: wheel
        path: ${{ runner.temp }}/wheel
    # Only the two commands go on the PATH, so `python3` is still the runner's, which may have ttnn.
    - shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/sweep"
        "$RUNNER_TEMP/sweep/bin/pip" install --no-index "$RUNNER_TEMP"/wheel/*.whl
        mkdir -p "$RUNNER_TEMP/commands"
        ln -sf "$RUNNER_TEMP"/sweep/bin/{sweep,sweep-nightly} "$RUNNER_TEMP/commands"
        echo "$RUNNER_TEMP/commands" >>"$GITHUB_PATH"
